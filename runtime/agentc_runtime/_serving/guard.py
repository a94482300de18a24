"""What every request has to pass."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass
from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Receive

from agentc_runtime._serving.refusals import Refusal


@dataclass(frozen=True, repr=False)
class Guard:
    token: str | None
    loopback_only: bool
    max_body: int

    def admit(self, headers: Headers, client: tuple[str, int] | None) -> None:
        if self.token is not None:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(given.strip().encode("latin-1"), self.token.encode()):
                raise Refusal(401, "Send the token as 'Authorization: Bearer TOKEN'.", {"www-authenticate": "Bearer"})
        elif self.loopback_only:
            # A web page can have its visitor's browser call this machine, by its own name or ours.
            addresses = [f"//{headers.get('host', '')}", *headers.getlist("origin")]
            if not all(map(_is_here, addresses)) or (client and not is_loopback(client[0])):
                raise Refusal(403, "Without a token, this server answers only to localhost.")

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


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    return host.lower() == "localhost"


def _is_here(address: str) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(address).hostname or "")
    return False
