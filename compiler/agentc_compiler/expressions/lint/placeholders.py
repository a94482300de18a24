"""Text in a template that its author expects to be replaced, though it will not be."""

import re

from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions import Scope
from agentc_compiler.ir.types import Type, holds_secret
from agentc_compiler.spec.codes import NOT_FILLED_IN
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds

_PIECE = re.compile(
    r"""
    \{%[-+]?\s*raw\b.*?(?:endraw|\Z)
    | \{\{.*?(?:\}\}|\Z) | \{%.*?(?:%\}|\Z) | \{\#.*?(?:\#\}|\Z)
    | (?P<spaced>\{\ %\s*(?:if|for|include)\b)
    | [$\#]?\{\ *(?P<name>[\w.]+)\ *\}\}? | \$(?P<bare>[a-z_][\w.]*\w) | %\((?P<percent>\w+)\)s
    | \$\{[\w.]+:[^{}\n]*\} | \$[A-Z][A-Z0-9_]*
    """,
    re.VERBOSE | re.DOTALL,
)
_TAG = re.compile(r"\{%[-+]?\s*raw\b.*?(?:endraw|\Z)|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Z_][A-Z0-9_]*)(?::-[^{}]*)?\}|\$([A-Z0-9]+_[A-Z0-9_]+|[A-Z]*(?:TOKEN|KEY))\b")
_BRACED_NAME = re.compile(r"\$\{ *(?:env[.:])?([A-Za-z_]\w*)(?::[^{}]*)? *\}")
_BARE_PATH = re.compile(r"(?<![^\s/=])(\w+\.[\w.]*\w)(?=[/&?]|\s*\Z)")
_PATH_PARAMETER = re.compile(r"(?<=/)(?::(\w+)|<(\w+)>|\{([\w-]+)\})(?![^/?.])")
_GRAPHQL = re.compile(r"\s*(?:(?:query|mutation)\b[^{]*\{|\{\s*\w+\s*[({])")
_FILE_NAME = re.compile(r"@?([\w./-]+\.(?:md|txt|j2|jinja2?))")
_SHORT_VARIABLES = {"NAME", "USER", "HOME", "HOST", "EMAIL", "DATE", "TODAY", "URL"}
_LONGEST_TICKER = 5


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
        elif paths:
            message, help = _stays(found[0], scope), f"write {{{{ {paths[0]} }}}}"
        elif variable := _VARIABLE.fullmatch(found[0]) or _BRACED_NAME.fullmatch(found[0]):
            message, help = _stays(found[0], scope), _as_dep(variable[variable.lastindex or 0], scope)
        elif _is_shell_variable(found[0], scope):
            message, help = _stays(found[0], scope), _as_dep(found[0][1:], scope)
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
    habits = [(found, _as_dep(found[1] or found[2], scope)) for found in _VARIABLE.finditer(plain)]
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


def _is_shell_variable(written: str, scope: Scope) -> bool:
    """A short word after a $ may well be a currency or a share, as in $USD and $AAPL."""
    if not re.fullmatch(r"\$[A-Z][A-Z0-9]*", written):
        return False
    word, deps = written[1:], kinds.fields(scope.names["deps"], scope.table).values()
    is_dep = any(word in (field.env, field.name.upper()) for field in deps)
    return is_dep or word in _SHORT_VARIABLES or len(word) > _LONGEST_TICKER


def _as_dep(variable: str, scope: Scope) -> str:
    """How to get the value of an environment variable into a template."""
    deps = kinds.fields(scope.names["deps"], scope.table)
    name = next((field.name for field in deps.values() if field.env == variable), variable.lower())
    if name in deps and scope.reader == "model" and holds_secret(deps[name].type, scope.table):
        return "remove it: a secret must not reach the model"
    if name in deps:
        return f"write {{{{ deps.{name} }}}}"
    type_ = "secret" if scope.reader != "model" and re.search("token|key|secret|password", name) else "string"
    return f"add '{name}: {{type: {type_}, env: {variable}}}' under 'deps', and write {{{{ deps.{name} }}}} here"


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
