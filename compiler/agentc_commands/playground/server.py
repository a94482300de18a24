"""Serves the page and its API on loopback."""

import asyncio
import mimetypes
import os
import secrets
import socket
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from agentc_commands.playground.agents.routes import AgentRoutes
from agentc_commands.playground.analysis import Analyst
from agentc_commands.playground.file_routes import FileRoutes
from agentc_commands.playground.guard import Guard
from agentc_commands.playground.messages import as_json
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.run_routes import RunRoutes
from agentc_commands.playground.state import ServerState
from agentc_compiler.project.layout import Project
from agentc_runtime.for_commands import SHARED_STATIC

_STATIC = Path(__file__).parent / "static"
_USUAL_PORTS = range(20_000, 30_000)  # Below those that a system hands out.


def listen(project: Project, port: int | None) -> socket.socket:
    """Without a port, the project's usual one if it is free: there its open pages and their unsaved edits find it."""
    if port is None:
        with suppress(OSError):
            return listen(project, _USUAL_PORTS[zlib.crc32(os.fsencode(project.root)) % len(_USUAL_PORTS)])
    return socket.create_server(("127.0.0.1", port or 0))


async def serve(project: Project, listener: socket.socket, model: str | None, announce: Callable[[str], None]) -> None:
    """Until a signal comes. `announce` gets the page's address."""
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    state, analyst = ServerState(project, model), Analyst(project.root)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and a browser then refuses a module.
    files = StaticFiles(directory=_STATIC)
    files.all_directories.append(SHARED_STATIC)  # The page sees the two folders as one.
    api = [*FileRoutes(state, analyst).routes, *AgentRoutes(state, analyst).routes, *RunRoutes(state, analyst).routes]
    routes = [Route("/", _page), Mount("/static", files), Mount("/api", routes=api)]
    app = Guard(Starlette(routes=routes, exception_handlers={Refusal: _refuse}), port=port, token=token)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
    watching = asyncio.create_task(state.watch())

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            # After the #, the token is sent nowhere, and so reaches no log.
            announce(f"http://127.0.0.1:{port}/#{token}")

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await state.close()  # First, or uvicorn would wait for the runs that are streaming.
            await super().shutdown(sockets)
            await watching

    await Server(config).serve([listener])


def _page(request: Request) -> Response:
    return HTMLResponse((_STATIC / "index.html").read_text("utf-8").replace("{nonce}", request.scope["nonce"]))


def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, Refusal)
    return as_json({"message": str(error)}, error.status)
