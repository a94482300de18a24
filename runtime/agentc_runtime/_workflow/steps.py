"""What the compiled function of a workflow calls."""

import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from types import TracebackType
from typing import Generic, Self, TypeVar

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from agentc_runtime._agent.definition.context import DepsT_co, RunContext
from agentc_runtime._agent.definition.drift import read_result
from agentc_runtime._agent.loop.tool_execution import forbids_another_try
from agentc_runtime._graph.journal import path_of
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._messages.errors import InputRefused, StepFailed
from agentc_runtime._messages.events import StepEndEvent, StepKind, StepOutcome, StepStartEvent
from agentc_runtime._values.codec import Codec
from agentc_runtime._workflow.agent_step import Subgraph, rehearse_agent, run_agent
from agentc_runtime._workflow.branches import run_branches
from agentc_runtime._workflow.config import Ask, Question, agent_key
from agentc_runtime._workflow.nodes import StepNode
from agentc_runtime._workflow.progress import Mismatch, Progress
from agentc_runtime._workflow.scope import Scope
from agentc_runtime._workflow.tool_step import Refused, call_tool

T = TypeVar("T")
R = TypeVar("R")


class Flow(Generic[DepsT_co]):
    """The steps of a workflow, or those of one round or item of a loop. That is `loop` in a template."""

    __slots__ = ("_path", "_progress", "index")

    def __init__(self, progress: Progress, path: str = "", index: int = 0) -> None:
        self._progress = progress
        self._path = path
        self.index = index

    @property
    def ctx(self) -> RunContext[DepsT_co]:
        return RunContext(self._progress.run)

    def step(
        self, name: str, kind: StepKind, *, timeout: float | None = None, handled: bool = False
    ) -> "Step[DepsT_co]":
        """`name` is the step's id, or else made up. It holds no dot, and no other step that can run beside it has it.

        `handled` is for a step with `on_error`. An agent or a tool takes its `timeout` itself, for each try.
        """
        step: Step[DepsT_co] = Step(self._progress, path_of(self._path, name), name, timeout, handled)
        step._kind = kind
        return step

    def show(self, name: str, value: object) -> None:
        """Hands a step's value to the test that is running the workflow, if one is."""
        if self._progress.shown is not None:
            self._progress.shown[path_of(self._path, name)] = value

    def naming(self, name: str) -> Scope:
        """For what is worked out before or after a step, so that an error there names the step too."""
        return Scope(self._progress, path_of(self._path, name), name, None, handled=False)


