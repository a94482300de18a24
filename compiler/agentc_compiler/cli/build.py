"""`agentc build` and `agentc check`."""

import click

from agentc_compiler import build as builder
from agentc_compiler.cli.reporting import counted, errors, find_project, format_option, show


@click.command()
@click.option("--no-typecheck", is_flag=True, help="Do not run mypy.")
@format_option
def build(no_typecheck: bool, format_: str) -> None:
    """Validate the specs, generate Python and type-check it."""
    project = find_project(format_)
    outcome = builder.build(project, with_mypy=not no_typecheck)
    agents = counted(len(outcome.compilation.agents), "agent")
    _finish(outcome, format_, f"Built {agents} in {project.generated}/, {counted(outcome.changed, 'file')} changed")


@click.command()
@format_option
def check(format_: str) -> None:
    """Fail on a mistake, stale output or a type error. Changes no source."""
    outcome = builder.check(find_project(format_))
    specs = len(outcome.compilation.agents) + len(outcome.compilation.broken)
    _finish(outcome, format_, f"Checked {counted(specs, 'spec')}")


def _finish(outcome: builder.Outcome, format_: str, summary: str) -> None:
    show(outcome.diagnostics, format_)
    failures = len(errors(outcome.diagnostics))
    counts = {"error": failures, "warning": len(outcome.diagnostics) - failures}
    found = " and ".join(counted(count, severity) for severity, count in counts.items() if count)
    click.echo(f"{summary}. Found {found}." if found else f"{summary}.", err=True)
    if failures:
        raise click.exceptions.Exit(1)
