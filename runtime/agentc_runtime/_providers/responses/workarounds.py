"""Second-best forms of a request, for a host that refuses the best one and says why. Each applies at most once."""

import re
from typing import cast

from agentc_runtime._http.documents import as_text
from agentc_runtime._http.failures import Failure
from agentc_runtime._providers.common import drop_refused_field
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.responses.history import without_reasoning

_ABOUT_SUMMARIES = re.compile(r"reasoning[. ]summar")
_ABOUT_OLD_REASONING = re.compile(r"invalid_encrypted_content|of type 'reasoning'|'reasoning' item")


def apply_workaround(body: Body, failure: Failure) -> bool:
    """Change `body` to meet the host's complaint, and say whether that was possible."""
    if failure.status not in (400, 404, 422):
        return False
    complaint = f"{as_text(failure.error.get('param'))} {failure.detail}".lower()
    if drop_refused_field(body, complaint):
        return True
    # Only organisations that OpenAI has verified may read summaries.
    if _ABOUT_SUMMARIES.search(complaint):
        return cast("Body", body.get("reasoning", {})).pop("summary", None) is not None
    # The history was edited, or made by the same model under another account or host.
    if _ABOUT_OLD_REASONING.search(complaint) and isinstance(items := body["input"], list):
        body["input"] = without_reasoning(items)
        return body["input"] != items
    return False
