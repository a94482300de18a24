"""The runtime of compiled agents: what applications, tools and checks import."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from agentc_runtime._agent import Agent
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import (
    AgentError,
    ModelError,
    ModelHTTPError,
    ModelRetry,
    RetriesExhausted,
    ToolError,
    ToolFailed,
    UnexpectedModelBehavior,
    UsageLimitExceeded,
)
from agentc_runtime._core.executor import AgentRun, Result
from agentc_runtime._core.graph import CallToolsNode, End, ModelRequestNode, UserPromptNode
from agentc_runtime._core.history import dump_messages, load_messages
from agentc_runtime._core.messages import (
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._core.model import Model, ModelSettings, ReplySink, RequestParameters, ToolDefinition
from agentc_runtime._core.pause import Approve, Decision, Deny, Paused, PendingCall, Return
from agentc_runtime._core.usage import Usage
from agentc_runtime._files import File

if TYPE_CHECKING:
    from agentc_runtime._core.events import (
        FinalResultEvent,
        PartDeltaEvent,
        PartEndEvent,
        PartialOutputEvent,
        PartStartEvent,
        RetryEvent,
        StreamEvent,
        ToolCallEvent,
        ToolResultEvent,
    )
    from agentc_runtime._core.streaming import StreamedRun
else:

    def __getattr__(name: str) -> object:
        """Streaming is loaded by the programs that use it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}._core.{'streaming' if name == 'StreamedRun' else 'events'}"), name)


__all__ = [
    "Agent",
    "AgentError",
    "AgentRun",
    "Approve",
    "CallToolsNode",
    "Decision",
    "Deny",
    "End",
    "File",
    "FilePart",
    "FinalResultEvent",
    "Model",
    "ModelError",
    "ModelHTTPError",
    "ModelMessage",
    "ModelRequest",
    "ModelRequestNode",
    "ModelResponse",
    "ModelRetry",
    "ModelSettings",
    "PartDeltaEvent",
    "PartEndEvent",
    "PartStartEvent",
    "PartialOutputEvent",
    "Paused",
    "PendingCall",
    "ReplySink",
    "RequestParameters",
    "Result",
    "RetriesExhausted",
    "RetryEvent",
    "RetryPromptPart",
    "Return",
    "RunContext",
    "StreamEvent",
    "StreamedRun",
    "SystemPromptPart",
    "TextPart",
    "ThinkingPart",
    "ToolCallEvent",
    "ToolCallPart",
    "ToolDefinition",
    "ToolError",
    "ToolFailed",
    "ToolResultEvent",
    "ToolReturnPart",
    "UnexpectedModelBehavior",
    "Usage",
    "UsageLimitExceeded",
    "UserPromptNode",
    "UserPromptPart",
    "dump_messages",
    "load_messages",
]
