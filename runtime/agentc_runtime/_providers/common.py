"""What every protocol does alike when it writes a request."""

import re
import zlib
from collections.abc import Mapping, Sequence

from pydantic_core import to_json

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._messages.model import Model, RequestParameters, ToolDefinition, Visibility
from agentc_runtime._messages.parts import (
    ModelMessage,
    ModelResponse,
    ResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolReturnPart,
)

YOUR_TURN = "It is your turn."
"""Added to a request whose history ends in a reply, for a host that would refuse that or carry the reply on."""

_DISPENSABLE = {
    "tool_choice": re.compile(r"tool[_ ]choice"),
    "parallel_tool_calls": re.compile("parallel_tool_calls"),
    "prompt_cache_key": re.compile("prompt_cache_key"),
    "prompt_cache_options": re.compile("prompt_cache_options"),
    "stream_options": re.compile("stream_options|include_usage"),
    "include": re.compile(r"^include\b|encrypted content is not supported"),
}


def system_texts(messages: Sequence[ModelMessage], parameters: RequestParameters, *, show_schema: bool) -> list[str]:
    """The instructions, the output's schema if there is one to show, and the history's system prompts."""
    texts = [parameters.instructions]
    if show_schema and parameters.output_schema is not None:
        texts.append(describe_output(parameters.output_schema))
    texts += [part.content for message in messages for part in message.parts if isinstance(part, SystemPromptPart)]
    return [text for text in texts if text and not text.isspace()]


def system_text(messages: Sequence[ModelMessage], parameters: RequestParameters, *, show_schema: bool) -> str:
    """Some chat templates allow only one system message, and only at the start."""
    return "\n\n".join(system_texts(messages, parameters, show_schema=show_schema))


def describe_output(schema: Mapping[str, object]) -> str:
    shown = to_json(schema, fallback=dict).decode()
    return f"Give your final answer as JSON that satisfies this JSON Schema, and nothing else:\n{shown}"


def is_from(model: Model, response: ModelResponse) -> bool:
    """What is signed or encrypted goes back only to the model that it came from, since others refuse it."""
    return response.provider == model.provider and response.model_name == model.name


def as_commentary(part: ResponsePart) -> ResponsePart:
    """Text that must not count as output becomes thinking, marked so that it goes back to its model as text."""
    if not isinstance(part, TextPart):
        return part
    return ThinkingPart(part.content, provider_data=(part.provider_data or {}) | {"spoken": True})


def wants_one_call(parameters: RequestParameters) -> bool:
    return parameters.settings.get("parallel_tool_calls") is False


def tool_choice(parameters: RequestParameters, *, can_force: bool) -> str:
    """`auto`, `none`, `required` or a tool's name: what the settings or the output ask for, if the model allows it."""
    choice = parameters.settings.get("tool_choice", "auto")
    if choice == "auto" and parameters.require_tool_call:
        choice = "required"
    return choice if can_force or choice == "none" else "auto"


def forces_tool_call(parameters: RequestParameters) -> bool:
    """Whether the settings themselves force a call, which then goes before a web search or the output."""
    return parameters.settings.get("tool_choice", "auto") not in ("auto", "none")


def wants_strict(tool: ToolDefinition, facts: ModelFacts) -> bool:
    return facts.strict and facts.strict_unasked if tool.strict is None else tool.strict


class RevealedTools:
    """Follows a history, and gives each hidden tool of a request to the first result that names it."""

    def __init__(self, parameters: RequestParameters, visibility: Visibility) -> None:
        self._hidden = {tool.name: tool for tool in parameters.tools if tool.visibility == visibility}

    def take(self, part: object) -> list[ToolDefinition]:
        names = part.reveals if isinstance(part, ToolReturnPart) else ()
        return [tool for name in names if (tool := self._hidden.pop(name, None))]


def cache_key(parameters: RequestParameters) -> str:
    """Requests with the same key are routed to the same cache, so it stands for how they begin."""
    opening = ascii((parameters.instructions, [tool.name for tool in parameters.tools if tool.visibility == "visible"]))
    return f"agentc-{zlib.crc32(opening.encode()):08x}"


def drop_refused_field(body: dict[str, object], complaint: str) -> bool:
    """On OpenAI's protocols, remove a field that the host complains of and a run can do without, if there is one."""
    for field, mention in _DISPENSABLE.items():
        if field in body and mention.search(complaint):
            del body[field]
            return True
    return False
