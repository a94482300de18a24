"""Sending a request again when its failure is likely to pass."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from agentc_runtime._http.backoff import LONGEST_REQUESTED_WAIT, Backoff, requested_wait
from agentc_runtime._http.endpoint import Endpoint
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import ReplySink

T = TypeVar("T")


async def with_retries(
    attempt: Callable[[], Awaitable[T]], *, retries: int, model_id: str, endpoint: Endpoint, sink: ReplySink | None
) -> T:
    """Repeat `attempt` while it raises a transient `Failure`, and turn the last one into a `ModelError`."""
    attempts = 0
    while True:
        attempts += 1
        try:
            return await attempt()
        except Failure as caught:
            failure = caught
        # Errors raised out here carry no context, in which the host's or a library's words could show the key.
        wait = _wait_after(failure, attempts) if attempts <= retries else None
        if wait is None:
            raise failure.to_error(model_id, endpoint, attempts)
        if sink is not None:
            sink.restart(f"{model_id} {failure.reason}")
            await sink.flush()
        await asyncio.sleep(wait)


def _wait_after(failure: Failure, failures: int) -> float | None:
    if not failure.transient:
        return None
    wait = requested_wait(failure.headers)
    if wait is None:
        return Backoff.from_environment().wait(failures)
    if wait > LONGEST_REQUESTED_WAIT:
        failure.advice = f"It asks for a wait of {wait:.0f} seconds."
        return None
    return wait
