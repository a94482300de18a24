"""Works through rows, several at once, for batches and evals."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from agentc_commands.batch.rows import BatchError
from agentc_runtime.for_commands import collecting_garbage

T = TypeVar("T")

_MOST_UNANSWERED = 20


class Pool:
    def __init__(self) -> None:
        self.stop: Exception | None = None
        self._unanswered = 0
        """Rows in a row to which the model gave no reply."""

    async def run(self, rows: Iterator[T], run_row: Callable[[T], Awaitable[None]], concurrency: int) -> None:
        """After a failure of the whole job, the rows under way are finished first."""

        async def work() -> None:
            try:
                while not self.stop and (row := next(rows, None)):
                    await run_row(row)
                    await asyncio.sleep(0)  # Bad rows wait for nothing, and would shut out the others and Ctrl-C.
            except Exception as error:
                self.stop = self.stop or error

        with collecting_garbage():
            async with asyncio.TaskGroup() as group:
                for _ in range(concurrency):
                    group.create_task(work())
        if self.stop:
            raise self.stop

    def note_no_reply(self, error: str | None, *, is_first_try: bool) -> None:
        """Only a first try counts, so that a stretch of rows that always fail cannot block the job for good."""
        self._unanswered += is_first_try
        if self._unanswered >= _MOST_UNANSWERED:
            raise BatchError(f"{_MOST_UNANSWERED} rows in a row got no reply. The last error: {error}")

    def note_reply(self) -> None:
        self._unanswered = 0
