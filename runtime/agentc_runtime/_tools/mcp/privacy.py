"""Keeps what a server says, which may repeat its credentials, out of logs and traces and off the terminal."""

import logging
import os
import secrets
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TextIO

from opentelemetry import context, trace

_LINES_KEPT = 8
_LONGEST_LINE = 1000
_SHORTEST_HIDDEN = 6
# The SDK's session logs under the bare name `client`. Its HTTP libraries log addresses and headers.
_LOGGING_PACKAGES = ("mcp", "client", "httpx2")
_LOGGERS_MADE_LATE = ("httpcore2.connection", "httpcore2.http11", "httpcore2.proxy", "httpcore2.socks")

_quiet = ContextVar("quiet", default=False)


@contextmanager
def without_sdk_telemetry() -> Iterator[None]:
    """Drops the SDK's logs and spans, here and in tasks that start here, but not an application's own use of it."""
    _filter_loggers()
    token = _quiet.set(True)
    # Spans follow their parent in not being sampled. The empty context keeps baggage from the server.
    unsampled = trace.SpanContext(secrets.randbits(128), secrets.randbits(64), is_remote=False)
    attached = context.attach(trace.set_span_in_context(trace.NonRecordingSpan(unsampled), context.Context()))
    try:
        yield
    finally:
        context.detach(attached)
        _quiet.reset(token)


@cache
def _filter_loggers() -> None:
    names = [name for name in list(logging.root.manager.loggerDict) if name.partition(".")[0] in _LOGGING_PACKAGES]
    for name in [*names, *_LOGGERS_MADE_LATE]:
        logging.getLogger(name).addFilter(lambda _: not _quiet.get())


class StderrTail:
    """The end of a child's standard error, for explaining why it did not start."""

    def __init__(self, hidden: Iterable[str]) -> None:
        pieces = {line.strip() for value in hidden for line in value.splitlines()}
        self._hidden = sorted((piece for piece in pieces if len(piece) >= _SHORTEST_HIDDEN), key=len, reverse=True)
        self._lines: deque[bytes] = deque(maxlen=_LINES_KEPT)
        self._ended = threading.Event()

    def open(self) -> TextIO:
        """The end of a pipe to give the child."""
        reading, writing = os.pipe()
        threading.Thread(target=self._drain, args=(reading,), daemon=True, name="agentc-mcp-stderr").start()
        return os.fdopen(writing, "w", encoding="utf-8")

    def read(self) -> str:
        self._ended.wait(0.2)
        text = b"".join(self._lines.copy()).decode(errors="replace").strip()
        for piece in self._hidden:
            text = text.replace(piece, "***")
        return text

    def _drain(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb") as pipe:
            at_start = True
            while line := pipe.readline(_LONGEST_LINE):
                # A long line is dropped whole: cut short, it could end in half a secret that nothing recognises.
                at_end = line.endswith(b"\n") or len(line) < _LONGEST_LINE
                if at_start and at_end:
                    self._lines.append(line)
                at_start = at_end
        self._ended.set()
