"""Runs the rows that are left, several at once. A finished row waits for its turn in the journal, not in memory."""

from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path

from agentc_commands.batch.attempt import Job, attempt
from agentc_commands.batch.journal import Journal
from agentc_commands.batch.pauses import publish
from agentc_commands.batch.pool import Pool
from agentc_commands.batch.rows import Outcome, Row


class Workers:
    def __init__(
        self, job: Job, journal: Journal, line: Callable[[Row, Outcome], bytes], on_finished: Callable[[], None]
    ) -> None:
        self._job = job
        self._journal = journal
        self._line = line
        self._on_finished = on_finished
        self._pool = Pool()

    async def run(self, rows: Iterable[Row], concurrency: int) -> None:
        if cap := self._job.cap:
            cap.spend(self._journal.totals().usage)
        left = ((number, row) for number, row in enumerate(rows) if self._journal.line(number) is None)
        await self._pool.run(left, lambda each: self._run_row(*each), concurrency)
        self._journal.fail_held()

    async def _run_row(self, number: int, row: Row) -> None:
        if self._job.cap:
            self._job.cap.allow_row()
        run = self._journal.begin(number, date.today())
        outcome = await attempt(self._job, row, number, run, self._journal)
        self._journal.finish(number, outcome, self._line(row, outcome))
        if self._job.cap:
            self._job.cap.spend(outcome.usage)
        if outcome.pause_file:
            publish(Path(outcome.pause_file))
        if outcome.got_no_reply:
            self._pool.note_no_reply(outcome.error, is_first_try=run.is_new)
        elif outcome.usage.requests and not self._pool.stop:
            self._pool.note_reply()
            self._journal.fail_held()
        self._on_finished()
