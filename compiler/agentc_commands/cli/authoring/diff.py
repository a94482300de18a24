"""`agentc diff`."""

from pathlib import Path
from typing import NoReturn

import click

from agentc_commands.cli.reporting import show
from agentc_commands.diff import DoesNotBuild, GitError, compare
from agentc_commands.diff.render import FORMATS
from agentc_compiler.diagnostics import Diagnostic, Mistake
from agentc_compiler.project.layout import Project

_CANNOT_COMPARE = 2
"""Status 1 is kept for a break."""


def diff_project(ref: str, format_: str) -> None:
    try:
        project = Project.find(Path.cwd())
        review = compare(project, ref)
    except Mistake as mistake:
        _refuse("Mend the configuration first.", [mistake.diagnostic], format_)
    except DoesNotBuild as failure:
        _refuse("The specs do not build, so they cannot be compared. Mend them first.", failure.diagnostics, format_)
    except GitError as error:
        _refuse(str(error), [], format_)
    # Without the folder there can still be something to say: that every agent was removed.
    if not review.changes and not (project.root / project.specs).is_dir():
        _refuse(f"There is no {project.specs}/ folder here. Run 'agentc init' to start a project.", [], format_)
    click.echo(FORMATS[format_](review), nl=False)
    if review.breaks:
        raise click.exceptions.Exit(1)


def _refuse(message: str, diagnostics: list[Diagnostic], format_: str) -> NoReturn:
    show(diagnostics, "github" if format_ == "github" else "full", err=format_ != "github")
    click.echo(f"Error: {message}", err=True)
    raise click.exceptions.Exit(_CANNOT_COMPARE)
