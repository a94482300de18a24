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
_TAG = re.compile(r"\{%[-+]?\s*raw\b.*?(?:endraw|\Z)|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Z_][A-Z0-9_]*)(?::-[^{}]*)?\}|\$([A-Z0-9]+_[A-Z0-9_]+|[A-Z]*(?:TOKEN|KEY))\b")
_BARE_PATH = re.compile(r"(?<![^\s/=])(\w+\.[\w.]*\w)(?=[/&?]|\s*\Z)")
_PATH_PARAMETER = re.compile(r"(?<=/)(?::(\w+)|<(\w+)>|\{([\w-]+)\})(?![^/?.])")
_GRAPHQL = re.compile(r"\s*(?:(?:query|mutation)\b[^{]*\{|\{\s*\w+\s*[({])")
_FILE_NAME = re.compile(r"@?([\w./-]+\.(?:md|txt|j2|jinja2?))")


def check_placeholders(text: Scalar, scope: Scope, report: Report) -> None:
    fields, is_sent = _fields(scope), scope.reader != "model"
    if is_sent and (_GRAPHQL.match(text.text) or _report_habit(text, scope, fields, report)):
        return
    for found in _PIECE.finditer(text.text):
        if is_sent and found["bare"] and text.text.startswith("=", found.end()):
            continue  # A parameter's name, as in ?$filter=
        name = found["name"] or found["bare"] or found["percent"] or ""
        paths = [path for path in (name, *(f"{root}.{name}" for root in scope.names)) if _start(path) in fields]
        if found["spaced"]:
            message, help = "with a space in '{ %', this is plain text", "write {% and %} without spaces in them"
        elif found["dollar"] and _is_text(fields.get(found["dollar"])):
            message, help = "the $ stays in the text, in front of the value", "remove the $"
        elif paths:
            message, help = _stays(found[0], scope), f"write {{{{ {paths[0]} }}}}"
        else:
            continue
        add = report.error if name in paths else report.warning
        add(NOT_FILLED_IN, text.span_of(*found.span()), message, f"{help}; if it is meant, put it in {{% raw %}}")


def check_not_a_file_name(text: Scalar, report: Report) -> None:
    if text.style != "file" and (found := _FILE_NAME.fullmatch(text.text)):
        message = "the model would get this name, not the text of the file"
        report.warning(NOT_FILLED_IN, text.span, message, f"write {{file: {found[1]}}}")


def _report_habit(text: Scalar, scope: Scope, fields: dict[str, Type], report: Report) -> bool:
    """How shells and web frameworks put a value into a request. Whether there was one."""
    plain = _TAG.sub(lambda tag: "\0" * len(tag[0]), text.text)
    habits = [
        (found, f"add a dep with 'env: {found[1] or found[2]}', and write {{{{ deps.NAME }}}} here")
        for found in _VARIABLE.finditer(plain)
    ]
    habits += [
        (found, f'write "{{{{ {found[0]} }}}}"') for found in _BARE_PATH.finditer(plain) if _start(found[0]) in fields
    ]
    for found in _PATH_PARAMETER.finditer(plain) if scope.reader == "url" else ():
        name = found[1] or found[2] or found[3]
        path = next((f"{root}.{name}" for root in ("args", "deps") if f"{root}.{name}" in fields), None)
        if path or not found[1]:  # A step may well start with a colon.
            habits.append((found, f"write {{{{ {path or ('args.NAME' if 'args' in scope.names else 'deps.NAME')} }}}}"))
    for found, help in habits:
        span, message = text.span_of(*found.span()), _stays(found[0].strip(), scope)
        report.error(NOT_FILLED_IN, span, message, f"{help}; if it is meant, put it in {{% raw %}}")
    return bool(habits)


def _stays(written: str, scope: Scope) -> str:
    outcome = "the model would read it" if scope.reader == "model" else "the service would get it"
    return f"'{written}' is not filled in, so {outcome}"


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
