"""Function tools: what the model is offered, and what happens when it calls one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from agentc_runtime._core.checks import Check, DepsT_contra
from agentc_runtime._core.codec import ANYTHING, Codec, InvalidValue
from agentc_runtime._core.concurrency import is_cancelling
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import AgentError, ModelRetry, ToolError, ToolFailed, UsageLimitExceeded
from agentc_runtime._core.feedback import broken, retry_for
from agentc_runtime._core.functions import Loader, UserFunction
from agentc_runtime._core.history import storable
from agentc_runtime._core.model import ToolDefinition
from agentc_runtime._core.state import Waiting

if TYPE_CHECKING:
    from agentc_runtime._core.config import AgentConfig


class ToolRunner(ABC, Generic[DepsT_contra]):
    """A tool's implementation."""

    default_timeout: float | None = None
    """For a spec that sets none."""
    sends_only_given = False
    """Whether defaults are left to a service, so that an argument which was left out has to stay out."""

    def load(self) -> None:
        """Imports whatever the implementation needs."""

    @abstractmethod
    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        """Does the work. `ModelRetry` and `ToolFailed` go to the model, and any other exception ends the run."""

    def callee(self) -> "AgentConfig[Any, Any] | None":
        """The agent that does the work, if one does."""
        return None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        """What `call` returned, held to the tool's `returns`."""
        return ANYTHING.dump(returned) if returns is None else returns.dump(returns.validate(returned))


class PythonFunction(ToolRunner[object]):
    """The user's function. `renamed` maps a field of the arguments to the keyword that it is passed as."""

    def __init__(self, load: Loader, context: bool = False, renamed: Mapping[str, str] | None = None) -> None:
        self._function = UserFunction(load)
        self._context = context
        self._renamed = renamed or {}

    def load(self) -> None:
        self._function.load()

    async def call(self, ctx: RunContext[object], args: BaseModel) -> object:
        keywords = {self._renamed.get(name, name): getattr(args, name) for name in type(args).__pydantic_fields__}
        return await (self._function(ctx, **keywords) if self._context else self._function(**keywords))


class External(ToolRunner[object]):
    """The application gives the result when it resumes the run."""

    async def call(self, ctx: RunContext[object], args: BaseModel) -> object:
        raise TypeError("an external tool has nothing to run")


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
            if self.when and not self.when(ctx):
                return None
            # A copy, because the function may edit the schema in place.
            prepared = await self.prepare(ctx, deepcopy(self.definition)) if self.prepare else self.definition
            if prepared is not None and not (isinstance(prepared, ToolDefinition) and prepared.name == self.name):
                raise TypeError("'prepare' returns None, or a ToolDefinition of the same name")
        except Exception as error:
            raise broken(f"Tool '{self.name}' could not be prepared", error) from error
        return prepared

    def given_result(self, value: object) -> JsonValue:
        """One from elsewhere. It is read as JSON, so that a date may come from Python or as text from a form."""
        returns = self.returns or ANYTHING
        return storable(returns.dump(returns.parse(to_json(value, by_alias=True).decode())))

    def load(self) -> None:
        try:
            self.run.load()
            if self.prepare:
                self.prepare.load()
            for check in self.checks:
                check.load()
        except Exception as error:
            raise broken(f"Tool '{self.name}' could not be loaded", error) from error

    def parse(self, args_json: str) -> BaseModel:
        try:
            args: BaseModel = self.args.parse_leniently(args_json)
        except InvalidValue as error:
            raise retry_for(error, "The arguments are not valid") from None
        return args

    def settled(self, args: BaseModel) -> str:
        """The arguments as a person is shown them, and as the tool gets them after a pause."""
        return self.args.dump_json(args, only_given=self.run.sends_only_given)

    async def check(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> None:
        try:
            for check in self.checks:
                await check.run(ctx, args)
        except (ModelRetry, ToolFailed):
            raise
        except Exception as error:
            raise broken(f"A check of tool '{self.name}' failed", error) from error

    def needs_approval(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> bool:
        try:
            return self.approval if isinstance(self.approval, bool) else self.approval(ctx, args)
        except Exception as error:
            raise broken(f"The approval rule of tool '{self.name}' failed", error) from error

    async def execute(
        self, ctx: RunContext[DepsT_contra], args: BaseModel, default_timeout: float | None
    ) -> JsonValue | Waiting:
        """The result, as the model will get it, unless a sub-agent has paused."""
        secrets = ctx._run.secrets
        try:
            returned = await self._call(ctx, args, default_timeout)
            return returned if isinstance(returned, Waiting) else secrets.hidden_in(self._dump(returned))
        except (ModelRetry, ToolFailed, AgentError) as error:
            secrets.clean(error)  # Before a tracer records it.
            raise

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
                raise ModelRetry(f"The tool timed out after {seconds:g} seconds.") from None
            raise broken(f"Tool '{self.name}' failed", error) from error

    def _dump(self, result: object) -> JsonValue:
        try:
            return storable(self.run.result(result, self.returns))
        except ToolFailed:
            raise
        except InvalidValue as error:
            raise ToolError(f"Tool '{self.name}' returned an invalid result: {error}") from error
        except Exception as error:
            raise broken(f"The result of tool '{self.name}' could not be read", error) from error
