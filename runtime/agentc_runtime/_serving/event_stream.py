"""Server-sent events."""

import asyncio
from collections.abc import AsyncGenerator

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

_HEARTBEAT = 15.0


def event(name: str, json_line: str) -> str:
    return f"event: {name}\ndata: {json_line}\n\n"


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, events: AsyncGenerator[str, None]) -> None:
        super().__init__(events, headers={"cache-control": "no-store", "x-accel-buffering": "no"})
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The run stops as soon as its caller leaves, and not only at its next event."""

        async def stream() -> None:
            try:
                await self.stream_response(send)
            finally:
                await self._events.aclose()

        async def keep_alive() -> None:
            """Proxies close a connection that is silent for as long as a slow tool takes."""
            while True:
                await asyncio.sleep(_HEARTBEAT)
                await send({"type": "http.response.body", "body": b":\n\n", "more_body": True})

        tasks = [asyncio.create_task(work) for work in (stream(), keep_alive(), self.listen_for_disconnect(receive))]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
