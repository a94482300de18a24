"""The ASGI application."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Self

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from agentc_runtime._extras import needs_extra
from agentc_runtime._host.console.page import is_page, page_routes
from agentc_runtime._host.runs.runs import Runs
from agentc_runtime._host.serving.connection import starting_with
from agentc_runtime._host.serving.guard import Guard
from agentc_runtime._host.serving.metrics import Metrics
from agentc_runtime._host.serving.openapi import document, narrowed
from agentc_runtime._host.serving.refusals import Refusal, busy
from agentc_runtime._host.serving.rights import CALLER, Caller, GuardedRoute, caller_of
from agentc_runtime._host.serving.routes import AgentRoutes
from agentc_runtime._host.serving.schemas import Published, Schema
from agentc_runtime._host.serving.settings import RIGHTS

_HOLDING_A_PLACE = ("run", "stream", "mcp")


class App:
    """An ASGI application. Where it is mounted in another, enter it with `async with` in that one's lifespan."""

    def __init__(self, runs: Runs, guard: Guard, *, mcp: bool, drain: float) -> None:
        self._runs = runs
        self._guard = guard
        self._drain = drain
        self._entered = 0
        self._under_way = 0
        self._exits = AsyncExitStack()
        self._metrics = Metrics(runs.agents)
        runs.on_progress = self._metrics.count
        self._documents: dict[object, Schema] = {}
        self._routes = [
            GuardedRoute("GET", "/openapi.json", self._openapi, needs=()),
            GuardedRoute("GET", "/me", self._me, needs=()),
            GuardedRoute("GET", "/metrics", self._scrape, needs=("read",)),
            *AgentRoutes(runs).all(),
        ]
        self._mcp = None
        if mcp:
            with needs_extra("mcp"):
                from agentc_runtime._host.serving.mcp import McpEndpoint

            self._mcp = McpEndpoint(runs)
            self._routes.append(GuardedRoute("POST", "/mcp", self._mcp, needs=("run",)))
        handlers = {Refusal: _refused, HTTPException: _refused, Exception: _refused}
        routes = [Route("/health", self._health), *page_routes(), *self._routes]
        self._routed = Starlette(routes=routes, exception_handlers=handlers, lifespan=self._lifespan)
        self._routed.router.redirect_slashes = False

    def openapi(self) -> Schema:
        """The OpenAPI 3.1 document."""
        return self._document(Caller())

    async def __aenter__(self) -> Self:
        if not self._entered:
            async with AsyncExitStack() as stack:
                await stack.enter_async_context(self._guard.callers.running())
                await self._runs.open()
                stack.push_async_callback(lambda: self._runs.close(self._drain))
                if self._mcp:
                    await stack.enter_async_context(self._mcp.running())
                self._exits = stack.pop_all()
        self._entered += 1
        return self

    async def __aexit__(self, *_: object) -> None:
        self._entered -= 1
        if not self._entered:
            await self._exits.aclose()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._routed(scope, receive, send)
        if not self._entered:
            raise RuntimeError("The app has not been started. Put `async with app:` in your application's lifespan.")
        return await with_cors(self, scope, self._guarded)(scope, receive, send)

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path = Headers(scope=scope), scope["path"].removeprefix(scope.get("root_path", ""))
        is_open = path == "/health" or is_page(path)
        try:
            if not is_open:
                scope = {**scope, CALLER: await self._guard.admit(headers, scope.get("client"))}
            with self._place(scope["method"] == "POST" and path.rpartition("/")[2] in _HOLDING_A_PLACE):
                body = b"" if is_open else await self._guard.body(headers, receive)
                return await self._routed(scope, starting_with(body, receive), send)
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send)

    @contextmanager
    def _place(self, is_needed: bool) -> Iterator[None]:
        if is_needed and self._under_way >= self._runs.concurrency:
            raise busy(f"The server is at its limit of {self._runs.concurrency} runs at once.")
        self._under_way += is_needed
        try:
            yield
        finally:
            self._under_way -= is_needed

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with self:
            yield

    def _document(self, caller: Caller) -> Schema:
        """With only what this caller may do."""

        def is_allowed(method: str, path: str) -> bool:
            found = (r for r in self._routes if method.upper() in (r.methods or ()) and r.path_regex.match(path))
            return all(route.allows(caller) for route in found)

        if (kind := (caller.can, caller.agents, *caller.bound)) not in self._documents:
            agents = [Published.of(self._runs.agents[name], caller.bound) for name in caller.among(self._runs.agents)]
            self._documents[kind] = narrowed(document(agents, has_token=bool(self._guard.callers)), is_allowed)
        return self._documents[kind]

    async def _openapi(self, request: Request) -> Response:
        mount = request.scope.get("root_path")
        return JSONResponse(self._document(caller_of(request)) | ({"servers": [{"url": mount}]} if mount else {}))

    async def _me(self, request: Request) -> Response:
        caller = caller_of(request)
        can = [right for right in RIGHTS if right in caller.can]
        return JSONResponse({"caller": caller.name, "can": can, "agents": caller.among(self._runs.agents)})

    async def _scrape(self, request: Request) -> Response:
        return self._metrics.response(caller_of(request).among(self._runs.agents))

    async def _health(self, _: Request) -> Response:
        is_healthy = await self._runs.is_healthy()
        return JSONResponse({"status": "ok" if is_healthy else "unavailable"}, 200 if is_healthy else 503)


def with_cors(app: App, scope: Scope, answer: ASGIApp) -> ASGIApp:
    """A page whose origin is listed may read the answer. To any other, the app is one that has never heard of CORS."""
    if (origin := Headers(scope=scope).get("origin")) is None or origin not in app._guard.origins:
        return answer
    return CORSMiddleware(
        answer,
        allow_origins=[origin],
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=["retry-after", "www-authenticate"],
    )


def shorten_drain(app: App, seconds: float) -> None:
    """For a server that has spent a part of that time on its own requests."""
    app._drain = seconds


def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Refusal(error.status_code, f"{error.detail}. /openapi.json lists the routes.", error.headers)
    return (error if isinstance(error, Refusal) else Refusal(500, "The server's log says what failed.")).response()
