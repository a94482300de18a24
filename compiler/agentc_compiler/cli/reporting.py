"""What every command does with a project and its diagnostics."""

from collections.abc import Sequence
from pathlib import Path

import click

from agentc_compiler.diagnostics import Diagnostic, Mistake
from agentc_compiler.diagnostics.render import FORMATS
from agentc_compiler.load.project import Project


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
    click.echo(FORMATS[format_](diagnostics), nl=False, err=err)


def errors(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
