"""Text that was meant to be worked out, but lacks its double braces."""

import re
from collections.abc import Collection

from agentc_compiler.check.values.codes import NEEDS_BRACES
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest
from agentc_compiler.expressions import Scope, context_of
from agentc_compiler.expressions.embedded import is_expression
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds

_START = re.compile(r"(?:not )?(\w+)(?:\.(\w+))?")
_SINGLE_BRACES = re.compile(r"(?<!\{)\$?\{ *((\w+)(?:\.(\w+))?[\w.]*) *\}")
_TAG = re.compile(r"\{%[-+]?\s*raw\b.*?(?:endraw|\Z)|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", re.DOTALL)
_LONGEST_SUFFIX = 3
_FIXED_FIELDS = {"error": ("message", "denied"), "loop": ("index",), "run": ("today", "usage")}


def refuse_bare_expression(text: Scalar, scope: Scope, words: Collection[object] = ()) -> None:
    """`words` are allowed values, which mean themselves."""
    written, start = text.text.strip(), _START.match(text.text.strip())
    if start and written not in words and "{{" not in written:
        # A word alone may well be text, which quotes then say.
        is_name = text.style == "plain" and start[0] == written and start[1] not in ("deps", "input")
        if _is_known(start[1], start[2], scope) and (start[2] or is_name) and is_expression(text):
            quote = "'" if '"' in written else '"'
            as_text = "{% raw %} and {% endraw %}" if start[2] else "quotes"
            help = f"write {quote}{{{{ {written} }}}}{quote}; if the text is meant, put it between {as_text}"
            raise Mistake(NEEDS_BRACES, text.span, f"without braces, '{written}' is only text", help)
    for found in _SINGLE_BRACES.finditer(_TAG.sub(lambda tag: " " * len(tag[0]), text.text)):
        if _is_known(found[2], found[3], scope):
            help = f"write {{{{ {found[1]} }}}}; if it is meant, put it in {{% raw %}}"
            raise Mistake(NEEDS_BRACES, text.span_of(*found.span()), f"'{found[0]}' is not filled in", help)


def _is_known(root: str, field: str | None, scope: Scope) -> bool:
    """`input.txt` and `error.log` are names of files, but `input.bodi` is a slip."""
    binding = (scope.context or context_of(scope)).names.get(root)
    if binding is None or field is None:
        return binding is not None and binding.group is None
    if binding.group:
        known = [*_FIXED_FIELDS.get(root, (field,))]
    else:
        known = [name for each in kinds.members(binding.type, scope.table) for name in kinds.fields(each, scope.table)]
    return field in known or (len(field) > _LONGEST_SUFFIX and closest(field, known) is not None)
