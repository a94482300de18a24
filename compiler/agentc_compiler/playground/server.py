"""Serves the page and its API on loopback."""

import asyncio
import mimetypes
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from agentc_compiler.load.project import Project
from agentc_compiler.playground.api import Api, as_json
from agentc_compiler.playground.bench import Bench
from agentc_compiler.playground.guard import Guard
from agentc_compiler.playground.refusal import Refusal

_STATIC = Path(__file__).parent / "static"


def listen(port: int) -> socket.socket:
    return socket.create_server(("127.0.0.1", port))


async def serve(project: Project, listener: socket.socket, model: str | None, announce: Callable[[str], None]) -> None:
    """Until a signal comes. `announce` gets the page's address."""
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    bench = Bench(project, model)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and a browser then refuses a module.
    routes = [
        Route("/", _page),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Mount("/api", routes=Api(bench).routes),
    ]
    app = Guard(Starlette(routes=routes, exception_handlers={Refusal: _refuse}), port=port, token=token)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
    watching = asyncio.create_task(bench.watch())

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            # After the #, the token is sent nowhere, and so reaches no log.
            announce(f"http://127.0.0.1:{port}/#{token}")

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await bench.close()  # First, or uvicorn would wait for the runs that are streaming.
            await super().shutdown(sockets)
            await watching

    await Server(config).serve([listener])


def _page(request: Request) -> Response:
    return HTMLResponse((_STATIC / "index.html").read_text("utf-8").replace("{nonce}", request.scope["nonce"]))


def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, Refusal)
    return as_json({"message": str(error)}, error.status)
