"""Second-best forms of a request, for a host that refuses the best one and says why.

Any server may be behind a compatible address, so its complaint is the only way to learn its limits. A concession
keeps the request's meaning, or gives up what the run enforces anyway. Each applies at most once to a request.
"""

import hashlib
import re
from typing import cast

from agentc_runtime._http.documents import JsonObject, as_objects, as_text
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.chat.request import Body, Dialect

_DISPENSABLE = {
    "tool_choice": re.compile(r"tool[_ ]choice"),
    "parallel_tool_calls": re.compile("parallel_tool_calls"),
    "prompt_cache_key": re.compile("prompt_cache_key"),
}
_ABOUT_CALL_IDS = re.compile(r"tool[_ ]call[_ ]id|tool_calls\[\d+\]\.id")
_NO_SCHEMAS = re.compile(
    r"(response_format|json_schema).{0,40}(unavailable|not supported)|not support.{0,40}json_schema"
)
_PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")
_JSON_MODE = {"type": "json_object"}


def concede(body: Body, failure: Failure, dialect: Dialect) -> bool:
    """Change `body` to meet the host's complaint, and say whether that was possible."""
    if failure.status not in (400, 404, 422):
        return False
    complaint = failure.detail.lower()
    for field, mention in _DISPENSABLE.items():
        if field in body and mention.search(complaint):
            del body[field]
            return True
    if "max_tokens" in body and "max_completion_tokens" in complaint:
        body["max_completion_tokens"] = body.pop("max_tokens")
        return True
    # Plain JSON mode will do only where the schema is also written out in the system message.
    if (
        not dialect.shows_schema
        and body.get("response_format", _JSON_MODE) != _JSON_MODE
        and _NO_SCHEMAS.search(complaint)
    ):
        body["response_format"] = _JSON_MODE
        return True
    return bool(_ABOUT_CALL_IDS.search(complaint)) and _shorten_call_ids(body)


def _turns(body: Body) -> list[JsonObject]:
    return cast("list[JsonObject]", body["messages"])


def _shorten_call_ids(body: Body) -> bool:
    """Give every call an id of nine letters and digits, which is all that the strictest host takes."""
    places = [(call, "id") for turn in _turns(body) for call in as_objects(turn.get("tool_calls"))]
    places += [(turn, "tool_call_id") for turn in _turns(body) if "tool_call_id" in turn]
    places = [(holder, key) for holder, key in places if not _PORTABLE_ID.fullmatch(as_text(holder[key]))]
    for holder, key in places:
        holder[key] = hashlib.sha256(as_text(holder[key]).encode()).hexdigest()[:9]
    return bool(places)
