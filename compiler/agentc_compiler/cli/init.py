"""`agentc init`."""

import json
import shlex
from importlib.resources import files
from pathlib import Path, PurePosixPath

import click

from agentc_compiler.cli.reporting import show
from agentc_compiler.cli.schema import AGENT_SCHEMA, refresh_editor_schemas
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load.project import Project

_SETTINGS = ".vscode/settings.json"
_NEXT = """
Next:
{cd}  agentc build          checks your specs and turns them into Python
  agentc run feedback "Great coffee, but I queued for twenty minutes."

The agent is {spec}. Its comments say what to change and how to choose a model."""


def start_project(directory: Path) -> None:
    specs = _specs_folder(directory)
    spec = f"{specs}/feedback.yaml"
    _create(directory / spec, _schema_comment(specs) + _starter("feedback.yaml"))
    _create(directory / ".gitignore", _starter("gitignore"))
    _set_up_editor(directory, specs)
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


def _starter(name: str) -> str:
    return (files("agentc_templates") / "starter" / name).read_text("utf-8")


def _schema_comment(specs: str) -> str:
    """Works in any editor that has yaml-language-server, and travels with a copy of the file."""
    return f"# yaml-language-server: $schema={'../' * len(PurePosixPath(specs).parts)}{AGENT_SCHEMA}\n"


def _set_up_editor(directory: Path, specs: str) -> None:
    """The settings cover specs that start from an empty file."""
    refresh_editor_schemas(directory)
    globs = [f"{specs}/**/*.yaml", f"{specs}/**/*.yml", f"!{specs}/**/_*.y*ml", f"!{specs}/**/_*/**"]
    schemas = {f"./{AGENT_SCHEMA}": globs}
    _create(directory / ".vscode/extensions.json", _starter("extensions.json"))
    settings = directory / _SETTINGS
    _create(settings, json.dumps({"yaml.schemas": schemas}, indent=2) + "\n")
    if not settings.is_file() or AGENT_SCHEMA.encode() not in settings.read_bytes():
        click.echo(f'For hints in new specs, add this to it:\n  "yaml.schemas": {json.dumps(schemas)}', err=True)


def _create(path: Path, text: str) -> None:
    if path.exists() or path.is_symlink():
        click.echo(f"Kept {path}, which was already there.", err=True)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise click.ClickException(f"Cannot create {path}: {error.strerror} ({error.filename}).") from None
    click.echo(f"Created {path}", err=True)
