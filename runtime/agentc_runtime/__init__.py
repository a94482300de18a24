"""The runtime of compiled agents: what applications, tools and checks import."""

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
from agentc_runtime._core.model import Model, ModelSettings, RequestParameters, ToolDefinition
from agentc_runtime._core.usage import Usage

__all__ = [
    "Agent",
    "AgentError",
    "AgentRun",
    "CallToolsNode",
    "End",
    "FilePart",
    "Model",
    "ModelError",
    "ModelHTTPError",
    "ModelMessage",
    "ModelRequest",
    "ModelRequestNode",
    "ModelResponse",
    "ModelRetry",
    "ModelSettings",
    "RequestParameters",
    "Result",
    "RetriesExhausted",
    "RetryPromptPart",
    "RunContext",
    "SystemPromptPart",
    "TextPart",
    "ThinkingPart",
    "ToolCallPart",
    "ToolDefinition",
    "ToolError",
    "ToolFailed",
    "ToolReturnPart",
    "UnexpectedModelBehavior",
    "Usage",
    "UsageLimitExceeded",
    "UserPromptNode",
    "UserPromptPart",
    "dump_messages",
    "load_messages",
]
