"""Frees what finished runs leave in reference cycles, in a command that runs many."""

import asyncio
import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHORTEST_PAUSE = 0.25
_SHARE_OF_TIME = 0.02


@contextmanager
def collecting_garbage() -> Iterator[None]:
    """Python collects by the number of objects, however large. A failed run is few, and holds its whole history."""

    async def collect() -> None:
        cost = 0.0
        while True:
            await asyncio.sleep(max(_SHORTEST_PAUSE, cost / _SHARE_OF_TIME))
            start = time.thread_time()
            gc.collect()
            cost = time.thread_time() - start

    gc.freeze()  # What has been imported stays, and need not be looked through.
    task = asyncio.create_task(collect())
    try:
        yield
    finally:
        task.cancel()
        gc.unfreeze()
