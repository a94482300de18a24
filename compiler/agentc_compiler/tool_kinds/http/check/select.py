"""The JMESPath expression that narrows a reply."""

from collections.abc import Iterator, Mapping
from typing import Any

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.http.codes import INVALID_SELECT

_LONGEST = 1_000
_EXAMPLES = "write a path such as order, items[0] or items[*].name, with no $ or . in front"


def check_select(text: Scalar) -> None:
    """Raises `Mistake`."""
    import jmespath  # Only projects with a `select` wait for it.
    from jmespath.exceptions import JMESPathError
    from jmespath.functions import Functions

    if len(text.text) > _LONGEST:
        raise Mistake(INVALID_SELECT, text.span, f"'select' is longer than {_LONGEST:,} characters", "shorten it")
    try:
        calls = list(_calls(jmespath.compile(text.text).parsed))
    except (JMESPathError, RecursionError):
        raise Mistake(INVALID_SELECT, text.span, "'select' cannot be read as JMESPath", _EXAMPLES) from None
    known = vars(Functions)["FUNCTION_TABLE"]
    for name, count in calls:
        if name not in known:
            raise Mistake(INVALID_SELECT, text.span, f"JMESPath has no function '{name}'", suggestion(name, known))
        wanted = known[name]["signature"]
        if count < len(wanted) or (count > len(wanted) and not wanted[-1].get("variadic")):
            message = f"'{name}' takes {len(wanted)} between its brackets, not {count}"
            raise Mistake(INVALID_SELECT, text.span, message, "give it that many values, with commas between them")


def _calls(node: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    if node["type"] == "function_expression":
        yield node["value"], len(node["children"])
    for child in node["children"]:
        if isinstance(child, Mapping):
            yield from _calls(child)
