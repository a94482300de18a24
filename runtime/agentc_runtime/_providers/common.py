"""What every protocol does alike when it writes a request."""

import re
import zlib
from collections.abc import Mapping, Sequence

from pydantic_core import to_json

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._core.messages import (
    ModelMessage,
    ModelResponse,
    ResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
)
from agentc_runtime._core.model import Model, RequestParameters, ToolDefinition, Visibility
from agentc_runtime._http.documents import JsonObject, parse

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


def arguments_object(call: ToolCallPart) -> JsonObject:
    """Hosts parse the history's arguments, and would refuse the request that asks the model to mend broken ones."""
    arguments = parse(call.args_as_json()) if isinstance(call.args, str) else call.args
    return arguments if isinstance(arguments, dict) else {"invalid_arguments": call.args}


def arguments_json(call: ToolCallPart) -> str:
    """Like `arguments_object`, but sound arguments stay exactly as the model wrote them."""
    text = call.args_as_json()
    return text if isinstance(parse(text), dict) else to_json(arguments_object(call)).decode()


def is_from(model: Model, response: ModelResponse) -> bool:
    """What is signed or encrypted goes back only to the model that it came from, since others refuse it."""
    return response.provider == model.provider and response.model_name == model.name


def as_aside(part: ResponsePart) -> ResponsePart:
    """Text that must not count as output becomes thinking, marked so that it goes back to its model as text."""
    if not isinstance(part, TextPart):
        return part
    return ThinkingPart(part.content, provider_data=(part.provider_data or {}) | {"spoken": True})


def wants_one_call(parameters: RequestParameters) -> bool:
    return parameters.settings.get("parallel_tool_calls") is False


def wants_strict(tool: ToolDefinition, facts: ModelFacts) -> bool:
    return facts.strict if tool.strict is None else tool.strict


class Reveals:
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
