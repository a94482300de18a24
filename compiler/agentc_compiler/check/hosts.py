"""The hosts that a spec names."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from pydantic import JsonValue

URL_START = re.compile(r"https?://([^/?#]*)", re.IGNORECASE)


def named_hosts(values: JsonValue) -> Iterator[str]:
    """The hosts of the URLs anywhere in a value."""
    if isinstance(values, str) and URL_START.match(values):
        yield host_of(values)
    elif isinstance(values, list | dict):
        for value in values.values() if isinstance(values, dict) else values:
            yield from named_hosts(value)


def host_of(url: str) -> str:
    """Empty if it is not valid."""
    try:
        parts = urlsplit(url)
        return (parts.hostname or "") if parts.port != 0 and "\\" not in parts.netloc else ""
    except ValueError:
        return ""
