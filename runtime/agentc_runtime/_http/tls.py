"""TLS contexts. Loading the trusted certificates is slow, so it is done only for a context that is used."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import get_ident
from typing import Any

import httpx

from agentc_runtime._http.failures import Failure


def tls_context(*, is_used: bool) -> ssl.SSLContext:
    return _loaded(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")) if is_used else _empty()


@cache
def _loaded(*variables: str | None) -> ssl.SSLContext:
    """One for each value of the variables that httpx reads."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise Failure("cannot be verified", str(error), advice="Check SSL_CERT_FILE and SSL_CERT_DIR.") from None


@cache
def _empty() -> ssl.SSLContext:
    """A transport insists on a context even for plain HTTP. This one trusts nobody, so it costs nothing to make."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@contextmanager
def certificates_deferred() -> Iterator[None]:
    """A context that this thread makes in the block loads the system's certificates when asyncio first uses it."""
    load, thread = ssl.SSLContext.set_default_verify_paths, get_ident()

    def load_later(context: ssl.SSLContext) -> None:
        def wrap_bio(*args: Any, **kwargs: Any) -> ssl.SSLObject:
            load(context)
            vars(context).pop("wrap_bio", None)
            return context.wrap_bio(*args, **kwargs)

        if get_ident() == thread:
            vars(context)["wrap_bio"] = wrap_bio
        else:
            load(context)

    ssl.SSLContext.set_default_verify_paths = load_later  # type: ignore[assignment, method-assign]
    try:
        yield
    finally:
        ssl.SSLContext.set_default_verify_paths = load  # type: ignore[method-assign]
