"""`${{ value }}`, as workflow files write it. Here the $ is text."""

import re

from jinja2 import nodes

from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.expressions.values import Value
from agentc_compiler.spec.codes import NOT_FILLED_IN
from agentc_compiler.types import kinds

_OPENING = re.compile(r"\$\{\{[-+]?[\s(]*\Z")
_LONGEST_OPENING = 40


def warn_of_dollar(node: nodes.Expr, value: Value, source: Source, scope: Scope, report: Report) -> None:
    if "${{" not in source.text or value.is_unknown:
        return
    start, end = source.extent(node)
    if not (opening := _OPENING.search(source.text, max(start - _LONGEST_OPENING, 0), start)):
        return
    end = source.text.index("}}", end) + len("}}")
    is_alone = opening.start() == 0 and end == len(source.text)
    if not _may_be_amount(node, value, scope, is_alone=is_alone):
        help = f"remove the $: write {{{{ {value.place.text} }}}}; if it is meant, put it in {{% raw %}}"
        message = "the $ stays in the text, in front of the value"
        report.warning(NOT_FILLED_IN, source.span(opening.start(), end), message, help)


def _may_be_amount(node: nodes.Expr, value: Value, scope: Scope, *, is_alone: bool) -> bool:
    """A number in an address, or a whole number that a service gets alone, is an id or a count."""
    if scope.reader == "url" or (scope.reader == "service" and is_alone and value.kinds == {"integer"}):
        return False
    applied = (each for each in (node, *node.find_all(nodes.Filter)) if isinstance(each, nodes.Filter))
    return bool(value.kinds & (kinds.NUMERIC | {"json"})) or any(each.name == "format_number" for each in applied)
