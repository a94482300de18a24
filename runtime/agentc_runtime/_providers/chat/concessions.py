"""Second-best forms of a request, for a host that refuses the best one and says why.

Any server may be behind a compatible address, so its complaint is the only way to learn its limits. A concession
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
from agentc_runtime._providers.hosted import Body

_ABOUT_CALL_IDS = re.compile(r"tool[_ ]call[_ ]id|tool_calls\[\d+\]\.id")
_NO_SCHEMAS = re.compile(
    r"(response_format|json_schema).{0,40}(unavailable|not supported)|not support.{0,40}json_schema"
)


def concede(body: Body, failure: Failure, dialect: Dialect) -> bool:
    """Change `body` to meet the host's complaint, and say whether that was possible."""
    if failure.status not in (400, 404, 422):
        return False
    complaint = failure.detail.lower()
    if drop_refused_field(body, complaint):
        return True
    if "max_tokens" in body and "max_completion_tokens" in complaint:
        body["max_completion_tokens"] = body.pop("max_tokens")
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
