"""The ASGI application."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import cached_property
from typing import Self

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from agentc_runtime._runs.runs import Runs
from agentc_runtime._serving.callers import starting_with
from agentc_runtime._serving.guard import Guard
from agentc_runtime._serving.openapi import document
from agentc_runtime._serving.refusals import Refusal, busy
from agentc_runtime._serving.routes import AgentRoutes
from agentc_runtime._serving.schemas import Published, Schema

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
        routes = [Route("/health", self._health), Route("/openapi.json", self._openapi), *AgentRoutes(runs).all()]
        self._mcp = None
        if mcp:
            from agentc_runtime._serving.mcp import McpEndpoint  # It needs an extra.

            self._mcp = McpEndpoint(runs)
            routes.append(Route("/mcp", self._mcp, methods=["POST"]))
        handlers = {Refusal: _refused, HTTPException: _refused, Exception: _refused}
        self._routed = Starlette(routes=routes, exception_handlers=handlers, lifespan=self._lifespan)
        self._routed.router.redirect_slashes = False

    def openapi(self) -> Schema:
        """The OpenAPI 3.1 document."""
        return self._document

    async def __aenter__(self) -> Self:
        if not self._entered:
            async with AsyncExitStack() as stack:
                await self._runs.open()
                stack.push_async_callback(lambda: self._runs.close(self._drain))  # A server may shorten it.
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
        headers, path = Headers(scope=scope), scope["path"].removeprefix(scope.get("root_path", ""))
        try:
            if path != "/health":
                self._guard.admit(headers, scope.get("client"))
            with self._place(scope["method"] == "POST" and path.rpartition("/")[2] in _HOLDING_A_PLACE):
                body = await self._guard.body(headers, receive) if path != "/health" else b""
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

    @cached_property
    def _document(self) -> Schema:
        return document(map(Published.of, self._runs.agents.values()), has_token=self._guard.token is not None)

    async def _openapi(self, request: Request) -> Response:
        mount = request.scope.get("root_path")
        return JSONResponse(self._document | ({"servers": [{"url": mount}]} if mount else {}))

    async def _health(self, _: Request) -> Response:
        is_healthy = await self._runs.is_healthy()
        return JSONResponse({"status": "ok" if is_healthy else "unavailable"}, 200 if is_healthy else 503)


def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Refusal(error.status_code, f"{error.detail}. /openapi.json lists the routes.", error.headers)
    return (error if isinstance(error, Refusal) else Refusal(500, "The server's log says what failed.")).response()
