"""`agentc build` and `agentc check`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from agentc_commands.cli.reporting import counted, errors, find_project, show
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.project.layout import Project

if TYPE_CHECKING:
    from agentc_compiler.ir.agent import Agent


def build_project(format_: str, *, with_mypy: bool) -> None:
    project = find_project(format_)
    # Slow to import, and needless without a project.
    from agentc_commands.cli.authoring.schema import refresh_editor_schemas
    from agentc_compiler.build import build

    outcome = build(project, with_mypy=with_mypy, check_rows=_check_rows)
    refresh_editor_schemas(project.root)
    agents, files = (
        counted(len(outcome.compilation.agents) + len(outcome.kept), "agent"),
        counted(outcome.changed, "file"),
    )
    _finish(outcome.diagnostics, format_, f"Built {agents} in {project.generated}/, {files} changed")


def check_project(format_: str) -> None:
    project = find_project(format_)
    from agentc_compiler.build import check

    outcome = check(project, _check_rows)
    specs = len(outcome.compilation.agents) + len(outcome.compilation.broken)
    _finish(outcome.diagnostics, format_, f"Checked {counted(specs, 'spec')}")


def _check_rows(project: Project, agent: "Agent") -> list[Diagnostic]:
    from agentc_commands.evals.rows import check_rows  # Only specs with evals wait for it.

    return check_rows(project, agent)


def _finish(diagnostics: Sequence[Diagnostic], format_: str, summary: str) -> None:
    show(diagnostics, format_)
    failures = errors(diagnostics)
    counts = {"error": len(failures), "warning": len(diagnostics) - len(failures)}
    found = " and ".join(counted(count, severity) for severity, count in counts.items() if count)
    click.echo(f"{summary}. Found {found}." if found else f"{summary}.", err=True)
    if diagnostics and format_ == "full":
        click.echo(f"To learn more, run 'agentc explain {(failures or diagnostics)[0].code.name}'.", err=True)
    if failures:
        raise click.exceptions.Exit(1)
