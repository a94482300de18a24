"""Runs that last as long as the process."""

import asyncio
import sys
import time
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextvars import Context
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from heapq import nlargest

from pydantic_core import to_json

from agentc_runtime._host.runs.conversations import Conversation, ConversationBusy, UnknownConversation, history_after
from agentc_runtime._host.runs.listing import Filter, RunSummary, Total
from agentc_runtime._host.runs.notices import AT_ONCE, Notice, PauseHook
from agentc_runtime._host.runs.records import ENDED, Job, RunRecord, Segment
from agentc_runtime._host.runs.runs import MOST_QUEUED, Runs, TooManyRuns
from agentc_runtime._host.runs.served_agent import ServedAgent, stopped_record

_MOST_ENDED = 1_000
_MOST_ENDED_BYTES = 32 * 2**20
_MOST_OPEN_BYTES = 256 * 2**20
_MOST_CONVERSATIONS = 10_000
_MOST_CONVERSATION_BYTES = 256 * 2**20


class MemoryRuns(Runs):
    def __init__(
        self,
        agents: Mapping[str, ServedAgent],
        concurrency: int,
        *,
        keep: timedelta | None = None,
        on_pause: PauseHook | None = None,
    ) -> None:
        super().__init__(agents, concurrency, keep=keep, on_pause=on_pause)
        self._ended_at: dict[str, datetime] = {}
        self._conversations: dict[str, Conversation] = {}
        """The one that has been idle for longest comes first."""
        self._conversation_bytes = 0
        self._notices: dict[Notice, float] = {}
        """When each is due."""
        self._open: dict[str, Segment] = {}
        self._ended = OrderedDict[str, Segment]()
        self._sizes: dict[str, int] = {}
        self._open_bytes = self._ended_bytes = 0
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def _open_store(self) -> None:
        self._places = asyncio.Semaphore(self.concurrency)

    async def _close_store(self, drain: float) -> None:
        if tasks := [*self._tasks.values()]:
            await asyncio.wait(tasks, timeout=drain)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def is_healthy(self) -> bool:
        return True

    async def _add(self, number: int, job: Job) -> bool:
        run_id = job.before.id
        if (last := await self._last(run_id)) and last.number >= number:
            return False
        if last is None and await self._is_full():
            raise TooManyRuns
        if last is None and self._open_bytes >= _MOST_OPEN_BYTES:
            raise TooManyRuns(f"The runs that are waiting take up {_MOST_OPEN_BYTES // 2**20} MiB of memory already.")
        if last is None and job.before.status == "queued":
            await self._begin(job)
        record = job.record("queued") if job.before.status == "queued" else job.before
        segment = self._note(Segment(number, job, record), record)
        if job.before.status == "queued":
            self._tasks[run_id] = asyncio.create_task(self._work(segment), context=Context())
        return True

    async def _last(self, run_id: str) -> Segment | None:
        return self._open.get(run_id) or self._ended.get(run_id)

    async def _stop(self, segment: Segment) -> None:
        self._note(segment, stopped_record(segment.job, self._under_way.get(segment.record.id), "cancelled"))
        self._tasks.pop(segment.record.id).cancel()

    async def _is_full(self) -> bool:
        return len(self._open) >= MOST_QUEUED

    async def _begin(self, job: Job) -> None:
        if job.before.conversation is None:
            return
        if (conversation := self._conversations.get(job.before.conversation)) is None:
            raise UnknownConversation
        if conversation.is_busy or conversation.revision != job.revision:
            raise ConversationBusy
        self._conversations[conversation.id] = replace(conversation, run=job.before.id, is_busy=True)

    async def _end(self, record: RunRecord) -> None:
        self._release(record)

    async def _list(self, wanted: Filter, before: tuple[int, str] | None, count: int) -> Sequence[RunSummary]:
        older = (run for run in self._matching(wanted) if before is None or run.position < before)
        return nlargest(count, older, key=lambda run: run.position)

    async def _totals(self, wanted: Filter) -> Sequence[Total]:
        groups = defaultdict[tuple[date, str], list[RunSummary]](list)
        for run in self._matching(wanted):
            groups[run.created_at.date(), run.agent].append(run)
        return [_total(day, agent, runs) for (day, agent), runs in groups.items()]

    def _matching(self, wanted: Filter) -> Iterator[RunSummary]:
        segments = (*self._open.values(), *self._ended.values())
        return filter(wanted.admits, (RunSummary.of(segment.record) for segment in segments))

    async def _add_conversation(self, conversation: Conversation) -> None:
        self._keep_conversation(conversation)

    async def _conversation(self, conversation_id: str) -> Conversation | None:
        return self._conversations.get(conversation_id)

    async def _delete_conversation(self, conversation_id: str) -> None:
        if self._conversations[conversation_id].is_busy:
            raise ConversationBusy
        self._forget_conversation(conversation_id)

    def _keep_conversation(self, conversation: Conversation) -> None:
        self._forget_conversation(conversation.id)
        self._conversation_bytes += len(conversation.history or "")
        while len(self._conversations) >= _MOST_CONVERSATIONS or self._conversation_bytes > _MOST_CONVERSATION_BYTES:
            if (idle := next((each for each in self._conversations.values() if not each.is_busy), None)) is None:
                break
            self._forget_conversation(idle.id)
        self._conversations[conversation.id] = conversation

    def _forget_conversation(self, conversation_id: str) -> None:
        if conversation := self._conversations.pop(conversation_id, None):
            self._conversation_bytes -= len(conversation.history or "")

    def _release(self, run: RunRecord) -> None:
        if (held := self._conversations.get(run.conversation or "")) and held.run == run.id:
            history, now = history_after(run, held.history), datetime.now(UTC)
            self._keep_conversation(
                replace(held, is_busy=False, history=history, revision=held.revision + 1, updated_at=now)
            )

    async def _purge(self, before: datetime) -> None:
        for run_id in [run_id for run_id, at in self._ended_at.items() if at < before]:
            self._forget(run_id)
        for conversation in [*self._conversations.values()]:
            if not conversation.is_busy and conversation.updated_at < before:
                self._forget_conversation(conversation.id)

    def _forget(self, run_id: str) -> None:
        del self._ended[run_id], self._ended_at[run_id]
        self._ended_bytes -= self._sizes.pop(run_id)

    async def _due_notices(self) -> Sequence[Notice]:
        now = time.monotonic()
        return [notice for notice, due in self._notices.items() if due <= now][:AT_ONCE]

    async def _note_sent(self, notice: Notice, *, was_taken: bool) -> None:
        del self._notices[notice]
        if not was_taken and await self._last(notice.run):
            self._notices[replace(notice, tries=notice.tries + 1)] = time.monotonic() + notice.delay

    async def _work(self, segment: Segment) -> None:
        async with self._places:
            self._note(segment, replace(segment.record, status="running"))
            record = await self._carry_out(segment.job)
        if self._tasks.pop(record.id, None):  # A tool may have swallowed the cancellation.
            self._note(segment, record)

    def _note(self, segment: Segment, record: RunRecord) -> Segment:
        self._open_bytes -= self._sizes.pop(record.id, 0)
        if record.status in ENDED:
            self._release(record)
            self._ended_at[record.id] = datetime.now(UTC)
            self._open.pop(record.id, None)
            self._ended[record.id] = segment = Segment(segment.number, segment.job.only_keeping(record), record)
            self._sizes[record.id] = _size(segment)
            self._ended_bytes += self._sizes[record.id]
            while len(self._ended) > _MOST_ENDED or (self._ended_bytes > _MOST_ENDED_BYTES and len(self._ended) > 1):
                self._forget(next(iter(self._ended)))
        else:
            if record.status == "paused" and self._on_pause:
                self._notices[Notice(record.id, segment.number, record.agent)] = 0
            self._open[record.id] = segment = replace(segment, record=record)
            self._sizes[record.id] = _size(segment)
            self._open_bytes += self._sizes[record.id]
        return segment


def _total(day: date, agent: str, runs: Sequence[RunSummary]) -> Total:
    costs = [cost for run in runs if (cost := run.usage.cost) is not None]
    failures = sum(run.status == "failed" for run in runs)
    return Total(day, agent, len(runs), failures, sum(costs, Decimal(0)), len(runs) - len(costs))


def _size(segment: Segment) -> int:
    """In bytes, near enough: nearly all of it is text."""
    holders = (segment.job, segment.job.before, segment.record)
    texts = {id(value): value for holder in holders for value in vars(holder).values() if isinstance(value, str)}
    data = [segment.job.metadata, None if isinstance(segment.record.output, str) else segment.record.output]
    return sum(map(sys.getsizeof, texts.values())) + len(to_json(data, fallback=str))
