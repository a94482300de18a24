"""A request to a model, as a recording keeps it."""

import hashlib

from pydantic_core import to_jsonable_python

from agentc_compiler.ir.types import JsonObject
from agentc_runtime import (
    FilePart,
    ModelCall,
    ModelRequest,
    RetryPromptPart,
    ToolDefinition,
    ToolReturnPart,
)
from agentc_runtime.for_commands import RequestPart


def described(call: ModelCall) -> JsonObject:
    """All that decides what the model answers, apart from its own earlier replies."""
    parameters = call.parameters
    parts = (part for message in call.messages if isinstance(message, ModelRequest) for part in message.parts)
    request: JsonObject = to_jsonable_python(
        {
            "model": call.model.id,
            "settings": {
                name: value for name, value in parameters.settings.items() if name not in ("timeout", "cache")
            },
            "instructions": (parameters.instructions or "").splitlines(),
            "tools": {tool.name: _described_tool(tool) for tool in parameters.tools},
            "native_tools": list(parameters.native_tools),
            "output_schema": parameters.output_schema,
            "messages": list(map(_described_part, parts)),
        }
    )
    return request


def _described_tool(tool: ToolDefinition) -> dict[str, object]:
    options = {"strict": tool.strict, "visibility": None if tool.visibility == "visible" else tool.visibility}
    given = {name: value for name, value in options.items() if value is not None}
    return {"description": tool.description, "parameters": tool.parameters, **given}


def _described_part(part: RequestPart) -> JsonObject:
    match part:
        case FilePart():
            return {"file": part.url or f"sha256:{hashlib.sha256((part.data or '').encode()).hexdigest()}"}
        case ToolReturnPart():
            return {"tool": part.tool_name, part.outcome: part.content}
        case RetryPromptPart():
            return {"tool": part.tool_name, "retry": part.content}
    return {part.kind.removesuffix("-prompt"): part.content}
