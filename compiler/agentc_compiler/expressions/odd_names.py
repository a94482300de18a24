"""A name such as `Note (1-6)` after a dot. It can fail in many ways, and each has the same fix."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache

from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.diagnostics.wording import Replacement
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.ir.types import Named
from agentc_compiler.types import kinds

_OWNER = re.compile(r"""(?:[\w.]|\[[^][]*\])+$""")
_TAG_END = re.compile(r"[%}]\}")
_LONGEST_OWNER = 80


def explaining_odd_names(source: Source, scope: Scope, report: Report) -> AbstractContextManager[None]:
    """Within the block, an error that touches such a name becomes the advice to put it in brackets."""
    advice = cache(lambda: list(_advice(source, scope)))

    def reword(found: Diagnostic) -> Diagnostic:
        for better in advice() if found.severity == "error" else ():
            here, there = found.span, better.span
            if here.file != there.file or here.end <= there.start:
                continue
            # The name's signs can make the rest of its tag unreadable.
            between = here.file.text[there.end : here.start]
            if here.start < there.end or (found.code == codes.TEMPLATE_SYNTAX and not _TAG_END.search(between)):
                return better
        return found

    return report.rewording(reword)


def _advice(source: Source, scope: Scope) -> Iterator[Diagnostic]:
    if not (names := sorted({name for name in _names(scope) if name and not name.isidentifier()}, key=len)):
        return
    for found in re.finditer(rf"(?<=[\w\]])\.({'|'.join(map(re.escape, reversed(names)))})(?!\w)", source.text):
        before = source.text[max(found.start() - _LONGEST_OWNER, 0) : found.start()]
        owner, brackets = _OWNER.search(before), f"[{source.quoted(found[1])}]"
        help = Replacement.of(f"write {owner[0] if owner else ''}{brackets}", found[0], f"[{source.literal(found[1])}]")
        message = f"the name '{found[1]}' cannot follow a dot, since it is not one plain word"
        yield Diagnostic("error", codes.UNKNOWN_FIELD, source.span(*found.span()), message, help)


def _names(scope: Scope) -> Iterator[str]:
    for name in scope.table:
        yield from kinds.fields(Named(name), scope.table)
    for binding in scope.context.names.values() if scope.context else ():
        yield from binding.group.names if binding.group else ()
