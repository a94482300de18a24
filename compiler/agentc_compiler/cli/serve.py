"""`agentc serve`."""

import asyncio
import os
import signal
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from math import ceil

import click
import uvicorn

from agentc_compiler.cli.agents import load_agents
from agentc_compiler.cli.choices import object_argument
from agentc_compiler.cli.console import echo_json, printable
from agentc_compiler.cli.reporting import counted, find_project
from agentc_runtime import AgentError
from agentc_runtime._serving.guard import is_loopback
from agentc_runtime.serving import App, create_app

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


def serve(names: Sequence[str], options: Options) -> None:
    token = os.environ.get(_TOKEN, "").strip() or None
    if token is None and not is_loopback(options.host):
        raise click.UsageError(f"Without a token, agents are served only on loopback. Set {_TOKEN} to a long secret.")
    if token and len(token) < _SHORTEST_TOKEN:
        raise click.UsageError(f"{_TOKEN} is too easy to guess: it needs {_SHORTEST_TOKEN} characters or more.")
    for wanted, module, extra in ((options.database, "dbos", "durable"), (options.mcp, "mcp", "mcp")):
        if wanted and not find_spec(module):
            raise click.ClickException(f"This needs the '{extra}' extra: pip install '/path/to/agentc[{extra}]'")
    agents = [loaded.agent for loaded in load_agents(names)]
    if not agents:
        raise click.ClickException("There is no agent to serve. Add a spec.")
    database = options.database or (find_project().root / "agentc-runs.sqlite" if find_spec("dbos") else None)
    try:
        app = create_app(
            agents,
            deps=object_argument("--deps", options.deps),
            model=options.model,
            database=database,
            token=token,
            mcp=options.mcp,
            concurrency=options.concurrency,
            max_body=options.max_body,
            drain=options.drain,
        )
    except (ValueError, AgentError) as error:
        raise click.ClickException(printable(str(error))) from None
    if options.openapi:
        return echo_json(app.openapi())
    if database is None:
        click.echo("Runs are kept in memory, and end with this process. The 'durable' extra stores them.", err=True)
    try:
        return asyncio.run(_listen(app, options, counted(len(agents), "agent")))
    except OSError as error:
        raise click.ClickException(printable(error.strerror or str(error))) from None


async def _listen(app: App, options: Options, what: str) -> None:
    family, host = (socket.AF_INET6, f"[{options.host}]") if ":" in options.host else (socket.AF_INET, options.host)
    config = uvicorn.Config(app, lifespan="off", log_level="warning", timeout_graceful_shutdown=ceil(options.drain))
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again when it has stopped, which must not cut short the runs in the background.
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    with socket.create_server((options.host, options.port), family=family) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        async with app:
            click.echo(f"Serving {what} at http://{host}:{listener.getsockname()[1]}", err=True)
            await server.serve([listener])
            signal.signal(signal.SIGINT, signal.SIG_DFL)
