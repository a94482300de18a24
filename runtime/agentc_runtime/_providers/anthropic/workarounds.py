"""Second-best forms of a request, for refusals that cannot be foreseen. Each applies at most once to a request."""

import re
from collections.abc import Mapping
from typing import cast

from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_objects
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._providers.common import describe_output
from agentc_runtime._providers.http_model import Body

_ABOUT_THINKING_BLOCKS = re.compile(r"thinking`? block|redacted_thinking")
TOO_COMPLEX = re.compile(r"(schema|grammar).{0,40}too (complex|large)|grammar compilation")


def apply_workaround(body: Body, failure: Failure, parameters: RequestParameters) -> bool:
    """Change `body` to meet the host's complaint, and say whether that was possible."""
    if failure.status != 400:
        return False
    complaint = failure.detail.lower()
    if _ABOUT_THINKING_BLOCKS.search(complaint):
        return _drop_earlier_thinking(body) or _drop_thinking_budget(body)
    return bool(TOO_COMPLEX.search(complaint)) and (_loosen_tools(body, parameters) or _describe_format(body))


def _drop_earlier_thinking(body: Body) -> bool:
    """Some models bind a signature to all that came before it, so instructions that change make it void."""
    turns = cast("list[JsonObject]", body["messages"])
    kept = [turn | {"content": blocks} for turn in turns if (blocks := _without_thinking(turn))]
    body["messages"] = kept
    return kept != turns


def _without_thinking(turn: JsonObject) -> JsonValue:
    if isinstance(content := turn["content"], str):
        return content
    return [block for block in as_objects(content) if block.get("type") not in ("thinking", "redacted_thinking")]


def _drop_thinking_budget(body: Body) -> bool:
    """Thinking on a budget cannot begin in the middle of a turn, such as one that another model started."""
    if "budget_tokens" not in cast("Body", body.get("thinking", {})):
        return False
    del body["thinking"]
    return True


def _loosen_tools(body: Body, parameters: RequestParameters) -> bool:
    insisting = {tool.name for tool in parameters.tools if tool.strict}
    strict = [
        tool for tool in cast("list[Body]", body.get("tools", [])) if "strict" in tool and tool["name"] not in insisting
    ]
    for tool in strict:
        del tool["strict"]
    return bool(strict)


def _describe_format(body: Body) -> bool:
    output_config = cast("dict[str, Mapping[str, Body]]", body.get("output_config", {}))
    if "format" not in output_config:
        return False
    description = {"type": "text", "text": describe_output(output_config.pop("format")["schema"])}
    body["system"] = [*cast("list[Body]", body.get("system", [])), description]
    return True
