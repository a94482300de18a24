"""What every command does with a project and its diagnostics."""

from collections.abc import Sequence
from pathlib import Path

import click

from agentc_compiler.diagnostics import Diagnostic, Mistake
from agentc_compiler.diagnostics.render import FORMATS, annotations
from agentc_compiler.project.layout import Project


def find_project(format_: str = "full") -> Project:
    try:
        project = Project.find(Path.cwd())
    except Mistake as mistake:
        show([mistake.diagnostic], format_)
        raise click.exceptions.Exit(1) from None
    if not (project.root / project.specs).is_dir():
        raise click.ClickException(f"There is no {project.specs}/ folder here. Run 'agentc init' to start a project.")
    return project


def show(diagnostics: Sequence[Diagnostic], format_: str = "full", *, err: bool = False) -> None:
    text = annotations(diagnostics, project_folder()) if format_ == "github" else FORMATS[format_](diagnostics)
    click.echo(text, nl=False, err=err)


def repository_top(root: Path) -> Path:
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)


def project_folder() -> str:
    """What GitHub needs in front of a path from the project: it knows files by their path in the repository."""
    here = Path.cwd().resolve()
    try:
        root = Project.find(here).root
    except Mistake as mistake:
        configuration = mistake.diagnostic.span.file.path
        root = next((folder for folder in (here, *here.parents) if (folder / configuration).exists()), here)
    return "".join(f"{part}/" for part in root.relative_to(repository_top(root)).parts)


def errors(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
