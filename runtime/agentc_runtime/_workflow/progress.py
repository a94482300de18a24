"""What one run of a workflow remembers of its steps, over a pause and over a crash."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, cast

from pydantic import JsonValue, TypeAdapter

from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.state import FinishedStep, WorkflowState
from agentc_runtime._graph.events import Channel
from agentc_runtime._graph.journal import Journal
from agentc_runtime._messages.errors import AgentError, StepFailed
from agentc_runtime._values.stored import read_stored
from agentc_runtime._workflow.config import WorkflowConfig

_VERSION = 1


class Mismatch(BaseException):
    """A stored step is not the one that the workflow has in its place. No `on_error` may take this for a failure."""

    def __init__(self, path: str, refusal: str = "") -> None:
        self.path = path
        self.refusal = refusal
        """What the agent of that step has against going on, if the cause lies there."""


@dataclass
class _Stored:
    version: int
    failure: FinishedStep


class Progress:
    def __init__(self, run: Run[Any, Any], *, is_rehearsal: bool = False) -> None:
        self.run = run
        self.config = cast("WorkflowConfig[Any, Any]", run.config)
        self.state = run.state.workflow = run.state.workflow or WorkflowState()
        self.is_rehearsal = is_rehearsal
        """Whether it only goes through the finished steps, to see that they still fit. That needs no event loop."""
        self.has_nothing_to_keep = not (self.config.can_pause or self.state.finished or run.effects or is_rehearsal)
        """Whether a step can simply be run, since it neither has been finished nor has to be remembered."""
        self.passed: set[str] = set()
        """The paths of the steps that had ended before the pause, which are not announced again."""
        self.reader: Channel[Any] | None = None
        """Set if the caller takes the steps one at a time."""
        # A workflow that cannot pause keeps no values, and so needs no more memory than its own variables.
        self.journal = Journal(
            self.state.finished, partial(_keep, self.state.finished if self.config.can_pause else None)
        )
        self.shown = run.effects.step_values(run) if run.effects and not is_rehearsal else None
        self._stored = run.effects.journal if run.effects and not is_rehearsal else None

    @cached_property
    def turn(self) -> asyncio.Lock:
        """For the calls that may not overlap."""
        return asyncio.Lock()

    @property
    def only_replays(self) -> bool:
        """Whether nothing new can happen here, so that branches need not run at once and time does not count."""
        return self.is_rehearsal or self.journal.is_frozen or bool(self._stored and self._stored.is_frozen)

    async def value(self, path: str, does: str, work: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        """Of an agent, a tool or a question, which `does` names."""

        async def finished() -> FinishedStep:
            return FinishedStep(does, await work())

        step = await self.journal.step(path, finished)
        if step.does != does:
            raise Mismatch(path)
        return step.value

    async def earlier_failure(self, path: str, cleanup: ExitStack) -> StepFailed | None:
        """Time-outs and errors may not come again, so a failure that the run went on from is kept.

        Until `cleanup` is closed, only what was finished is replayed. That brings back the step's usage and threads.
        """
        if failure := self.journal.peek(f"{path} failed"):
            cleanup.enter_context(self.journal.frozen())
        elif self._stored and (text := self._stored.peek(self._name(path))):
            failure = read_stored(text, _adapter(), what="step", key="failure", version=_VERSION).failure
            cleanup.enter_context(self._stored.frozen())
        else:
            return None
        assert isinstance(failure.value, str)
        return StepFailed(failure.value, failure.does, denied=failure.denied)

    async def keep_failure(self, path: str, error: StepFailed) -> None:
        failure = FinishedStep(error.step, error.message, denied=error.denied)

        async def as_text() -> str:
            return _adapter().dump_json(_Stored(_VERSION, failure)).decode()

        async def finished() -> FinishedStep:
            if self._stored and self.run.effects:
                if not self._stored.peek(self._name(path)):
                    self.run.effects.cut_short(self.run)
                await self._stored.step(self._name(path), as_text)
            return failure

        if not self.is_rehearsal or self.journal.peek(f"{path} failed"):
            await self.journal.step(f"{path} failed", finished)

    def is_final(self, error: BaseException | None) -> bool:
        """A limit of this run or of its callers has been reached, or its stored steps cannot be relied on."""
        ids = {"*", *(run.state.run_id for run in self.run.lineage)}
        while isinstance(error, AgentError) and error._ends not in ids:
            error = error.__cause__
        return isinstance(error, AgentError)

    def _name(self, path: str) -> str:
        return f"{self.run.state.run_id}:{path}:failed:aside"


async def _keep(
    finished: dict[str, FinishedStep] | None, path: str, work: Callable[[], Awaitable[FinishedStep]]
) -> FinishedStep:
    step = await work()
    if finished is not None:
        finished[path] = step
    return step


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)
