"""Listens for requests, and stops cleanly."""

import asyncio
import signal
import socket
import time
from math import ceil

import click
import uvicorn
from starlette.types import Message, Receive, Scope, Send

from agentc_runtime._host.garbage import collecting_garbage
from agentc_runtime._host.serving.app import App, shorten_drain, with_cors
from agentc_runtime._host.serving.refusals import Refusal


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
        shorten_drain(self._app, 0 if self.force_exit else max(deadline - time.monotonic(), 0))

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
                refusal = Refusal(503, "The server shut down before the run ended.")
                await with_cors(self._app, scope, refusal.response())(scope, receive, send)


async def listen(app: App, address: str, port: int, drain: float, what: str) -> None:
    family, host = (socket.AF_INET6, f"[{address}]") if ":" in address else (socket.AF_INET, address)
    server = _Server(app, drain)
    for number in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again when it has stopped, which must not cut short the runs in the background.
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    with socket.create_server((address, port), family=family) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        async with app:
            click.echo(f"Serving {what} at http://{host}:{listener.getsockname()[1]}", err=True)
            with collecting_garbage():
                await server.serve([listener])
            signal.signal(signal.SIGINT, signal.SIG_DFL)
