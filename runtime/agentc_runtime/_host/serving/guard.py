"""What every request has to pass."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Receive

from agentc_runtime._host.serving.authentication import Callers
from agentc_runtime._host.serving.refusals import Refusal
from agentc_runtime._host.serving.rights import Caller
from agentc_runtime._host.serving.settings import is_loopback


@dataclass(frozen=True, repr=False)
class Guard:
    callers: Callers
    origins: Sequence[str]
    loopback_only: bool
    max_body: int

    async def admit(self, headers: Headers, client: tuple[str, int] | None) -> Caller:
        if self.callers:
            return await self.callers.identify(headers.get("authorization", ""))
        if self.loopback_only:
            # A web page can have its visitor's browser call this machine, by its own name or ours.
            pages = [origin for origin in headers.getlist("origin") if origin not in self.origins]
            addresses = [f"//{headers.get('host', '')}", *pages]
            if not all(map(_is_here, addresses)) or (client and not is_loopback(client[0])):
                raise Refusal(403, "Without a token, this server answers only to localhost.")
        return Caller()

    async def body(self, headers: Headers, receive: Receive) -> bytes:
        too_large = Refusal(413, f"The request is larger than {self.max_body:,} bytes.", {"connection": "close"})
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 18 or int(length) > self.max_body):
            raise too_large
        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] != "http.request":
                raise Refusal(400, "The request was cut short.")
            body += message.get("body", b"")
            if len(body) > self.max_body:
                raise too_large
            more = message.get("more_body", False)
        return bytes(body)


def _is_here(address: str) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(address).hostname or "")
    return False
