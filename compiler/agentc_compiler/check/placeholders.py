"""Text in a template that its author expects to be replaced, though it will not be."""

import re

from agentc_compiler.check.templates import Scope, kinds
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import STRING, Choice, Type
from agentc_compiler.load.codes import NOT_FILLED_IN
from agentc_compiler.nodes import Scalar

_PIECE = re.compile(
    r"""
    \{%[-+]?\s*raw\b.*?(?:endraw|\Z)
    | \$\{\{\s*(?P<dollar>\w+\.\w+)\s*\}\}
    | \{\{.*?(?:\}\}|\Z) | \{%.*?(?:%\}|\Z) | \{\#.*?(?:\#\}|\Z)
    | (?P<spaced>\{\ %\s*(?:if|for|include)\b)
    | [$\#]?\{\ *(?P<name>[\w.]+)\ *\}\}? | \$(?P<bare>[a-z_][\w.]*\w) | %\((?P<percent>\w+)\)s
    """,
    re.VERBOSE | re.DOTALL,
)
_FILE_NAME = re.compile(r"@?([\w./-]+\.(?:md|txt|j2|jinja2?))")


def check_placeholders(text: Scalar, scope: Scope, report: Report) -> None:
    fields = _fields(scope)
    for found in _PIECE.finditer(text.text):
        name = found["name"] or found["bare"] or found["percent"] or ""
        paths = [path for path in (name, *(f"{root}.{name}" for root in scope.names)) if _start(path) in fields]
        if found["spaced"]:
            message, help = "with a space in '{ %', this is plain text", "write {% and %} without spaces in them"
        elif found["dollar"] and _is_text(fields.get(found["dollar"])):
            message, help = "the $ stays in the text, in front of the value", "remove the $"
        elif paths:
            message, help = f"'{found[0]}' is not filled in, so the model would read it", f"write {{{{ {paths[0]} }}}}"
        else:
            continue
        add = report.error if name in paths else report.warning
        add(NOT_FILLED_IN, text.span_of(*found.span()), message, f"{help}; if it is meant, put it in {{% raw %}}")


def check_not_a_file_name(text: Scalar, report: Report) -> None:
    if text.style != "file" and (found := _FILE_NAME.fullmatch(text.text)):
        message = "the model would get this name, not the text of the file"
        report.warning(NOT_FILLED_IN, text.span, message, f"write {{file: {found[1]}}}")


def _fields(scope: Scope) -> dict[str, Type]:
    return {
        f"{root}.{field.name}": field.type
        for root, type_ in scope.names.items()
        for member in kinds.members(type_, scope.table)
        for field in kinds.fields(member, scope.table).values()
    }


def _start(path: str) -> str:
    return ".".join(path.split(".")[:2])


def _is_text(type_: Type | None) -> bool:
    """In front of a number, a $ is a currency."""
    return type_ == STRING or (isinstance(type_, Choice) and isinstance(type_.values[0], str))
