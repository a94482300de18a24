"""`agentc serve`."""

import asyncio
import os
import signal
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from math import ceil

import click
import uvicorn
from starlette.types import Message, Receive, Scope, Send

from agentc_compiler.cli.agents import load_agents
from agentc_compiler.cli.choices import object_argument
from agentc_compiler.cli.console import echo_json, printable
from agentc_compiler.cli.reporting import counted, find_project
from agentc_compiler.running.callees import check_callees
from agentc_runtime import AgentError
from agentc_runtime._serving.guard import is_loopback
from agentc_runtime._serving.openapi import document
from agentc_runtime._serving.refusals import Refusal
from agentc_runtime._serving.schemas import Published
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
    deps = object_argument("--deps", options.deps)
    if options.openapi:
        published = (Published(loaded.agent, deps) for loaded in load_agents(names))
        return echo_json(document(published, has_token=token is not None))
    if token is None and not is_loopback(options.host):
        raise click.UsageError(f"Without a token, agents are served only on loopback. Set {_TOKEN} to a long secret.")
    if token and len(token) < _SHORTEST_TOKEN:
        raise click.UsageError(f"{_TOKEN} is too easy to guess: it needs {_SHORTEST_TOKEN} characters or more.")
    for wanted, module, extra in ((options.database, "dbos", "durable"), (options.mcp, "mcp", "mcp")):
        if wanted and not find_spec(module):
            raise click.ClickException(f"This needs the '{extra}' extra: pip install '/path/to/agentc[{extra}]'")
    agents = load_agents(names)
    if not agents:
        raise click.ClickException("There is no agent to serve. Add a spec.")
    database = options.database or (find_project().root / "agentc-runs.sqlite" if find_spec("dbos") else None)
    try:
        check_callees(agents, load_agents)
        app = create_app(
            [loaded.agent for loaded in agents],
            deps=deps,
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
    if database is None:
        click.echo("Runs are kept in memory, and end with this process. The 'durable' extra stores them.", err=True)
    try:
        return asyncio.run(_listen(app, options, counted(len(agents), "agent")))
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        raise click.ClickException(printable(f"The server cannot start. {reason}")) from None


class _Server(uvicorn.Server):
    def __init__(self, app: App, drain: float) -> None:
        self._app = app
        self._drain = drain
        config = uvicorn.Config(
            self._answer, interface="asgi3", lifespan="off", log_level="warning", timeout_graceful_shutdown=ceil(drain)
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests and the runs in the background share one deadline."""
        deadline = time.monotonic() + self._drain
        draining = asyncio.create_task(super().shutdown(sockets))
        while not draining.done():
            await asyncio.wait([draining], timeout=0.1)
            if self.force_exit:  # From Python 3.12, uvicorn would still wait for open connections.
                draining.cancel()
        if not draining.cancelled():
            draining.result()
        for task in self.server_state.tasks:
            if not task.cancelling():  # After a second Ctrl-C, uvicorn leaves them running.
                task.cancel()
        await asyncio.gather(*self.server_state.tasks, return_exceptions=True)
        self._app._drain = 0 if self.force_exit else max(deadline - time.monotonic(), 0)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def noting(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except asyncio.CancelledError:  # At the deadline, where uvicorn would print a traceback and answer 500.
            if not has_begun:
                await Refusal(503, "The server shut down before the run ended.").response()(scope, receive, send)


async def _listen(app: App, options: Options, what: str) -> None:
    family, host = (socket.AF_INET6, f"[{options.host}]") if ":" in options.host else (socket.AF_INET, options.host)
    server = _Server(app, options.drain)
    for number in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again when it has stopped, which must not cut short the runs in the background.
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    with socket.create_server((options.host, options.port), family=family) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        async with app:
            click.echo(f"Serving {what} at http://{host}:{listener.getsockname()[1]}", err=True)
            await server.serve([listener])
            signal.signal(signal.SIGINT, signal.SIG_DFL)
