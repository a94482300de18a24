"""Waiting for something that gives no sign when it has happened."""

import time

import httpx


def eventually(attempt):
    deadline = time.monotonic() + 120
    while True:
        try:
            return attempt()
        except (AssertionError, httpx.TransportError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
