"""Waiting for something that gives no sign when it has happened."""

import time

import httpx

_SECONDS = 120


def eventually(probe, seconds=_SECONDS):
    """Its first true value."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def retry(attempt):
    """Its value, once its assertions hold and its server answers."""
    deadline = time.monotonic() + _SECONDS
    while True:
        try:
            return attempt()
        except (AssertionError, httpx.TransportError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
