"""Server-sent events."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from agentc_runtime._host.serving.connection import while_connected
from agentc_runtime._host.serving.refusals import Refusal

_HEARTBEAT = 15.0


def event(name: str, json_line: str) -> str:
    return f"event: {name}\ndata: {json_line}\n\n"


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, events: AsyncGenerator[str, None], on_close: Callable[[], None] = lambda: None) -> None:
        super().__init__(events, headers={"cache-control": "no-store", "x-accel-buffering": "no"})
        self._events = events
        self._on_close = on_close

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The run stops as soon as its caller leaves, and not only at its next event."""

        async def keep_alive() -> None:
            """Proxies close a connection that is silent for as long as a slow tool takes."""
            with suppress(OSError):
                while True:
                    await asyncio.sleep(_HEARTBEAT)
                    await send({"type": "http.response.body", "body": b":\n\n", "more_body": True})

        async def stream() -> None:
            heartbeat = asyncio.create_task(keep_alive())
            try:
                async with aclosing(self._events):
                    await self.stream_response(send)
            finally:
                heartbeat.cancel()

        try:
            with suppress(Refusal, OSError):  # Either is how a server tells that the caller has left.
                await while_connected(receive, stream())
        finally:
            self._on_close()
