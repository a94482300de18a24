"""The commands' names and options. Each imports its work when it runs, so that help is quick."""

from collections.abc import Callable
from copy import copy
from importlib.util import find_spec
from typing import Any

import click

from agentc_runtime._cli.source import AgentSource
from agentc_runtime._extras import install_command

_database = click.option(
    "--database", metavar="FILE|URL", envvar="AGENTC_DATABASE", help="A SQLite file, or a PostgreSQL URL."
)


def shared_commands(find_source: Callable[[], AgentSource]) -> list[click.Command]:
    """A command gets `find_source` as its context's object."""
    commands = [copy(command) for command in (_serve, _runs)]
    for command in commands:
        command.context_settings = {**command.context_settings, "obj": find_source}
    return commands


@click.command("serve")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs AGENTC_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="8000 by default; 0 picks a free one.")
@click.option("--deps", metavar="JSON|FILE", help="Deps for all runs, which callers then cannot set.")
@click.option("--model", metavar="PROVIDER:NAME", help="A model in place of the spec's.")
@_database
@click.option("--mcp", is_flag=True, help="Also serve the agents as MCP tools, at /mcp.")
@click.option("--concurrency", metavar="N", type=click.IntRange(1), default=100, help="Runs at once; 100 by default.")
@click.option("--max-body", metavar="BYTES", type=click.IntRange(1), default=10 * 2**20, help="10 MiB by default.")
@click.option("--drain", metavar="SECONDS", type=click.IntRange(0), default=30, help="Time to finish at shutdown.")
@click.option("--openapi", is_flag=True, help="Print the OpenAPI document, and serve nothing.")
@click.pass_obj
def _serve(find_source: Callable[[], AgentSource], /, names: tuple[str, ...], **options: Any) -> None:
    """Serve the project's agents over HTTP, or only the agents NAME."""
    from agentc_runtime._cli.serve import Options, serve

    serve(find_source(), names, Options(**options))


@click.group("runs")
def _runs() -> None:
    """List, show and remove the runs that a server has stored."""
    if not find_spec("dbos"):
        raise click.ClickException(f"This needs the 'durable' extra: {install_command('durable')}")


@_runs.command("list")
@click.option("--agent", "agents", metavar="NAME", multiple=True, help="Only this agent's runs. Can be repeated.")
@click.option(
    "--status",
    type=click.Choice(["queued", "running", "paused", "completed", "failed", "cancelled"]),
    help="Only the runs with this status.",
)
@click.option("--since", metavar="DAY|TIME", help="Only the runs that were started then or later.")
@click.option("--until", metavar="DAY|TIME", help="Only the runs that were started before then.")
@click.option("--limit", metavar="N", type=click.IntRange(1, 500), default=50, help="50 by default.")
@click.option("--cursor", help="Go on from an earlier page.")
@click.option("--json", "as_json", is_flag=True, help="Print the page as JSON.")
@_database
@click.pass_obj
def _list(find_source: Callable[[], AgentSource], /, database: str | None, **options: Any) -> None:
    """List runs, newest first."""
    from agentc_runtime._cli.runs import list_runs, opened

    with opened(find_source, database) as store:
        list_runs(store, **options)


@_runs.command("show")
@click.argument("run_id", metavar="ID")
@_database
@click.pass_obj
def _show(find_source: Callable[[], AgentSource], /, run_id: str, database: str | None) -> None:
    """Print a run as JSON, with its decisions and its history."""
    from agentc_runtime._cli.runs import opened, show_run

    with opened(find_source, database) as store:
        show_run(store, run_id)


@_runs.command("purge")
@click.option("--older-than", metavar="AGE", help="Such as 30d. The default is 'keep' in the settings.")
@_database
@click.pass_obj
def _purge(find_source: Callable[[], AgentSource], /, older_than: str | None, database: str | None) -> None:
    """Remove old runs and idle conversations, but none that is paused or under way."""
    from agentc_runtime._cli.runs import opened, purge

    with opened(find_source, database) as store:
        purge(store, find_source, older_than)
