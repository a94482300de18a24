"""Second-best forms of a request, since what Converse takes differs from model to model. Each applies at most once."""

import json
import re
from typing import Any

from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._providers.anthropic.workarounds import TOO_COMPLEX
from agentc_runtime._providers.common import describe_output

_ABOUT_THINKING = re.compile(r"thinking`? block|redacted_thinking|reasoning ?content")
_ABOUT_FORMAT = re.compile(r"outputconfig|output_config\.format|textformat")


def apply_workaround(body: dict[str, Any], failure: Failure, parameters: RequestParameters) -> bool:
    """Change `body` to meet the host's complaint, and say whether that was possible."""
    if failure.status != 400:
        return False
    complaint = failure.detail.lower()
    if "tool result blocks cannot be provided in the same turn" in complaint:
        return _separate_results(body)
    if "toolchoice" in complaint or "tool_choice" in complaint:
        return body.get("toolConfig", {}).pop("toolChoice", None) is not None
    if _ABOUT_THINKING.search(complaint):
        return _drop_earlier_thinking(body) or _drop_thinking_budget(body)
    is_too_complex = bool(TOO_COMPLEX.search(complaint))
    if (is_too_complex or "strict" in complaint) and _loosen_tools(body, parameters):
        return True
    return bool(is_too_complex or _ABOUT_FORMAT.search(complaint)) and _describe_format(body)


def _separate_results(body: dict[str, Any]) -> bool:
    """Llama and Mistral take nothing beside the results of tools, and the roles still have to alternate."""
    turns, body["messages"] = body["messages"], []
    for turn in turns:
        results = [block for block in turn["content"] if "toolResult" in block]
        rest = [block for block in turn["content"] if "toolResult" not in block]
        if results and any("cachePoint" not in block for block in rest):
            between = {"role": "assistant", "content": [{"text": "(results received)"}]}
            body["messages"] += [turn | {"content": results}, between, turn | {"content": rest}]
        else:
            body["messages"].append(turn)
    return len(body["messages"]) > len(turns)


def _drop_earlier_thinking(body: dict[str, Any]) -> bool:
    """Some models bind a signature to all that came before it, so instructions that change make it void."""
    turns = body["messages"]
    body["messages"] = [
        turn | {"content": blocks}
        for turn in turns
        if (blocks := [block for block in turn["content"] if "reasoningContent" not in block])
    ]
    return bool(body["messages"] != turns)


def _drop_thinking_budget(body: dict[str, Any]) -> bool:
    """Thinking on a budget cannot begin in the middle of a turn, such as one that another model started."""
    fields = body.get("additionalModelRequestFields", {})
    return "budget_tokens" in fields.get("thinking", {}) and bool(fields.pop("thinking"))


def _loosen_tools(body: dict[str, Any], parameters: RequestParameters) -> bool:
    insisting = {tool.name for tool in parameters.tools if tool.strict}
    specs = [tool.get("toolSpec", {}) for tool in body.get("toolConfig", {}).get("tools", [])]
    loosened = [spec.pop("strict") for spec in specs if "strict" in spec and spec["name"] not in insisting]
    return bool(loosened)


def _describe_format(body: dict[str, Any]) -> bool:
    if not (output := body.get("outputConfig", {}).pop("textFormat", None)):
        return False
    if not body["outputConfig"]:
        del body["outputConfig"]
    description = describe_output(json.loads(output["structure"]["jsonSchema"]["schema"]))
    if not any(block.get("text") == description for block in body.setdefault("system", [])):
        body["system"].append({"text": description})
    return True
