"""A tool that works out a value, and has no effect."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._messages.errors import ToolFailed
from agentc_runtime._values.codec import Codec, InvalidValue


class Value(ToolRunner[DepsT_contra]):
    def __init__(self, value: Callable[[RunContext[DepsT_contra], Any], object]) -> None:
        self._value = self.template = value

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        try:
            return self._value(ctx, args)
        except ArithmeticError:
            raise ToolFailed("The calculation has no result for these numbers.") from None

    def result(self, returned: object, returns: Codec[Any] | None) -> JsonValue:
        assert returns
        try:
            # Through JSON, since an object in the value may be of another class with the same fields.
            return returns.dump(returns.parse(to_json(returned, by_alias=True).decode()))
        except InvalidValue as error:
            raise ToolFailed(f"The value is not what the tool declares: {error}") from None
