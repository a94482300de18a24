"""Takes a run through its finished steps again without repeating them, and has each new step stored.

A step is found by its name, not by its place in a sequence, since concurrent tools and sub-agents have no fixed order.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from hashlib import sha256
from typing import Any, TypeAlias
from uuid import UUID, uuid5

from pydantic import BaseModel, JsonValue, TypeAdapter

from agentc_runtime._core.capability import ModelCall
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.effects import Effects
from agentc_runtime._core.errors import (
    AgentError,
    ModelError,
    ModelHTTPError,
    ModelRetry,
    ToolError,
    ToolFailed,
    _model_error_behind,
    _sendable,
)
from agentc_runtime._core.history import dump_messages
from agentc_runtime._core.messages import CompactionPart, ModelResponse, UserPromptPart
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import Waiting
from agentc_runtime._core.stored import read_stored
from agentc_runtime._core.tools import Tool

Store: TypeAlias = Callable[[str, Callable[[], Awaitable[str]]], Awaitable[str]]
"""Awaits the work, keeps its text under the name, and returns it."""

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

    def __init__(self, error: Exception) -> None:
        self.error = error


class Replay(Effects):
    def __init__(self, run_id: str, today: date, recorded: Mapping[str, str], step: Store) -> None:
        self._run_id = run_id
        self._today = today
        self._store = step
        self._left: dict[str, dict[int, dict[str, str]]] = {}
        """The stored steps that have not come up again, by run, by the number of the request, and by name."""
        self._aside = {name: text for name, text in recorded.items() if name.endswith(_ASIDE)}
        for name in recorded.keys() - self._aside.keys():
            run, number, _ = name.split(":", 2)
            self._left.setdefault(run, {}).setdefault(int(number), {})[name] = recorded[name]
        self._unanswered: dict[str, tuple[str, ModelError]] = {}
        """By run, the request that has just failed."""
        self._tries: dict[str, int] = {}
        """By idempotency key, how often a hook has run the call."""
        self._counts = Counter[str]()
        self._failed_models = Counter[str]()

    def begin(self, run: Run[Any, Any], caller: RunContext[Any] | None) -> None:
        if (state := run.state).step == 0:
            key = caller and caller.idempotency_key
            run_id = uuid5(UUID(key), str(self._tries.get(key))).hex if key else self._run_id
            state.conversation_id = run_id if state.conversation_id == state.run_id else state.conversation_id
            state.run_id, state.today = run_id, self._today

    def finish(self) -> None:
        """After a run that has ended or paused. Raises `AgentError` if it passed over something that was done."""
        if any(self._left.get(self._run_id, {}).values()):
            raise AgentError(_DIVERGED)

    async def request(
        self, run: Run[Any, Any], call: ModelCall, send: Callable[[], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        if _IS_INSIDE_A_TOOL.get():
            return await send()
        if run.state.open_calls:
            return await self._request_aside(run, call, send)
        kind = f"{run.state.run_id}:{run.state.step}:request"
        name = f"{kind}:{self._counts[kind]}"
        await self._go_on(run, name)
        if failed := _read(self._aside.get(name + _ASIDE)):
            message = failed.error or ""
            raise ModelError(message) if failed.status is None else ModelHTTPError(message, failed.status)

        async def work() -> _Step:
            return _Step(response=await send(), model=call.model.id, failed_models=self._failed_models[name])

        step = self._stored(run, name)
        self._counts[kind] += 1
        try:
            if step and step.model != call.model.id and self._failed_models[name] < step.failed_models:
                raise ModelError(f"{call.model.id} gave no reply before the run was interrupted.")
            step = self._taken(run, name, step) if step else await self._new(name, work)
        except ModelError as error:  # The next model's reply takes this name.
            self._unanswered[run.state.run_id] = name, error
            self._counts[kind] -= 1
            self._failed_models[name] += 1
            raise
        assert step.response
        return step.response

    async def _request_aside(
        self, run: Run[Any, Any], call: ModelCall, send: Callable[[], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        """The hooks of concurrent calls ask in no fixed order, so a reply is found by its question."""
        question = f"{call.model.id} {call.parameters.instructions} {dump_messages(call.messages)}"
        kind = f"{run.state.run_id}:{run.state.step}:{sha256(question.encode(errors='replace')).hexdigest()}"
        self._counts[kind] += 1
        name = f"{kind}:{self._counts[kind]}{_ASIDE}"

        async def work() -> _Step:
            return _Step(response=await send())

        step = _read(self._aside.pop(name, None)) or await self._new(name, work)
        assert step.response
        return step.response

    async def _go_on(self, run: Run[Any, Any], following: str) -> None:
        """A failed request is stored only once the run goes past it. Until then it may be tried again."""
        if (unanswered := self._unanswered.pop(run.state.run_id, None)) and unanswered[0] != following:
            name, error = unanswered
            status = error.status if isinstance(error, ModelHTTPError) else None
            await self._new(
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
            self._taken(run, name, step)
            run.revealing.setdefault(ctx.tool_call_id or "", []).extend(step.reveals)
            run.state.queued += [part for part in step.queued if part not in run.state.queued]
        elif tool.run.callee():
            try:
                return await execute()  # Its own requests and calls are the steps.
            except ModelRetry as retry:  # A time-out, which a replay would not meet again.
                step = await self._new(name, _giving(_Step(retry=retry.message)))
        else:
            step = await self._new(name, lambda: _executed(ctx, execute, raised))
        if step.error is not None:
            raise raised[0] if raised else ToolError(step.error)
        if step.retry is not None:
            raise ModelRetry(step.retry)
        if step.failure is not None:
            raise ToolFailed(step.failure)
        return step.result

    def _stored(self, run: Run[Any, Any], name: str, *, may_be_absent: bool = False) -> _Step | None:
        """Refuses to go on where the run has left the way that it took before."""
        left, now = self._left.get(run.state.run_id, {}), run.state.step
        text = left.get(now, {}).get(name)
        if left and (min(left) < now or (text is None and not may_be_absent and max(left) > now)):
            raise AgentError(_DIVERGED)
        return _read(text)

    def _taken(self, run: Run[Any, Any], name: str, step: _Step) -> _Step:
        left = self._left[run.state.run_id]
        del left[run.state.step][name]
        if not left[run.state.step]:
            del left[run.state.step]
        return step

    async def _new(self, name: str, work: Callable[[], Awaitable[_Step]]) -> _Step:
        async def as_text() -> str:
            try:
                return _adapter().dump_json(_Stored(_VERSION, await work())).decode()
            except Exception as error:
                raise _Interrupted(error) from None

        try:
            return _adapter().validate_json(await self._store(name, as_text)).step
        except _Interrupted as interrupted:
            error = interrupted.error
        raise error


async def _executed(
    ctx: RunContext[Any], execute: Callable[[], Awaitable[JsonValue | Waiting]], raised: list[ToolError]
) -> _Step:
    run, step = ctx._run, _Step()
    queued, token = len(run.state.queued), _IS_INSIDE_A_TOOL.set(True)
    try:
        result = await execute()
        assert not isinstance(result, Waiting)
        step.result = result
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


def _read(text: str | None) -> _Step | None:
    return None if text is None else read_stored(text, _adapter(), what="step", key="step", version=_VERSION).step


def _giving(step: _Step) -> Callable[[], Awaitable[_Step]]:
    async def work() -> _Step:
        return step

    return work


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(_Stored)
