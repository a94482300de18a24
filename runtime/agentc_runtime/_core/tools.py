"""Function tools: what the model is offered, and what happens when it calls one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from pydantic import BaseModel, JsonValue

from agentc_runtime._core.checks import Check, DepsT_contra
from agentc_runtime._core.codec import Codec, InvalidValue
from agentc_runtime._core.concurrency import is_cancelling
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import ModelRetry, ToolError, ToolFailed
from agentc_runtime._core.feedback import broken, retry_for
from agentc_runtime._core.functions import Loader, UserFunction
from agentc_runtime._core.history import storable
from agentc_runtime._core.model import ToolDefinition

_ANYTHING = Codec[object](Any)


class ToolRunner(ABC, Generic[DepsT_contra]):
    """A tool's implementation."""

    def load(self) -> None:
        """Imports whatever the implementation needs."""

    @abstractmethod
    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        """Does the work. `ModelRetry` and `ToolFailed` go to the model, and any other exception ends the run."""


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

    def definition(self) -> ToolDefinition:
        return ToolDefinition(name=self.name, description=self.description, parameters=self.args.schema)

    def load(self) -> None:
        try:
            self.run.load()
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

    async def check(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> None:
        try:
            for check in self.checks:
                await check.run(ctx, args)
        except (ModelRetry, ToolFailed):
            raise
        except Exception as error:
            raise broken(f"A check of tool '{self.name}' failed", error) from error

    async def execute(self, ctx: RunContext[DepsT_contra], args: BaseModel, default_timeout: float | None) -> JsonValue:
        """The result, as the model will get it."""
        seconds = default_timeout if self.timeout is None else self.timeout
        timeout = asyncio.timeout(seconds)
        try:
            async with timeout:
                result = await self.run.call(ctx, args)
        except (ModelRetry, ToolFailed):
            raise
        except (Exception, asyncio.CancelledError) as error:
            if is_cancelling() and isinstance(error, asyncio.CancelledError):
                raise
            if timeout.expired():
                raise ModelRetry(f"The tool timed out after {seconds:g} seconds.") from None
            raise broken(f"Tool '{self.name}' failed", error) from error
        return self._dump(result)

    def _dump(self, result: object) -> JsonValue:
        try:
            data = _ANYTHING.dump(result) if self.returns is None else self.returns.dump(self.returns.validate(result))
            return storable(data)
        except InvalidValue as error:
            raise ToolError(f"Tool '{self.name}' returned an invalid result: {error}") from error
        except Exception as error:
            raise broken(f"The result of tool '{self.name}' could not be read", error) from error
