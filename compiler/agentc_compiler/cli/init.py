"""`agentc init`."""

import shlex
from importlib.resources import files
from pathlib import Path

import click

from agentc_compiler.cli.reporting import show
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load.project import Project

_NEXT = """
Next:
{cd}  agentc build          checks your specs and turns them into Python
  agentc run feedback "Great coffee, but I queued for twenty minutes."

The agent is {spec}. Its comments say what to change and how to choose a model."""


@click.command()
@click.argument("directory", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(directory: Path) -> None:
    """Start a project in DIR, or here. Overwrites nothing."""
    spec = f"{_specs_folder(directory)}/feedback.yaml"
    for path, template in {spec: "feedback.yaml", ".gitignore": "gitignore"}.items():
        _create(directory / path, (files("agentc_templates") / "starter" / template).read_bytes())
    cd = "" if directory.resolve() == Path.cwd().resolve() else f"  cd {shlex.quote(str(directory))}\n"
    click.echo(_NEXT.format(cd=cd, spec=spec), err=True)


def _specs_folder(directory: Path) -> str:
    """The folder that the directory's own configuration names. That of a project around it does not count."""
    try:
        project = Project.find(directory)
    except Mistake as mistake:
        show([mistake.diagnostic], err=True)
        raise click.exceptions.Exit(1) from None
    return project.specs if project.root == directory.resolve() else Project.specs


def _create(path: Path, content: bytes) -> None:
    if path.exists() or path.is_symlink():
        click.echo(f"Kept {path}, which was already there.", err=True)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise click.ClickException(f"Cannot create {path}: {error.strerror} ({error.filename}).") from None
    click.echo(f"Created {path}", err=True)
