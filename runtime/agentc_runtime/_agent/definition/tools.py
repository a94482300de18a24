"""Function tools: what the model is offered, and what happens when it calls one."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import field, replace
from functools import cached_property
from typing import Any, Generic, Protocol

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from agentc_runtime._agent.definition.attempts import ATTEMPT, Attempt, semaphore_for
from agentc_runtime._agent.definition.checks import Check, DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.drift import Unreadable, is_met, resembles
from agentc_runtime._agent.definition.feedback import retry_for, tool_error
from agentc_runtime._agent.definition.functions import UserFunction
from agentc_runtime._agent.state import Waiting
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._graph.cancel import is_cancelling
from agentc_runtime._messages.errors import (
    AgentError,
    ModelRetry,
    TimedOutMidway,
    ToolError,
    ToolFailed,
    UsageLimitExceeded,
)
from agentc_runtime._messages.history import storable
from agentc_runtime._messages.model import ToolDefinition
from agentc_runtime._values.codec import ANYTHING, Codec, InvalidValue


class Callee(Protocol):
    """An agent, as far as the decisions on its pauses concern it."""

    @property
    def name(self) -> str: ...

    @property
    def tools(self) -> "Mapping[str, Tool[Any]]": ...

    def reached(self, name: str) -> "Callee | None": ...


class ToolRunner(ABC, Generic[DepsT_contra]):
    """A tool's implementation."""

    default_timeout: float | None = None
    """For a spec that sets none."""
    sends_only_given = False
    """Whether defaults are left to a service, so that an argument which was left out has to stay out."""
    results_may_drift = False
    """Whether a result is kept even where it does not fit `returns`."""
    is_external = False
    """Whether the run pauses for the application to give the result, in place of a call."""
    opens_connections = False
    """Whether a call needs a socket or the like, so that only so many may be under way."""
    template: Callable[..., object] | None = None
    """The compiled function that builds its request, which may read earlier calls."""

    def load(self) -> None:
        """Imports whatever the implementation needs."""

    @abstractmethod
    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        """Does the work. `ModelRetry` and `ToolFailed` go to the model, and any other exception ends the run."""

    def callee(self) -> Callee | None:
        """The agent that does the work, if one does."""
        return None

    def rehearse(self, ctx: RunContext[DepsT_contra], args_json: str) -> None:
        """Before anything is resumed: raises `ValueError` if the paused run of its agent cannot go on."""

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        """What `call` returned, held to the tool's `returns`."""
        return ANYTHING.dump(returned) if returns is None else returns.dump(returns.validate(returned))


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[DepsT_contra]):
    """One tool of an agent. Where `retries` or `timeout` is None, the agent's applies."""

    name: str
    description: str | None
    args: Codec[Any]
    run: ToolRunner[DepsT_contra]
    returns: Codec[Any] | None = None
    retries: int | None = None
    timeout: float | None = None
    sequential: bool = False
    checks: Sequence[Check[DepsT_contra, Any]] = ()
    approval: bool | Callable[[RunContext[DepsT_contra], Any], bool] = False
    when: Callable[[RunContext[DepsT_contra]], bool] | None = None
    prepare: UserFunction | None = None
    strict: bool | None = None
    metadata: Mapping[str, object] = field(default_factory=dict)
    defer_loading: bool = False
    fingerprint: str = ""
    """Of a tool that can pause a run. It changes with what a call of the tool does."""

    @cached_property
    def definition(self) -> ToolDefinition:
        return ToolDefinition(
            name=self.name,
            description=self.description,
            parameters=self.args.schema,
            strict=self.strict,
            metadata=self.metadata,
            defer_loading=self.defer_loading,
        )

    async def offered(self, ctx: RunContext[DepsT_contra]) -> ToolDefinition | None:
        """Its definition for this step, if it is on offer."""
        try:
            if self.when and not is_met(self.when, ctx):
                return None
            prepared = await self.prepare(ctx, self._editable_definition()) if self.prepare else self.definition
            if prepared is not None and not (isinstance(prepared, ToolDefinition) and prepared.name == self.name):
                raise TypeError("'prepare' returns None, or a ToolDefinition of the same name")
        except Exception as error:
            raise tool_error(f"Tool '{self.name}' could not be prepared", error) from error
        return prepared

    def _editable_definition(self) -> ToolDefinition:
        """Equal parts of a schema can be one object, which JSON copies apart and `deepcopy` does not."""
        return replace(deepcopy(self.definition), parameters=json.loads(json.dumps(self.definition.parameters)))

    def given_result(self, value: object) -> JsonValue:
        """One from elsewhere. It is read as JSON, so that a date may come from Python or as text from a form."""
        returns, text = self.returns or ANYTHING, to_json(value, by_alias=True).decode()
        try:
            return storable(returns.dump(returns.parse(text)))
        except (InvalidValue, RecursionError):
            data = ANYTHING.dump(ANYTHING.parse(text))
            if self.run.results_may_drift and resembles(returns.type, data):
                return storable(data)
            raise

    def load(self) -> None:
        try:
            self.run.load()
            if self.prepare:
                self.prepare.load()
            for check in self.checks:
                check.load()
        except Exception as error:
            raise tool_error(f"Tool '{self.name}' could not be loaded", error) from error

    def parse(self, args_json: str) -> BaseModel:
        try:
            args: BaseModel = self.args.parse_leniently(args_json)
        except InvalidValue as error:
            raise retry_for(error, "The arguments are not valid") from None
        return args

    def settled(self, args: BaseModel) -> str:
        """The arguments as a person is shown them, and as the tool gets them after a pause."""
        return self.args.dump_json(args, only_given=self.run.sends_only_given)

    def needs_approval(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> bool:
        try:
            return self.approval if isinstance(self.approval, bool) else self.approval(ctx, args)
        except Unreadable:
            return True
        except Exception as error:
            raise tool_error(f"The approval rule of tool '{self.name}' failed", error) from error

    async def execute(
        self, ctx: RunContext[DepsT_contra], args: BaseModel, default_timeout: float | None
    ) -> JsonValue | Waiting:
        """The result, as the model will get it, unless a sub-agent has paused."""
        token = ATTEMPT.set(attempt := Attempt(returns=self.returns))
        try:
            if self.run.opens_connections:
                async with semaphore_for(ctx, is_agent=self.run.callee() is not None):  # Its time starts after this.
                    returned = await self._call(ctx, args, default_timeout)
            else:
                returned = await self._call(ctx, args, default_timeout)
            if isinstance(returned, Waiting):
                return returned
            secrets = ctx._run.secrets  # Only now, since signing in adds to them.
            result = secrets.hidden_in(self._dump(returned))
            if attempt.note:
                ctx._run.notes[ctx.tool_call_id or ""] = result, secrets.hidden(attempt.note)
            return result
        except (ModelRetry, ToolFailed, AgentError) as error:
            ctx._run.secrets.clean(error)  # Before a tracer records it.
            raise
        finally:
            ATTEMPT.reset(token)

    async def _call(self, ctx: RunContext[DepsT_contra], args: BaseModel, default_timeout: float | None) -> object:
        seconds = self.timeout or default_timeout or self.run.default_timeout
        timeout = asyncio.timeout(seconds) if seconds else None
        try:
            if timeout is None:
                return await self.run.call(ctx, args)
            async with timeout:
                return await self.run.call(ctx, args)
        except (ModelRetry, ToolFailed):
            raise
        except (Exception, asyncio.CancelledError) as error:
            if isinstance(error, UsageLimitExceeded) and self.run.callee():
                raise
            if is_cancelling() and isinstance(error, asyncio.CancelledError):
                raise
            if timeout and timeout.expired():
                kind = TimedOutMidway if ATTEMPT.get().may_have_acted else ModelRetry
                raise kind(f"The tool timed out after {seconds:g} seconds.") from None
            raise tool_error(f"Tool '{self.name}' failed", error) from error

    def _dump(self, result: object) -> JsonValue:
        try:
            return storable(self.run.result(result, self.returns))
        except ToolFailed:
            raise
        except InvalidValue as error:
            raise ToolError(f"Tool '{self.name}' returned an invalid result: {error}") from error
        except Exception as error:
            raise tool_error(f"The result of tool '{self.name}' could not be read", error) from error
