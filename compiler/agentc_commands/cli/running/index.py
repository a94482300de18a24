"""`agentc index`."""

import asyncio
from collections.abc import Sequence

import click

from agentc_commands.cli.agents import load_agents
from agentc_commands.running.agents import LoadedAgent
from agentc_runtime import AgentError
from agentc_runtime.for_cli import json_argument
from agentc_runtime.for_commands import InvalidValue, parse_deps, searches_of


def index_documents(names: Sequence[str], deps: str | None) -> None:
    deps_json = json_argument("--deps", deps)
    if not (searching := [loaded for loaded in load_agents(names) if searches_of(loaded.agent)]):
        click.echo("There is no 'search' tool, and so nothing to index.")
    try:
        for loaded in searching:
            asyncio.run(_index(loaded, deps_json))
    except (AgentError, ImportError, OSError) as error:
        raise click.ClickException(str(error)) from error


async def _index(loaded: LoadedAgent, deps_json: str | None) -> None:
    for name, search in searches_of(loaded.agent).items():
        label, deps = f"{loaded.source.name}, {name}", None
        try:
            deps = parse_deps(loaded.agent, deps_json or "{}")
        except InvalidValue as error:
            if search.needs_deps and deps_json:
                raise click.UsageError(f"--deps does not fit {loaded.source.name}: {error}") from None
            if search.needs_deps:
                click.echo(f"{label}: not indexed, since deps choose its folder. Pass them with --deps.")
                continue
        index = await search.prepare(deps, loaded.source.retries["http"])
        skipped = len(index.problems)
        click.echo(f"{label}: {len(index.stamps) - skipped} documents, {index.files_read} read, {skipped} skipped.")
