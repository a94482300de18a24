"""The types at the edges of a run: deps, input, output, and each tool's arguments and result."""

from agentc_compiler.check import codes
from agentc_compiler.check.bindings import allowed
from agentc_compiler.check.checked import Declarations, Imports, ToolSignature, Typed
from agentc_compiler.check.definitions import Definitions
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.templates.kinds import fields as fields_of
from agentc_compiler.check.type_uses import TypeUse, check_places, check_uses, endless_types
from agentc_compiler.check.types import TypeResolver
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.types import (
    STRING,
    UNKNOWN,
    AliasDefinition,
    Field,
    Named,
    reachable,
    tagged_members,
)
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.field_spec import FieldSpec
from agentc_compiler.load.module_spec import ModuleSpec
from agentc_compiler.load.sections import Entries, Section
from agentc_compiler.load.tool_spec import ToolSpec
from agentc_compiler.names import class_name
from agentc_compiler.nodes import Node, Scalar

UNREADABLE = Typed(UNKNOWN)


class Signatures:
    """Resolves the types of one file. Ask for those at its edges, and then `finish`."""

    def __init__(self, spec: ModuleSpec, imports: Imports, surroundings: Surroundings, report: Report) -> None:
        self._spec = spec
        self.imports = imports
        self.surroundings = surroundings
        self.report = report
        self.definitions = Definitions()
        self._table = self.definitions.table
        self._types = TypeResolver(self.definitions, report)
        self._types.lenient = not imports.whole or (spec.types is None and spec.has("types"))
        self._edges: list[Typed] = []
        for shared, _ in imports.files:
            self.definitions.adopt(shared.definitions)
            self._types.named |= shared.declarations.named
        self._types.declare(spec.types or Entries())
        self._uses_by_key: list[tuple[str, list[TypeUse]]] = [("types", self._types.take_uses())]
        schema = spec.deps_schema if isinstance(spec, AgentSpec) else None
        self._deps = self._edge("deps", self._arguments("Deps", spec, "deps", spec.deps, schema))

    def input(self, spec: AgentSpec) -> Typed | None:
        if not spec.has("input"):
            return None
        return self._edge("input", self._arguments("Input", spec, "input", spec.input, None))

    def output(self, spec: AgentSpec) -> Typed:
        return self._edge("output", self._output(spec))

    def params(self, tool: str, spec: ToolSpec) -> Typed:
        name = self.definitions.reserve(class_name(tool, "args"))
        return self._edge("params", self._arguments(name, spec, "params", spec.params, spec.params_schema))

    def returns(self, tool: str, spec: ToolSpec) -> Typed | None:
        if not spec.returns:
            return self._edge("returns", UNREADABLE) if spec.has("returns") else None
        type_ = self._types.type_of(spec.returns, (tool, "result"))
        self._types.uses.append(TypeUse(type_, spec.returns, spec.span("returns")))
        return self._edge("returns", Typed(type_))

    def deps_fields(self) -> dict[str, Field] | None:
        return fields_of(self._deps.type, self._table) if isinstance(self._deps.type, Named) else None

    def needs(self, fields: Entries[FieldSpec]) -> dict[str, Field]:
        """The deps that a bundle lists. They become no class."""
        named = self._types.fields(self.definitions.reserve("Needs"), fields, "forbid", live=True)
        self._uses_by_key.append(("deps", self._types.take_uses()))
        found = fields_of(named, self._table)
        del self._table[named.name]
        return found

    def finish(self, tools: list[ToolSignature], *, tools_known: bool) -> Declarations:
        if not tools_known:
            self._edges.append(UNREADABLE)
        self._edges += (typed for tool in tools for typed in (tool.source.args, tool.source.returns) if typed)
        check_uses([use for _, uses in self._uses_by_key for use in uses], self._table, self.report)
        for key, uses in self._uses_by_key[1:]:
            check_places(uses, key, self._table, self.report)
        self._check_declared()
        for reference in self._types.classes:
            with self.report.catching():
                allowed(reference, self.surroundings.project)
        named = {key.text: self._types.named[key.text] for key, _ in self._spec.types or ()}
        return Declarations(self.imports, self._table, named, self._types.classes, self._deps, tools, tools_known)

    def _edge(self, key: str, typed: Typed) -> Typed:
        self._uses_by_key.append((key, self._types.take_uses()))
        self._edges.append(typed)
        return typed

    def _arguments(
        self, name: str, owner: Section, key: str, fields: Entries[FieldSpec] | None, schema: Node | None
    ) -> Typed:
        """Values that are passed in, where a field that is not listed is an error."""
        if schema:
            return UNREADABLE if owner.has(key) else self._schema(name, schema, need_object=True)
        if fields is None and owner.has(key, f"{key}_schema"):
            return UNREADABLE
        return Typed(self._types.fields(name, fields or Entries(), "forbid", live=key == "deps"))

    def _output(self, spec: AgentSpec) -> Typed:
        if spec.output_schema:
            return UNREADABLE if spec.has("output") else self._schema("Output", spec.output_schema, need_object=False)
        if spec.output is None and spec.has("output", "output_schema"):
            return UNREADABLE
        if spec.output and spec.output.fields is not None:
            return Typed(self._types.fields("Output", spec.output.fields, "ignore"))
        type_ = self._types.type_of(spec.output, ("Output",)) if spec.output else STRING
        if spec.output:
            untagged = not tagged_members(type_, self._table)
            self._types.uses.append(TypeUse(type_, spec.output, spec.span("output"), check_unions=untagged))
        self.definitions.define(AliasDefinition("Output", type_))
        return Typed(type_)

    def _schema(self, name: str, node: Node, *, need_object: bool) -> Typed:
        from agentc_compiler.check.schemas import import_schema  # Only specs with JSON Schema wait for it.

        path = node.value if isinstance(node, Scalar) and isinstance(node.value, str) else None
        try:
            schema = self.surroundings.files.data(path, node.span) if path else node
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            return UNREADABLE
        imported = import_schema(
            schema,
            name,
            self.definitions,
            self.report,
            inline=not path,
            need_object=need_object,
            load=self.surroundings.files.data,
        )
        return Typed(imported.type, imported) if imported else UNREADABLE

    def _check_declared(self) -> None:
        used = reachable((edge.type for edge in self._edges), self._table)
        endless = endless_types(self._table)
        for key, _ in self._spec.types or ():
            if not isinstance(named := self._types.named.get(key.text), Named):
                continue
            if named.name in endless:
                message = f"every {key.text} would have to hold another {key.text}, without end"
                help = "make the field that leads back optional, or a list"
                self.report.error(codes.ENDLESS_TYPE, key.span, message, help)
            elif isinstance(self._spec, AgentSpec) and named not in used and UNKNOWN not in used:
                self.report.warning(codes.UNUSED_TYPE, key.span, f"nothing uses '{key.text}'", "use it or remove it")
