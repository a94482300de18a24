"""What every step has, whatever its kind: a path, a start and an end, a time limit, and a way to fail."""

import asyncio
from contextlib import ExitStack
from types import TracebackType
from typing import Self

from agentc_runtime._graph.pause import Suspended
from agentc_runtime._messages.errors import AgentError, ModelRetry, StepFailed, ToolFailed, _sendable
from agentc_runtime._workflow.progress import Progress
from agentc_runtime._workflow.tool_step import Denied


class Scope:
    """A step, one try of it, or one item of a loop. An error leaves the block as `StepFailed`.

    `handled` says that the run goes on after a failure. `name` is what messages call the step.
    """

    __slots__ = ("_earlier", "_handled", "_name", "_path", "_progress", "_replaying", "_seconds", "_timer")

    def __init__(self, progress: Progress, path: str, name: str, seconds: float | None, handled: bool) -> None:
        self._progress = progress
        self._path = path
        self._name = name
        self._seconds = seconds
        self._handled = handled
        self._timer: asyncio.Timeout | None = None
        self._earlier: StepFailed | None = None

    async def __aenter__(self) -> Self:
        if self._handled:
            self._replaying = ExitStack()
            self._earlier = await self._progress.earlier_failure(self._path, self._replaying)
        if self._seconds is not None and not self._progress.only_replays:
            self._timer = await asyncio.timeout(self._seconds).__aenter__()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if self._timer:
            try:
                await self._timer.__aexit__(kind, error, traceback)
            except TimeoutError:
                late = f"It timed out after {self._seconds:.3g} seconds. What it had started may have taken effect."
                error = StepFailed(late, self._name)
        if self._earlier:
            self._replaying.close()
            if error is None or isinstance(error, Exception | Suspended):
                error = self._earlier
        if isinstance(error, Exception) and not self._progress.is_final(error):
            failure = error if isinstance(error, StepFailed) else self._failure(error)
            if self._handled:
                await self._progress.keep_failure(self._path, failure)
            try:
                raise failure
            finally:  # The traceback leads back to this frame, and the cycle would keep the run in memory.
                error = self._earlier = self._timer = None
                del failure

    def _failure(self, error: Exception) -> StepFailed:
        is_worded = isinstance(error, AgentError | ModelRetry | ToolFailed | ValueError)
        message = _sendable(error if is_worded else f"{type(error).__name__}: {error}")
        failure = StepFailed(self._progress.run.secrets.hidden(message), self._name, denied=isinstance(error, Denied))
        failure.__cause__ = error
        return failure
