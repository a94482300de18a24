"""What a template may refer to."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from agentc_compiler.check.templates import kinds
from agentc_compiler.diagnostics.wording import closest, listing
from agentc_compiler.ir.types import Choice, Type, TypeTable
from agentc_compiler.nodes import Scalar
from agentc_compiler.source import Span

_HOMES = {
    "calls": "'calls' can be used in checks, 'approval', 'when' and tests",
    "args": "'args' can be used inside a tool",
    "output": "'output' can be used in 'output_checks' and tests",
    "schema": "'schema' can be used in the template of 'output_mode: {prompted: ...}'",
    "input": "declare the fields under 'input' first",
    "deps": "declare the fields under 'deps' first",
    **dict.fromkeys(("ctx", "self", "this"), "remove it and its dot: names start with 'deps', 'input' or 'run'"),
    **dict.fromkeys(("env", "secrets", "vars"), "declare the value under 'deps', and write deps.NAME"),
    "loop": "'loop' can be used between {% for %} and {% endfor %}",
    **dict.fromkeys(("null", "nil", "NULL", "undefined"), "write 'none'"),
    **dict.fromkeys(("yes", "TRUE"), "write 'true'"),
    **dict.fromkeys(("no", "FALSE"), "write 'false'"),
}


@dataclass(frozen=True)
class Scope:
    names: Mapping[str, Type]
    """Each is a Python variable of that name in the generated function."""
    table: TypeTable
    include: Callable[[str, Span], Scalar] | None = None
    """Reads a path relative to the span's file, or raises `Mistake`."""
    reader: Literal["model", "service", "url"] = "model"
    """Who gets the text. Only a model may not get secrets, and in a URL every value is escaped."""

    def fix_for(self, name: str, visible: Iterable[str]) -> str:
        """What to write for a name that is not in scope."""
        fields = {
            field.name: (f"{root}.{field.name}", field.type)
            for root, type_ in reversed(list(self.names.items()))
            for member in kinds.members(type_, self.table)
            for field in kinds.fields(member, self.table).values()
        }
        if name in fields:
            return f"write '{fields[name][0]}'"
        if name in _HOMES:
            return _HOMES[name]
        if any(Choice((name,)) in kinds.members(type_, self.table) for _, type_ in fields.values()):
            return f'put text in quotes: "{name}"'
        known = list(visible)
        if match := closest(name, [*fields, *known]):
            return f"did you mean '{match if match in known else fields[match][0]}'?"
        start = f"start with {listing(known)}, or " if known else ""
        return f'{start}put text in quotes: "{name}"'
