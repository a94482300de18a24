"""The class through which Python code takes part in a run."""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from pydantic import BaseModel, JsonValue
from typing_extensions import TypeVar

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.hooks import BaseCapability, ToolUse
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._messages.model import (
    Model,
    ModelCall,
    ModelChoice,
    ModelSettings,
    ToolDefinition,
)
from agentc_runtime._messages.parts import ModelResponse, ToolCallPart

if TYPE_CHECKING:
    from agentc_runtime._agent.loop.nodes import NextNode, Node
    from agentc_runtime._messages.events import StreamEvent

DepsT = TypeVar("DepsT", contravariant=True, default=object)
_In = TypeVar("_In")
_Out = TypeVar("_Out")
Handler: TypeAlias = Callable[[_In], Awaitable[_Out]]
"""What a `wrap_` hook calls to have the stage carried out."""


class Capability(BaseCapability[DepsT]):
    """Override what you need: the rest is never called. Each run makes its own instance."""

    def __init_subclass__(cls, **options: object) -> None:
        """A misspelt hook would never be called, and whatever it guards would go unguarded."""
        super().__init_subclass__(**options)
        for name in vars(cls):
            if name.startswith(("wrap_", "before_", "after_", "on_")) and not hasattr(Capability, name):
                from difflib import get_close_matches  # Only a likely mistake waits for it.

                if meant := get_close_matches(name, vars(Capability), n=1, cutoff=0.8):
                    raise TypeError(
                        f"{cls.__name__}.{name} is not a hook. Call it '{meant[0]}', or '_{name}' if it is a helper."
                    )

    @classmethod
    @cache
    def _overridden(cls) -> frozenset[str]:
        hooks = {name: hook for name, hook in vars(Capability).items() if not name.startswith("_")}
        return frozenset(name for name, hook in hooks.items() if getattr(cls, name) is not hook)

    # Asked before each request.

    async def select_model(self, ctx: RunContext[DepsT]) -> Model | str | Sequence[ModelChoice] | None:
        """A model, or several to try in turn, in place of the spec's. The last capability that names one wins."""
        return None

    async def model_settings(self, ctx: RunContext[DepsT]) -> ModelSettings:
        return {}

    async def instructions(self, ctx: RunContext[DepsT]) -> str | None:
        return None

    async def tools(self, ctx: RunContext[DepsT]) -> Sequence[Tool[DepsT]]:
        """Further tools, each made by `function_tool`."""
        return ()

    async def prepare_tools(self, ctx: RunContext[DepsT], tools: list[ToolDefinition]) -> list[ToolDefinition]:
        """Edits or omits the definitions of all the function tools."""
        return tools

    # The run. Its result is the output, or a `Paused`.

    async def wrap_run(self, ctx: RunContext[DepsT], handler: Callable[[], Awaitable[object]]) -> object:
        return await handler()

    async def before_run(self, ctx: RunContext[DepsT]) -> None:
        pass

    async def after_run(self, ctx: RunContext[DepsT], result: object) -> object:
        return result

    async def on_run_error(self, ctx: RunContext[DepsT], error: Exception) -> object:
        raise error

    # Each node of the graph. Its result is the next node.

    async def wrap_node_run(
        self, ctx: RunContext[DepsT], node: "Node", handler: "Handler[Node, NextNode]"
    ) -> "NextNode":
        return await handler(node)

    async def before_node_run(self, ctx: RunContext[DepsT], node: "Node") -> "Node":
        return node

    async def after_node_run(self, ctx: RunContext[DepsT], node: "Node", following: "NextNode") -> "NextNode":
        return following

    async def on_node_run_error(self, ctx: RunContext[DepsT], node: "Node", error: Exception) -> "NextNode":
        raise error

    # Each request to a model, with its transport retries.

    async def wrap_model_request(
        self, ctx: RunContext[DepsT], call: ModelCall, handler: Handler[ModelCall, ModelResponse]
    ) -> ModelResponse:
        return await handler(call)

    async def before_model_request(self, ctx: RunContext[DepsT], call: ModelCall) -> ModelCall:
        return call

    async def after_model_request(
        self, ctx: RunContext[DepsT], call: ModelCall, response: ModelResponse
    ) -> ModelResponse:
        return response

    async def on_model_request_error(self, ctx: RunContext[DepsT], call: ModelCall, error: Exception) -> ModelResponse:
        raise error

    # Reading and checking the arguments of a tool call.

    async def wrap_tool_validate(
        self, ctx: RunContext[DepsT], call: ToolCallPart, handler: Handler[ToolCallPart, BaseModel]
    ) -> BaseModel:
        return await handler(call)

    async def before_tool_validate(self, ctx: RunContext[DepsT], call: ToolCallPart) -> ToolCallPart:
        return call

    async def after_tool_validate(self, ctx: RunContext[DepsT], call: ToolCallPart, args: BaseModel) -> BaseModel:
        return args

    async def on_tool_validate_error(self, ctx: RunContext[DepsT], call: ToolCallPart, error: Exception) -> BaseModel:
        raise error

    # Running a tool.

    async def wrap_tool_execute(
        self, ctx: RunContext[DepsT], use: ToolUse, handler: Handler[ToolUse, JsonValue]
    ) -> JsonValue:
        return await handler(use)

    async def before_tool_execute(self, ctx: RunContext[DepsT], use: ToolUse) -> ToolUse:
        return use

    async def after_tool_execute(self, ctx: RunContext[DepsT], use: ToolUse, result: JsonValue) -> JsonValue:
        return result

    async def on_tool_execute_error(self, ctx: RunContext[DepsT], use: ToolUse, error: Exception) -> JsonValue:
        raise error

    # Reading and checking the output, from the text or the JSON that the model wrote.

    async def wrap_output_validate(self, ctx: RunContext[DepsT], text: str, handler: Handler[str, object]) -> object:
        return await handler(text)

    async def before_output_validate(self, ctx: RunContext[DepsT], text: str) -> str:
        return text

    async def after_output_validate(self, ctx: RunContext[DepsT], text: str, output: object) -> object:
        return output

    async def on_output_validate_error(self, ctx: RunContext[DepsT], text: str, error: Exception) -> object:
        raise error

    async def on_stream_event(
        self, ctx: RunContext[DepsT], event: "StreamEvent[object, object]"
    ) -> "StreamEvent[object, object] | None":
        """What the reader of a streamed run gets in place of this event. None drops it."""
        return event
