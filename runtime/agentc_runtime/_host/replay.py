"""Keeps a run's requests and tool calls in a journal, so that after a crash none of them is repeated."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from hashlib import sha256
from typing import Any
from uuid import UUID, uuid5

from pydantic import BaseModel, JsonValue, TypeAdapter

from agentc_runtime._agent.definition.context import RunContext, RunView
from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.run import run_of
from agentc_runtime._agent.state import Waiting
from agentc_runtime._graph.journal import Journal, Store
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._messages.errors import (
    AgentError,
    ModelError,
    ModelHTTPError,
    ModelRetry,
    TimedOutMidway,
    ToolError,
    ToolFailed,
    Unconfirmed,
    _model_error_behind,
    _sendable,
)
from agentc_runtime._messages.history import dump_messages
from agentc_runtime._messages.model import ModelCall
from agentc_runtime._messages.parts import DO_NOT_REPEAT, CompactionPart, ModelResponse, UserPromptPart
from agentc_runtime._values.stored import read_stored

_VERSION = 1
_ASIDE = ":aside"
"""Ends the name of a step that a replay may pass over."""
_IS_INSIDE_A_TOOL = ContextVar("is_inside_a_tool", default=False)
_DIVERGED = (
    "The run was interrupted, and its agent has changed so that the finished steps no longer fit. "
    "Nothing was repeated. Start a new run."
)


@dataclass(kw_only=True)
class _Step:
    """A model's response, or what became of a tool call."""

    response: ModelResponse | None = None
    model: str | None = None
    failed_models: int = 0
    result: JsonValue = None
    note: str = ""
    retry: str | None = None
    failure: str | None = None
    error: str | None = None
    """Of a broken tool, or of a request that got no reply. A hook may have let the run go on."""
    status: int | None = None
    reveals: list[str] = field(default_factory=list)
    queued: list[UserPromptPart | CompactionPart] = field(default_factory=list)


@dataclass
class _Stored:
    version: int
    step: _Step


