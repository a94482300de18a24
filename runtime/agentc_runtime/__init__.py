"""The runtime of compiled agents: what applications, tools and checks import."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentc_runtime._agent.definition.context import RunContext
    from agentc_runtime._agent.definition.hooks import ToolUse
    from agentc_runtime._agent.definition.tools import Tool
    from agentc_runtime._agent.loop.agent_run import AgentRun, Result
    from agentc_runtime._agent.loop.capability import Capability, Handler
    from agentc_runtime._agent.loop.nodes import CallToolsNode, ModelRequestNode, NextNode, Node, UserPromptNode
    from agentc_runtime._agent.loop.streaming import StreamedRun
    from agentc_runtime._agent.pause import Approve, Decision, Deny, Paused, PendingCall, Return
    from agentc_runtime._api.agent import Agent
    from agentc_runtime._capabilities.function_tools import function_tool
    from agentc_runtime._graph.nodes import End
    from agentc_runtime._messages.errors import (
        AgentError,
        InputRefused,
        ModelError,
        ModelHTTPError,
        ModelRetry,
        RetriesExhausted,
        StepFailed,
        ToolError,
        ToolFailed,
        UnexpectedModelBehavior,
        UsageLimitExceeded,
    )
    from agentc_runtime._messages.events import (
        FinalResultEvent,
        HandoffEvent,
        NestedEvent,
        PartDeltaEvent,
        PartEndEvent,
        PartialOutputEvent,
        PartStartEvent,
        RetryEvent,
        StepEndEvent,
        StepStartEvent,
        StreamEvent,
        ToolCallEvent,
        ToolResultEvent,
    )
    from agentc_runtime._messages.files import File
    from agentc_runtime._messages.history import dump_messages, load_messages
    from agentc_runtime._messages.model import (
        Model,
        ModelCall,
        ModelChoice,
        ModelSettings,
        ReplySink,
        RequestParameters,
        ToolDefinition,
    )
    from agentc_runtime._messages.parts import (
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
        WebCitation,
    )
    from agentc_runtime._messages.usage import Usage
    from agentc_runtime._workflow.nodes import StepNode
else:
    _HOMES = [
        *(f"_messages.{name}" for name in ("errors", "parts", "model", "usage", "history", "files")),
        *(f"_agent.definition.{name}" for name in ("context", "tools", "hooks")),
        "_agent.pause",
        *(f"_agent.loop.{name}" for name in ("nodes", "agent_run")),
        "_api.agent",
        "_agent.loop.capability",
        "_capabilities.function_tools",
        "_messages.events",
        "_agent.loop.streaming",
        "_workflow.nodes",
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
    "HandoffEvent",
    "InputRefused",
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
    "NestedEvent",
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
    "StepEndEvent",
    "StepFailed",
    "StepNode",
    "StepStartEvent",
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
    "WebCitation",
    "dump_messages",
    "function_tool",
    "load_messages",
]
