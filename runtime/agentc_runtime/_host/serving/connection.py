"""The caller's end of a request."""

import asyncio
from collections.abc import Coroutine
from typing import TypeVar

from starlette.types import Message, Receive

from agentc_runtime._host.serving.refusals import Refusal

T = TypeVar("T")


def starting_with(body: bytes, receive: Receive) -> Receive:
    """For a request whose body has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


async def while_connected(receive: Receive, work: Coroutine[object, object, T]) -> T:
    """Stops the work and raises `Refusal` when the caller leaves."""

    async def departure() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.create_task(work), asyncio.create_task(departure())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        leaving.cancel()
        await asyncio.gather(working, leaving, return_exceptions=True)
    if working.cancelled():
        raise Refusal(400, "The request was cut short.")
    return working.result()
