"""Addresses in which a value stays a value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from agentc_runtime._messages.errors import ModelRetry

_EMPTY = "\0"
"""Holds the place of an empty value until the path is checked. `quote` lets no such character through."""


def escaped(value: str) -> str:
    """A value for any place in `Address.rest`."""
    return quote(value, safe="") or _EMPTY


@dataclass(frozen=True, kw_only=True)
class Address:
    """`base` is a whole URL, and `rest` what follows it, or without one the whole. Either may hold a secret."""

    base: str = field(default="", repr=False)
    rest: str = field(default="", repr=False)
    allowed_hosts: Sequence[str] | None = None

    def url(self) -> str:
        """Raises `ModelRetry` for a value that would change the path, and `ValueError` for a host that is refused."""
        path, _, query = self.rest.partition("?")
        for step in path.split("/"):
            _refuse_movement(step)
        base = urlsplit(self.base or path.replace(_EMPTY, ""))
        path = base.path.rstrip("/") + path if self.base else base.path
        query = "&".join(filter(None, [base.query, query]))
        if base.scheme not in ("http", "https") or not base.hostname or "%" in base.hostname:
            raise ValueError("its address has to start with http:// or https:// and a host")
        if not self.allows(base.hostname):
            raise ValueError(f"the project's policy does not allow the host {base.hostname}")
        return urlunsplit((base.scheme, base.netloc, path, query, "")).replace(_EMPTY, "")

    def allows(self, host: str) -> bool:
        name, patterns = host.lower().rstrip("."), self.allowed_hosts
        return patterns is None or any(fnmatchcase(name, pattern.lower()) for pattern in patterns)


def _refuse_movement(step: str) -> None:
    """Escaping is not enough: many servers and proxies decode a path before they resolve its steps."""
    text = unquote(step.replace(_EMPTY, ""))
    if step and not text:
        raise ModelRetry("A value that goes into the address is empty.")
    if text == "." or ".." in re.split(r"[/\\;]", text):
        raise ModelRetry("A value that goes into the address cannot be '.' or hold the step '..'.")
