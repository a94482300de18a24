"""The result of one check, and the check that several kinds of part share."""

import socket
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "wrong", "unchecked"]
    subject: str
    text: str
    """It never holds the value of a variable."""


def reach(subject: str, url: str, *, is_secret: bool = False) -> Finding:
    """Connects and sends nothing, since any request might have an effect."""
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    shown = "its address" if is_secret else f"{host}:{port}"
    if getproxies().keys() & {parts.scheme, "all"} and not proxy_bypass(host):
        return Finding("unchecked", subject, f"{shown} is reached through a proxy.")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError):
        return Finding("wrong", subject, f"nothing answers at {shown}. Start the service, or correct the address.")
    return Finding("ok", subject, f"{shown} accepts connections.")
