"""Runs the rows that are left, several at once. A finished row waits for its turn in the journal, not in memory."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import date

from agentc_compiler.batch.attempt import Job, attempt
from agentc_compiler.batch.journal import Journal
from agentc_compiler.batch.rows import BatchError, Outcome, Row

_MOST_UNANSWERED = 20


class Workers:
    def __init__(
        self, job: Job, journal: Journal, line: Callable[[Row, Outcome], bytes], on_finished: Callable[[], None]
    ) -> None:
        self._job = job
        self._journal = journal
        self._line = line
        self._on_finished = on_finished
        self._unanswered = 0
        """Rows in a row to which the model gave no reply."""
        self._stop: Exception | None = None

    async def run(self, rows: Iterable[Row], concurrency: int) -> None:
        """After a failure of the whole batch, the rows under way are finished first."""
        left = ((number, row) for number, row in enumerate(rows) if self._journal.line(number) is None)

        async def work() -> None:
            try:
                while not self._stop and (item := next(left, None)):
                    await self._run_row(*item)
                    await asyncio.sleep(0)  # Bad rows wait for nothing, and would shut out the others and Ctrl-C.
            except Exception as error:
                self._stop = self._stop or error

        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(work())
        if self._stop:
            raise self._stop
        self._journal.fail_held()

    async def _run_row(self, number: int, row: Row) -> None:
        run = self._journal.begin(number, date.today())
        outcome = await attempt(self._job, row, number, run, self._journal)
        self._journal.finish(number, outcome, self._line(row, outcome))
        if outcome.got_no_reply:
            # Only a first try counts, so that a stretch of rows that always fail cannot block the batch for good.
            self._unanswered += run.is_new
            if self._unanswered >= _MOST_UNANSWERED:
                raise BatchError(f"{_MOST_UNANSWERED} rows in a row got no reply. The last error: {outcome.error}")
        elif outcome.usage.requests and not self._stop:
            self._unanswered = 0
            self._journal.fail_held()
        self._on_finished()
