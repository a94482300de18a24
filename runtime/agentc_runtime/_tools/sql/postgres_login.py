"""Reaching a PostgreSQL server, with no word of its password."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agentc_runtime._extras import needs_extra
from agentc_runtime._messages.secrets import Secrets
from agentc_runtime._tools.sql.connection import DatabaseError
from agentc_runtime._tools.urls import Address

with needs_extra("sql"):
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

_CONNECT_SECONDS = 10


def connect(url: str, allowed_hosts: Sequence[str] | None) -> psycopg.Connection[Any]:
    """Errors are raised outside of `except`, and in few of the driver's words, which may quote a broken URL."""
    options: dict[str, Any] = {}
    with suppress(psycopg.Error, ValueError):
        options = conninfo_to_dict(re.sub(r"^postgresql\+\w+:", "postgresql:", url))
    if not options or "@" in options.get("host", "") or not re.fullmatch(r"[\d,]*", options.get("port", "")):
        raise DatabaseError(
            "The database's 'url' is not a PostgreSQL URL, such as postgresql://user:password@host/name. "
            "In a password, write @ as %40, / as %2F and % as %25."
        )
    if not all(map(Address(allowed_hosts=allowed_hosts).allows, _hosts(options))):
        raise DatabaseError("The project's policy does not allow the host in the database's 'url'.")
    options = {"connect_timeout": _CONNECT_SECONDS, "application_name": "agentc", **options, "client_encoding": "utf8"}
    try:
        return psycopg.connect(autocommit=True, prepare_threshold=None, cursor_factory=psycopg.RawCursor, **options)
    except (psycopg.Error, UnicodeError) as error:
        said = re.search(r"(?:FATAL|fe_sendauth): +(.+)", str(error))
    if said is None:
        raise DatabaseError("The database cannot be reached. Check its 'url', and that it is running.")
    raise DatabaseError(
        f"The database refused the connection: {Secrets([options.get('password', '')]).hidden(said[1])}"
    )


def _hosts(options: dict[str, str]) -> list[str]:
    """A socket on this machine counts as localhost. A service's file may name any host, so only * allows it."""
    host, address, service = (
        options.get(key, os.getenv(f"PG{key.upper()}")) for key in ("host", "hostaddr", "service")
    )
    named = ",".join(filter(None, [host, address, service and "*"])).split(",")
    return ["localhost" if not each or each.startswith("/") else each for each in named]
