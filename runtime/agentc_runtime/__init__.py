"""The runtime of compiled agents: what applications, tools and checks import."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentc_runtime._agent import Agent
    from agentc_runtime._capabilities.function_tools import function_tool
    from agentc_runtime._core.capability import Capability, Handler, ModelCall, ToolUse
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
    from agentc_runtime._core.executor import AgentRun, Result
    from agentc_runtime._core.graph import CallToolsNode, End, ModelRequestNode, NextNode, Node, UserPromptNode
    from agentc_runtime._core.history import dump_messages, load_messages
    from agentc_runtime._core.messages import (
        CompactionPart,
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
    from agentc_runtime._core.model import (
        Model,
        ModelChoice,
        ModelSettings,
        ReplySink,
        RequestParameters,
        ToolDefinition,
    )
    from agentc_runtime._core.pause import Approve, Decision, Deny, Paused, PendingCall, Return
    from agentc_runtime._core.streaming import StreamedRun
    from agentc_runtime._core.tools import Tool
    from agentc_runtime._core.usage import Usage
    from agentc_runtime._files import File
else:
    _CORE = "errors messages model usage context capability tools pause history graph executor"
    _HOMES = [
        *(f"_core.{name}" for name in _CORE.split()),
        "_files",
        "_agent",
        "_capabilities.function_tools",
        "_core.events",
        "_core.streaming",
    ]

    def __getattr__(name: str) -> object:
        """Imported on first use, so that a run does not wait for streaming, nor a build for the loop."""
        for home in _HOMES if name in __all__ else ():
            if name in vars(module := _import_module(f"{__name__}.{home}")):
                return globals().setdefault(name, vars(module)[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Agent",
    "AgentError",
    "AgentRun",
    "Approve",
    "CallToolsNode",
    "Capability",
    "CompactionPart",
    "Decision",
    "Deny",
    "End",
    "File",
    "FilePart",
    "FinalResultEvent",
    "Handler",
    "Model",
    "ModelCall",
    "ModelChoice",
    "ModelError",
    "ModelHTTPError",
    "ModelMessage",
    "ModelRequest",
    "ModelRequestNode",
    "ModelResponse",
    "ModelRetry",
    "ModelSettings",
    "NextNode",
    "Node",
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
    "Tool",
    "ToolCallEvent",
    "ToolCallPart",
    "ToolDefinition",
    "ToolError",
    "ToolFailed",
    "ToolResultEvent",
    "ToolReturnPart",
    "ToolUse",
    "UnexpectedModelBehavior",
    "Usage",
    "UsageLimitExceeded",
    "UserPromptNode",
    "UserPromptPart",
    "dump_messages",
    "function_tool",
    "load_messages",
]