class _Interrupted(BaseException):
    """Carries an error past a store that would keep it. A step that reaches no model is not finished."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class Replay(Effects):
    journal: Journal[str]

    def __init__(self, run_id: str, today: date, recorded: Mapping[str, str], step: Store[str]) -> None:
        self._run_id = run_id
        self._today = today
        self._recorded, self._store = recorded, step
        self.journal = Journal(recorded, step)
        self.has_earlier_steps = bool(recorded)
        self._left = defaultdict[str, Counter[int]](Counter)
        """How many stored steps have not come up again, by run and by the number of the request."""
        for name in recorded:
            self._count(name, 1)
        self._unanswered: dict[str, tuple[str, ModelError]] = {}
        """By run, the request that has just failed."""
        self._tries: dict[str, int] = {}
        """By idempotency key, how often a hook has run the call."""
        self._cut_short: set[str] = set()
        self._counts = Counter[str]()
        self._failed_models = Counter[str]()

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        if (state := run.state).step == 0:
            key = caller and caller.idempotency_key
            run_id = uuid5(UUID(key), str(self._tries.get(key))).hex if key else self._run_id
            state.conversation_id = run_id if state.conversation_id == state.run_id else state.conversation_id
            state.run_id, state.today = run_id, self._today

    def finish(self) -> None:
        """Raises `AgentError` if the run passed over something that was done."""
        if self._left.get(self._run_id) and self._run_id not in self._cut_short:
            raise _diverged()

    async def rehearse(self, run_with: Callable[[Effects], Awaitable[object]]) -> None:
        """Steps are found by their paths, so one that has been moved or renamed would otherwise run again."""
        if not self._recorded:
            return
        rehearsal = _Rehearsal(self._run_id, self._today, self._recorded, self._store)
        try:
            with rehearsal.journal.frozen(), suppress(Suspended):
                await run_with(rehearsal)
        except Exception:  # The run itself will get no further.
            return
        if rehearsal.has_passed_over_steps:
            raise _diverged()

    def cut_short(self, run: RunView[Any]) -> None:
        self._cut_short.add(run.state.run_id)

    async def request(
        self, run: RunView[Any], call: ModelCall, send: Callable[[], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        if _IS_INSIDE_A_TOOL.get():
            return await send()
        if run.state.open_calls:
            return await self._request_aside(run, call, send)
        kind = f"{run.state.run_id}:{run.state.step}:request"
        name = f"{kind}:{self._counts[kind]}"
        await self._go_on(run, name)
        if failed := _read(self.journal.peek(name + _ASIDE)):
            message = failed.error or ""
            raise ModelError(message) if failed.status is None else ModelHTTPError(message, failed.status)

        async def work() -> _Step:
            return _Step(response=await send(), model=call.model.id, failed_models=self._failed_models[name])

        step = self._stored(run, name)
        self._counts[kind] += 1
        try:
            if step and step.model != call.model.id and self._failed_models[name] < step.failed_models:
                raise ModelError(f"{call.model.id} gave no reply before the run was interrupted.")
            step = await self._step(name, work)
        except ModelError as error:  # The next model's reply takes this name.
            self._unanswered[run.state.run_id] = name, error
            self._counts[kind] -= 1
            self._failed_models[name] += 1
            raise
        assert step.response
        return step.response

    async def _request_aside(
        self, run: RunView[Any], call: ModelCall, send: Callable[[], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """The hooks of concurrent calls ask in no fixed order, so a reply is found by its question."""
        question = f"{call.model.id} {call.parameters.instructions} {dump_messages(call.messages)}"
        kind = f"{run.state.run_id}:{run.state.step}:{sha256(question.encode(errors='replace')).hexdigest()}"
        self._counts[kind] += 1
        name = f"{kind}:{self._counts[kind]}{_ASIDE}"

        async def work() -> _Step:
            return _Step(response=await send())

        step = await self._step(name, work)
        assert step.response
        return step.response

    async def _go_on(self, run: RunView[Any], following: str) -> None:
        """A failed request is stored only once the run goes past it. Until then it may be tried again."""
        if (unanswered := self._unanswered.pop(run.state.run_id, None)) and unanswered[0] != following:
            name, error = unanswered
            status = error.status if isinstance(error, ModelHTTPError) else None
            await self._step(
                name + _ASIDE, _giving(_Step(error=_sendable(run.secrets.hidden(str(error))), status=status))
            )

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        run = ctx._run
        kind = f"{ctx.run_id}:{ctx.step}:{tool.name}:{ctx.idempotency_key}"
        self._counts[kind] += 1  # A hook may run a call more than once.
        name = f"{kind}:{self._counts[kind]}"
        self._tries[ctx.idempotency_key] = self._counts[kind]
        await self._go_on(run, name)
        raised: list[ToolError] = []
        if step := self._stored(run, name, may_be_absent=tool.run.callee() is not None):
            await self._step(name, _giving(step))
            run.revealing.setdefault(ctx.tool_call_id or "", []).extend(step.reveals)
            run.state.queued += [part for part in step.queued if part not in run.state.queued]
        elif tool.run.callee():
            try:
                return await execute()  # Its own requests and calls are the steps.
            except ModelRetry as retry:  # A time-out, which a replay would not meet again.
                step = await self._step(name, _giving(_Step(retry=retry.message)))
        else:
            step = await self._step(name, lambda: _executed(ctx, execute, raised))
        if step.error is not None:
            raise raised[0] if raised else ToolError(step.error)
        if step.retry is not None:
            raise (TimedOutMidway if step.retry.endswith(DO_NOT_REPEAT) else ModelRetry)(step.retry)
        if step.failure is not None:
            raise (Unconfirmed if step.failure.endswith(DO_NOT_REPEAT) else ToolFailed)(step.failure)
        if step.note:
            run.notes[ctx.tool_call_id or ""] = step.result, step.note
        return step.result

    def _stored(self, run: RunView[Any], name: str, *, may_be_absent: bool = False) -> _Step | None:
        """Refuses to go on where the run has left the way that it took before."""
        left, now, text = self._left.get(run.state.run_id), run.state.step, self.journal.peek(name)
        if left and (min(left) < now or (text is None and not may_be_absent and max(left) > now)):
            raise _diverged()
        return _read(text)

    def _count(self, name: str, change: int) -> None:
        if not name.endswith(_ASIDE):
            run, number, _ = name.split(":", 2)
            left = self._left[run]
            left[int(number)] += change
            if not left[int(number)]:
                del left[int(number)]

    async def _step(self, name: str, work: Callable[[], Awaitable[_Step]]) -> _Step:
        if _read(self.journal.peek(name)):
            self._count(name, -1)

        async def as_text() -> str:
            try:
                return _adapter().dump_json(_Stored(_VERSION, await work())).decode()
            except (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
                raise
            except BaseException as error:
                raise _Interrupted(error) from None

        try:
            return _adapter().validate_json(await self.journal.step(name, as_text)).step
        except _Interrupted as interrupted:
            error = interrupted.error
        raise error


class _Rehearsal(Replay):
    """Goes through the stored steps of a workflow and runs none. Agents answer for their own."""

    @cached_property
    def _runs(self) -> dict[str, RunView[Any]]:
        return {}

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        super().begin(run, caller)
        self._runs[run.state.run_id] = run

    @property
    def has_passed_over_steps(self) -> bool:
        runs = [run_of(RunContext(run)) for run in self._runs.values()]
        # A sub-agent that timed out, or was cancelled, is not started again.
        has_sub_agents = any(tool.run.callee() for run in runs for tool in run.config.own_tools)
        return any(
            self._runs[run_id].state.workflow if run_id in self._runs else not has_sub_agents
            for run_id, left in self._left.items()
            if left
        )


async def _executed(
    ctx: RunContext[Any], execute: Callable[[], Awaitable[JsonValue | Waiting]], raised: list[ToolError]
) -> _Step:
    run, step = ctx._run, _Step()
    queued, token = len(run.state.queued), _IS_INSIDE_A_TOOL.set(True)
    try:
        result = await execute()
        assert not isinstance(result, Waiting)
        step.result = result
        _, step.note = run.notes.pop(ctx.tool_call_id or "", (None, ""))
    except ModelRetry as retry:
        step.retry = retry.message
    except ToolFailed as failure:
        step.failure = failure.message
    except ToolError as error:
        if _model_error_behind(error):
            raise
        step.error = _sendable(error)
        raised.append(error)  # With its cause, which cannot be stored.
    finally:
        _IS_INSIDE_A_TOOL.reset(token)
    step.reveals, step.queued = run.revealing.get(ctx.tool_call_id or "", []), run.state.queued[queued:]
    return step


def stand_in_for(name: str) -> str | None:
    """A short step for a tool call whose result cannot be stored, so that it is not repeated. None for a request."""
    if name.endswith(_ASIDE) or name.split(":")[2:-1] == ["request"]:
        return None
    step = _Step(error=f"Tool '{name.split(':')[2]}' was called, but the disk had no room for its result.")
    return _adapter().dump_json(_Stored(_VERSION, step)).decode()


def _diverged() -> AgentError:
    error = AgentError(_DIVERGED)
    error._ends = "*"
    return error


def _read(text: str | None) -> _Step | None:
    return None if text is None else read_stored(text, _adapter(), what="step", key="step", version=_VERSION).step


def _giving(step: _Step) -> Callable[[], Awaitable[_Step]]:
    async def work() -> _Step:
        return step

    return work


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)
