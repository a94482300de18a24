"""Second-best forms of a request, for a host that refuses the best one and says why.

Any server may be behind a compatible address, so its complaint is the only way to learn its limits. A workaround
keeps the request's meaning, or gives up what the run enforces anyway. Each applies at most once to a request.
"""

import re
from typing import cast

from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.chat.request import JSON_MODE
from agentc_runtime._providers.chat.turns import shorten_call_ids
from agentc_runtime._providers.common import drop_refused_field
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.schemas.arrays import with_items

_ABOUT_CALL_IDS = re.compile(r"tool[_ ]call[_ ]id|tool_calls\[\d+\]\.id")
_ABOUT_ITEMS = re.compile(r"array.{0,40}items|items: missing field")
_NO_EFFORT = re.compile(r"reasoning_effort.{0,20}not (enabled|supported)")
_NO_SCHEMAS = re.compile(
    r"(response_format|json_schema).{0,40}(unavailable|not supported)|not support.{0,40}json_schema"
)


def apply_workaround(body: Body, failure: Failure, dialect: Dialect) -> bool:
    """Change `body` to meet the host's complaint, and say whether that was possible."""
    if failure.status not in (400, 404, 422):
        return False
    complaint = failure.detail.lower()
    if drop_refused_field(body, complaint):
        return True
    if "reasoning is mandatory" in complaint and body.get("reasoning") == {"effort": "none"}:
        body["reasoning"] = {"effort": "low"}
        return True
    if _NO_EFFORT.search(complaint) and body.get("reasoning_effort") == "none":
        del body["reasoning_effort"]
        return True
    if "max_tokens" in body and "max_completion_tokens" in complaint:
        body["max_completion_tokens"] = body.pop("max_tokens")
        return True
    if _ABOUT_ITEMS.search(complaint) and _add_items(body):
        return True
    # Plain JSON mode will do only where the schema is also written out in the system message.
    if (
        not dialect.shows_schema
        and body.get("response_format", JSON_MODE) != JSON_MODE
        and _NO_SCHEMAS.search(complaint)
    ):
        body["response_format"] = JSON_MODE
        return True
    return bool(_ABOUT_CALL_IDS.search(complaint)) and shorten_call_ids(cast("list[JsonObject]", body["messages"]))


def _add_items(body: Body) -> bool:
    if "tools" in body:  # They are shared with other requests.
        tools = cast("list[dict[str, Body]]", body["tools"])
        body["tools"] = [tool | {"function": {**tool["function"]}} if "function" in tool else tool for tool in tools]
    holders = [*cast("list[Body]", body.get("tools", [])), cast("Body", body.get("response_format", {}))]
    changed = False
    for holder in holders:
        for kind, key in (("function", "parameters"), ("json_schema", "schema")):
            if isinstance(declared := holder.get(kind), dict):
                before, declared[key] = declared[key], with_items(declared[key])
                changed |= declared[key] != before
    return changed
