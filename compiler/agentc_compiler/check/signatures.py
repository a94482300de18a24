"""The types at the edges of a run: deps, input, output, and each tool's arguments and result."""

from dataclasses import dataclass

from agentc_compiler.check import codes
from agentc_compiler.check.checked import ToolSignature, Typed
from agentc_compiler.check.definitions import Definitions
from agentc_compiler.check.schemas import import_schema
from agentc_compiler.check.type_uses import TypeUse, check_uses, endless_types
from agentc_compiler.check.types import TypeResolver
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.agent import PythonReference
from agentc_compiler.ir.types import (
    STRING,
    UNKNOWN,
    AliasDefinition,
    Named,
    TypeTable,
    reachable,
    tagged_members,
)
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.field_spec import FieldSpec
from agentc_compiler.load.files import Files
from agentc_compiler.load.sections import Entries, Section
from agentc_compiler.load.tool_spec import ToolSpec
from agentc_compiler.names import class_name, field_names
from agentc_compiler.nodes import Node, Scalar

_UNREADABLE = Typed(UNKNOWN)


@dataclass(frozen=True)
class Signatures:
    table: TypeTable
    classes: list[PythonReference]
    deps: Typed
    input: Typed | None
    output: Typed
    tools: list[ToolSignature]


def check_signatures(spec: AgentSpec, files: Files, report: Report) -> Signatures:
    return _SignatureChecker(files, report).check(spec)


class _SignatureChecker:
    def __init__(self, files: Files, report: Report) -> None:
        self._files = files
        self._report = report
        self._definitions = Definitions()
        self._table = self._definitions.table
        self._types = TypeResolver(self._definitions, report)

    def check(self, spec: AgentSpec) -> Signatures:
        if spec.types:
            self._types.declare(spec.types)
        self._types.lenient = spec.types is None and spec.has("types", "imports")
        deps = self._arguments("Deps", spec, "deps", spec.deps, spec.deps_schema)
        input_ = self._arguments("Input", spec, "input", spec.input, None) if spec.has("input") else None
        output = self._output(spec)
        python_names = field_names(key.text for key, _ in spec.tools or ())
        tools = [self._tool(key.text, python_names[key.text], tool) for key, tool in spec.tools or ()]
        check_uses(self._types.uses, self._table, self._report)
        edges = [deps, input_, output, *(edge for tool in tools for edge in (tool.args, tool.returns))]
        self._check_declared(spec, [edge for edge in edges if edge])
        return Signatures(self._table, self._types.classes, deps, input_, output, tools)

    def _arguments(
        self, name: str, owner: Section, key: str, fields: Entries[FieldSpec] | None, schema: Node | None
    ) -> Typed:
        """Values that are passed in, where a field that is not listed is an error."""
        if schema:
            return _UNREADABLE if owner.has(key) else self._schema(name, schema, need_object=True)
        if fields is None and owner.has(key, f"{key}_schema"):
            return _UNREADABLE
        return Typed(self._types.fields(name, fields or Entries(), "forbid", live=key == "deps"))

    def _output(self, spec: AgentSpec) -> Typed:
        if spec.output_schema:
            return _UNREADABLE if spec.has("output") else self._schema("Output", spec.output_schema, need_object=False)
        if spec.output is None and spec.has("output", "output_schema"):
            return _UNREADABLE
        if spec.output and spec.output.fields is not None:
            return Typed(self._types.fields("Output", spec.output.fields, "ignore"))
        type_ = self._types.type_of(spec.output, ("Output",)) if spec.output else STRING
        if spec.output and not tagged_members(type_, self._table):
            self._types.uses.append(TypeUse(type_, spec.output, spec.span("output")))
        self._definitions.define(AliasDefinition("Output", type_))
        return Typed(type_)

    def _tool(self, name: str, python_name: str, spec: ToolSpec | None) -> ToolSignature:
        if spec is None:
            return ToolSignature(name, python_name, None, _UNREADABLE, _UNREADABLE)
        args_name = self._definitions.reserve(class_name(name, "args"))
        args = self._arguments(args_name, spec, "params", spec.params, spec.params_schema)
        returns = _UNREADABLE if spec.has("returns") else None
        if spec.returns:
            returns = Typed(self._types.type_of(spec.returns, (name, "result")))
            self._types.uses.append(TypeUse(returns.type, spec.returns, spec.span("returns")))
        return ToolSignature(name, python_name, spec, args, returns)

    def _schema(self, name: str, node: Node, *, need_object: bool) -> Typed:
        path = node.value if isinstance(node, Scalar) and isinstance(node.value, str) else None
        try:
            schema = self._files.data(path, node.span) if path else node
        except Mistake as mistake:
            self._report.add(mistake.diagnostic)
            return _UNREADABLE
        imported = import_schema(
            schema,
            name,
            self._definitions,
            self._report,
            inline=not path,
            need_object=need_object,
            load=self._files.data,
        )
        return Typed(imported.type, imported) if imported else _UNREADABLE

    def _check_declared(self, spec: AgentSpec, edges: list[Typed]) -> None:
        used = reachable((edge.type for edge in edges), self._table)
        endless = endless_types(self._table)
        for key, _ in spec.types or ():
            if not isinstance(named := self._types.named.get(key.text), Named):
                continue
            if named.name in endless:
                message = f"every {key.text} would have to hold another {key.text}, without end"
                help = "make the field that leads back optional, or a list"
                self._report.error(codes.ENDLESS_TYPE, key.span, message, help)
            elif named not in used and UNKNOWN not in used:
                self._report.warning(codes.UNUSED_TYPE, key.span, f"nothing uses '{key.text}'", "use it or remove it")
