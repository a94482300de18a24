"""A reply whose body is still to be read, whichever library carries it."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from typing import Protocol, cast

import httpx


class Reply(Protocol):
    status: int
    headers: Mapping[str, str]
    """Their names are found in any case."""
    raw_headers: Sequence[tuple[bytes, bytes]]

    async def read(self) -> bytes:
        """The next piece of the body, decompressed, or nothing at its end. Raises `httpx.RequestError`."""

    async def aclose(self) -> None:
        """Unless the body was read to its end, this closes the connection."""


class HttpxReply(Reply):
    def __init__(self, response: httpx.Response) -> None:
        self.status, self.headers, self.raw_headers = response.status_code, response.headers, response.headers.raw
        self._response = response
        self._pieces = cast("AsyncGenerator[bytes]", response.aiter_bytes())

    async def read(self) -> bytes:
        return await anext(self._pieces, b"")

    async def aclose(self) -> None:
        await self._pieces.aclose()
        await self._response.aclose()


async def whole_body(reply: Reply, limit: int) -> bytes | None:
    """None as soon as it is larger than the limit."""
    pieces, size = [], 0
    while piece := await reply.read():
        if (size := size + len(piece)) > limit:
            return None
        pieces.append(piece)
    return b"".join(pieces)
