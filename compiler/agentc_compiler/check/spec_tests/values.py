"""Holds the values that a test spells out to the spec's types."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import replace

from agentc_compiler.check.checked import ResolvedType
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    FILE,
    NULL,
    UNKNOWN,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Type,
    TypeTable,
    alternatives,
    reachable,
)
from agentc_compiler.project.codes import MISSING_FILE
from agentc_compiler.project.files import Files
from agentc_compiler.syntax.cursor import want
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types.references import record_value
from agentc_runtime.for_compiler import Validator, message_with_path

_JSON_FRACTION = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")
_ANY_FILE = "https://example.com/file.png"


def json_of(node: Node) -> str:
    """With each fraction's digits as they were written."""
    if isinstance(node, Mapping):
        return f"{{{','.join(f'{json.dumps(key)}:{json_of(value)}' for key, value in node.values.items())}}}"
    if isinstance(node, Sequence):
        return f"[{','.join(map(json_of, node.items))}]"
    is_fraction = isinstance(node.value, float) and _JSON_FRACTION.fullmatch(node.text)
    return node.text if is_fraction else json.dumps(node.value)


class Values:
    def __init__(self, table: TypeTable, files: Files, report: Report) -> None:
        """The report gets only the names in the values that fit."""
        self.report = report
        self._table = table
        self._files = files

    def among(self, table: TypeTable, report: Report | None = None) -> "Values":
        """For the types of another agent."""
        return Values(table, self._files, report or self.report)

    def misfits(self, node: Node, typed: ResolvedType, what: str, *, optional: Container[str] = ()) -> list[Diagnostic]:
        """The fields named `optional` may be left out, whatever the type says."""
        want(node, typed.type, self._table)
        if UNKNOWN in reachable([typed.type], self._table):
            return []
        found: list[Diagnostic] = []
        if typed.imported:
            schema = typed.imported.exact or json_schema(typed.type, self._table)
        else:
            node, schema = (
                self._walked(node, typed.type, what, found),
                json_schema(typed.type, self._table, closed=True),
            )
        if isinstance(required := schema.get("required"), list):
            schema = {**schema, "required": [name for name in required if name not in optional]}
        if not (found := found or list(self._against(Validator(schema), node, what))):
            record_value(self.report, node, typed.type, self._table)
        return found

    def _against(self, validator: Validator, node: Node, what: str) -> Iterator[Diagnostic]:
        for problem in validator(node.plain()):
            inner = node
            for step in problem.location:
                if isinstance(inner, Mapping) and str(step) in inner.values:
                    inner = inner.values[str(step)]
                elif isinstance(inner, Sequence) and isinstance(step, int):
                    inner = inner.items[step]
            if problem.message.endswith(" is missing"):
                help = "add it"
            elif isinstance(inner, Scalar) and inner.value is not None and "is not a string" in problem.message:
                help = f'put it in quotes: "{inner.text}"'
            else:
                help = "change the value, or its type in the spec"
            yield _error(inner.span, f"{what} does not fit the spec: {message_with_path(problem)}", help)

    def _walked(self, node: Node, type_: Type, what: str, found: list[Diagnostic]) -> Node:
        """Finds what a schema puts less well, or not at all. Paths of files come back as URLs."""
        match [option for option in alternatives(type_, self._table) if option != NULL], node:
            case [ListOf(item)], Sequence(items):
                return replace(node, items=tuple(self._walked(each, item, what, found) for each in items))
            case [MapOf(item)], Mapping(values):
                return replace(node, values={key: self._walked(v, item, what, found) for key, v in values.items()})
            case [Named(name)], Mapping(values, keys) if isinstance(owner := self._table[name], ObjectDefinition):
                fields = {field.name: field.type for field in owner.fields}
                for key in values.keys() - fields.keys() if owner.extra != "allow" else ():
                    found.append(_error(keys[key].span, f"{what} has no field '{key}'", suggestion(key, fields)))
                known = {key: self._walked(v, fields[key], what, found) for key, v in values.items() if key in fields}
                return replace(node, values=values | known)
            case options, Scalar(str(path)) if FILE in options and not re.match("https?://|data:", path):
                if not self._files.has(path, node.span):
                    message, help = f"the project has no file '{path}'", "a path starts from the folder of the spec"
                    found.append(Diagnostic("error", MISSING_FILE, node.span, message, help))
                return replace(node, value=_ANY_FILE)
        return node


def _error(span: Span, message: str, help: str) -> Diagnostic:
    return Diagnostic("error", INVALID_TEST, span, message, help)