class Step(Scope, Generic[DepsT_co]):
    __slots__ = ("_kind", "_span")
    _kind: StepKind
    _span: ExitStack | None

    async def __aenter__(self) -> Self:
        progress, self._span = self._progress, None
        run = progress.run
        if (progress.reader or run.events or run.observer) and self._path not in progress.passed:
            await self._announce_start()
        if self._handled or self._seconds is not None:
            await super().__aenter__()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is not None or self._timer or self._earlier:
                await super().__aexit__(kind, error, traceback)
        except BaseException as failure:
            self._end(failure)
            raise
        self._end(error)

    async def agent(
        self,
        agent: Subgraph[T],
        prompt: object = None,
        *,
        deps: Mapping[str, object] | None = None,
        thread: str | None = None,
        retries: int = 0,
        timeout: float | None = None,  # noqa: ASYNC109
    ) -> T:
        """`prompt` is text, the agent's input, or None to go on with the thread. `deps` are by their spec's names."""
        work = partial(
            run_agent, self._progress, agent=agent, prompt=prompt, deps=deps or {}, thread=thread, seconds=timeout
        )
        try:
            output = await self._tried(agent_key(agent.name), work, retries)
        except Suspended as pause:
            for path in pause.waiting if self._progress.is_rehearsal else ():
                rehearse_agent(self._progress, path, agent, deps or {})
            raise
        return self._read(lambda: agent.parse_output(to_json(output).decode()))

    async def tool(
        self,
        name: str,
        args: BaseModel,
        returns: Codec[T],
        *,
        retries: int = 0,
        timeout: float | None = None,  # noqa: ASYNC109
    ) -> T:
        """`args` come from the `fit` of the tool's own codec, which has checked them."""
        tool = self._progress.config.tools[name]
        if timeout is not None:  # The tool's own time-out knows whether the call may have taken effect.
            tool = replace(tool, timeout=min(timeout, tool.timeout or timeout))
        work = partial(call_tool, self._progress, name, tool, args)
        result = await self._tried(name, work, retries)
        if tool.run.results_may_drift:
            return read_result(returns, result)
        return self._read(lambda: returns.parse(to_json(result).decode()))

    async def ask(self, ask: Ask[T], question: str) -> T:
        work = partial(call_tool, self._progress, ask.key, ask.tool, Question(question=question))
        answer = await self._once(self._path, ask.key, work)
        return self._read(lambda: ask.returns.parse(to_json(answer).decode()))

    async def for_each(
        self,
        items: Sequence[T],
        body: Callable[[Flow[DepsT_co], T], Awaitable[R]],
        *,
        concurrency: int = 1,
        skip: bool = False,
        timeout: float | None = None,  # noqa: ASYNC109
    ) -> list[R]:
        """With `skip` the items that fail are left out, as are those that are not done within `timeout`."""
        progress, deadline = self._progress, None if timeout is None else time.monotonic() + timeout

        def each(index: int) -> Awaitable[R]:
            return body(Flow(progress, path_of(self._path, index + 1), index + 1), items[index])

        async def unless_it_fails(index: int) -> list[R]:
            seconds = None if deadline is None else deadline - time.monotonic()
            with suppress(StepFailed):
                async with Scope(progress, path_of(self._path, index + 1), self._name, seconds, handled=True):
                    if seconds is not None and seconds <= 0 and not progress.only_replays:
                        raise StepFailed("It ran out of time.", self._name)
                    return [await each(index)]
            return []

        if not skip:
            return await run_branches(progress, each, range(len(items)), concurrency)
        kept = await run_branches(progress, unless_it_fails, range(len(items)), concurrency)
        return [value for one in kept for value in one]

    async def parallel(self, *branches: Callable[[], Awaitable[None]]) -> None:
        await run_branches(self._progress, lambda branch: branch(), branches, len(branches))

    def rounds(self, most: int) -> Iterator[Flow[DepsT_co]]:
        for index in range(1, most + 1):
            shown = self._progress.shown or {}
            for path in [path for path in shown if path.startswith(f"{self._path}.")]:  # Only the last round counts.
                del shown[path]
            yield Flow(self._progress, path_of(self._path, index), index)

    def failure(self, message: str) -> StepFailed:
        """What a `fail` step raises."""
        return StepFailed(self._progress.run.secrets.hidden(message), self._name)

    def _tried(self, does: str, work: Callable[[str], Awaitable[JsonValue]], retries: int) -> Awaitable[JsonValue]:
        return self._retried(does, work, retries) if retries else self._once(self._path, does, work)

    async def _retried(self, does: str, work: Callable[[str], Awaitable[JsonValue]], retries: int) -> JsonValue:
        """Each try has a path of its own. The last one's failure is the step's, and is kept only if it is handled."""
        path = self._path
        for number in range(1, retries + 1):
            scope = Scope(self._progress, path_of(self._path, f"try{number}"), self._name, None, handled=True)
            try:
                async with scope:
                    try:
                        return await self._once(path, does, work)
                    except Exception as error:
                        scope._handled = _is_worth_another_try(error) or scope._earlier is not None
                        raise
            except StepFailed:
                if not scope._handled:
                    raise
            path = path_of(self._path, f"try{number + 1}")
        return await self._once(path, does, work)

    def _once(self, path: str, does: str, work: Callable[[str], Awaitable[JsonValue]]) -> Awaitable[JsonValue]:
        progress = self._progress
        if progress.has_nothing_to_keep:
            return work(path)
        if progress.is_rehearsal and progress.journal.peek(path) is None:
            raise Suspended({path: does})
        perform: Callable[[], Awaitable[JsonValue]] = partial(work, path)
        if effects := progress.run.effects:
            perform = partial(effects.step, RunContext(progress.run, tool_call_id=path), self._name, perform)
        return progress.value(path, does, perform)

    def _read(self, parse: Callable[[], T]) -> T:
        try:
            return parse()
        except ValueError:
            if self._progress.is_rehearsal:
                raise Mismatch(self._path) from None
            raise

    async def _announce_start(self) -> None:
        progress, run = self._progress, self._progress.run
        if progress.only_replays:
            return
        if progress.reader:
            progress.reader.put(StepNode(path=self._path, name=self._name, kind=self._kind))
            await progress.reader.flush()
        if run.events:
            run.events.put(StepStartEvent(path=self._path, name=self._name, step_kind=self._kind))
            await run.events.flush()
        self._span = ExitStack()
        if run.observer:
            self._span.enter_context(run.observer.step(self._name, self._kind, self._path))

    def _end(self, error: BaseException | None) -> None:
        progress = self._progress
        if progress.is_rehearsal and not isinstance(error, Suspended):
            progress.passed.add(self._path)
        if self._span is None:
            return
        self._span.__exit__(type(error) if error else None, error, None)
        if events := progress.run.events:
            message = progress.run.secrets.hidden(getattr(error, "message", None) or str(error or "")) or None
            events.put(StepEndEvent(path=self._path, name=self._name, outcome=_outcome(error), message=message))


def _outcome(error: BaseException | None) -> StepOutcome:
    if error is None:
        return "success"
    return "failed" if isinstance(error, Exception) else "paused" if isinstance(error, Suspended) else "cancelled"


def _is_worth_another_try(error: Exception) -> bool:
    """Not a call that may have taken effect, and not what a rule or a person has refused."""
    return not isinstance(error, Refused | InputRefused) and not forbids_another_try(error)
