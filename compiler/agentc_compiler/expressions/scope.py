"""What a template may refer to."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from jinja2 import nodes

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing, write_instead
from agentc_compiler.expressions.context import Context
from agentc_compiler.ir.types import Choice, Type, TypeTable
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds

_HOMES = {
    "calls": "'calls' can be used in checks, 'approval', 'when' and tests, and under 'http'",
    "denied": "'denied' can be used in checks, 'approval', 'when' and tests, and under 'http'",
    "args": "'args' can be used inside a tool",
    "output": "'output' can be used in 'output_checks' and tests",
    "prompt": "'prompt' can be used in 'input_checks'",
    "schema": "'schema' can be used in the template of 'output_mode: {prompted: ...}'",
    "input": "declare the fields under 'input' first",
    "deps": "declare the fields under 'deps' first",
    **dict.fromkeys(("ctx", "self", "this"), "remove it and its dot: names start with 'deps', 'input' or 'run'"),
    **dict.fromkeys(("env", "secrets", "vars"), "declare the value under 'deps', and write deps.NAME"),
    "steps": "'steps' can be used in a workflow's steps; hand a step's value on under 'args', 'input' or 'deps'",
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
    include: Callable[[str, Span], Scalar]
    """Reads a path relative to the span's file, or raises `Mistake`."""
    reader: Literal["model", "service", "url"] = "model"
    """Who gets the text. Only a model may not get secrets, and in a URL every value is escaped."""
    context: Context | None = None
    """For an expression among a workflow's steps: the variables around it, and what is known of them."""
    advice: Callable[[str], str | None] | None = None
    """For a name that is not known, where the usual advice would mislead."""

    def can_be_guarded(self, expression: nodes.Node) -> bool:
        """Whether an earlier step of a workflow can test this."""
        names = {node.name for node in expression.find_all(nodes.Name)}
        return self.context is not None and bool(names) and names <= {"steps", "input", "deps"}

    def fix_for(self, name: str, visible: Iterable[str]) -> str:
        """What to write for a name that is not in scope."""
        if self.advice and (advice := self.advice(name)):
            return advice
        fields = {
            field.name: (f"{root}.{field.name}", field.type)
            for root, type_ in reversed(list(self.names.items()))
            for member in kinds.members(type_, self.table)
            for field in kinds.fields(member, self.table).values()
        }
        if name in fields:
            return write_instead(name, fields[name][0])
        if name == "input" and "prompt" in self.names:
            return "write 'prompt', since this agent takes text"
        if name in ("calls", "denied") and "prompt" in self.names:
            return "no tool has been called yet when 'input_checks' are made"
        if name in _HOMES:
            return _HOMES[name]
        if any(Choice((name,)) in kinds.members(type_, self.table) for _, type_ in fields.values()):
            return f'put text in quotes: "{name}"'
        known = list(visible)
        if match := closest(name, [*fields, *known]):
            return did_you_mean(name, match if match in known else fields[match][0])
        start = f"start with {listing(known)}, or " if known else ""
        return f'{start}put text in quotes: "{name}"'
