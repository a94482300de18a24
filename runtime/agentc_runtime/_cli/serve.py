"""The `serve` command."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import click

from agentc_runtime._cli.arguments import object_argument
from agentc_runtime._cli.console import echo_json, printable
from agentc_runtime._cli.server import listen
from agentc_runtime._cli.source import AgentSource
from agentc_runtime._extras import install_command
from agentc_runtime._host.serving.openapi import document
from agentc_runtime._host.serving.schemas import Published
from agentc_runtime._host.serving.settings import ServeSettings, facts_of, is_loopback
from agentc_runtime._messages.errors import AgentError
from agentc_runtime.serving import create_app

_TOKEN = "AGENTC_TOKEN"
_SHORTEST_TOKEN = 16


@dataclass(frozen=True, kw_only=True)
class Options:
    host: str
    port: int
    deps: str | None
    model: str | None
    database: str | None
    mcp: bool
    concurrency: int
    max_body: int
    drain: float
    openapi: bool


def serve(source: AgentSource, names: Sequence[str], options: Options) -> None:
    token = os.environ.get(_TOKEN, "").strip() or None
    deps = object_argument("--deps", options.deps)
    try:
        settings = ServeSettings.read(source.root)
    except ValueError as error:
        raise click.ClickException(printable(str(error))) from None
    has_callers = token is not None or bool(settings.callers)
    if options.openapi:
        published = (Published(agent, deps) for agent in source.load(names))
        return echo_json(document(published, has_token=has_callers))
    if not has_callers and not is_loopback(options.host):
        raise click.UsageError(f"Without a token, agents are served only on loopback. Set {_TOKEN} to a long secret.")
    if token and len(token) < _SHORTEST_TOKEN:
        raise click.UsageError(f"{_TOKEN} is too easy to guess: it needs {_SHORTEST_TOKEN} characters or more.")
    for wanted, module, extra in ((options.database, "dbos", "durable"), (options.mcp, "mcp", "mcp")):
        if wanted and not find_spec(module):
            raise click.ClickException(f"This needs the '{extra}' extra: {install_command(extra)}")
    agents = source.load(names)
    if not agents:
        raise click.ClickException("There is no agent to serve. Add a spec.")
    database = options.database or (source.root / "agentc-runs.sqlite" if find_spec("dbos") else None)
    try:
        source.check_callees(names)
        if names and any(caller.agents or caller.deps for caller in settings.callers.values()):
            settings.check([*map(facts_of, source.load([]))])  # Or a slip in a dep's name would leave the dep open.
            settings = settings.only_for([*map(facts_of, agents)])
        app = create_app(
            agents,
            deps=deps,
            model=options.model,
            database=database,
            token=token,
            mcp=options.mcp,
            concurrency=options.concurrency,
            max_body=options.max_body,
            drain=options.drain,
            settings=settings,
        )
    except (ValueError, AgentError) as error:
        raise click.ClickException(printable(str(error))) from None
    if database is None:
        click.echo("Runs are kept in memory, and end with this process. The 'durable' extra stores them.", err=True)
    what = "1 agent" if len(agents) == 1 else f"{len(agents)} agents"
    try:
        return asyncio.run(listen(app, options.host, options.port, options.drain, what))
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        raise click.ClickException(printable(f"The server cannot start. {reason}")) from None
