"""The types at the edges of a run: deps, input, output, and each tool's arguments and result."""

from agentc_compiler.check import codes
from agentc_compiler.check.checked import Declarations, Imports, ResolvedType, ToolSignature
from agentc_compiler.check.databases import Databases
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions.cursor import Around
from agentc_compiler.ir.types import (
    STRING,
    UNKNOWN,
    AliasDefinition,
    Field,
    Named,
    Type,
    reachable,
    tagged_members,
)
from agentc_compiler.project.python_references import allowed
from agentc_compiler.python.names import class_name
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.module import ModuleSpec
from agentc_compiler.spec.reading.sections import Entries, Section
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.cursor import tell
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.types.codes import ENDLESS_TYPE
from agentc_compiler.types.definitions import Definitions
from agentc_compiler.types.field_maps import TypeResolver
from agentc_compiler.types.kinds import fields as fields_of
from agentc_compiler.types.references import record_fixed
from agentc_compiler.types.uses import TypeUse, check_places, check_uses, endless_types

UNREADABLE = ResolvedType(UNKNOWN)


class Signatures:
    """Resolves the types of one file. Ask for those at its edges, and then `finish`."""

    def __init__(self, spec: ModuleSpec, imports: Imports, project_context: ProjectContext, report: Report) -> None:
        self._spec = spec
        self.imports = imports
        self.project_context = project_context
        self.report = report
        self.databases = Databases(spec, imports, project_context, report)
        self.definitions = Definitions()
        self._table = self.definitions.table
        self._types = TypeResolver(self.definitions, report)
        self._types.lenient = not imports.whole or (spec.types is None and spec.has("types"))
        self._edges: list[ResolvedType] = []
        self._input_type: Type | None = None
        for shared, _ in imports.files:
            self.definitions.adopt(shared.definitions)
            self._types.named |= shared.declarations.named
            declared = (key for key, _ in shared.spec.types or ())
            self._types.defined_at |= {key.text: key.span for key in declared}
        self._types.declare(spec.types or Entries())
        self._uses_by_key: list[tuple[str, list[TypeUse]]] = [("types", self._types.take_uses())]
        schema = spec.deps_schema if isinstance(spec, AgentSpec) else None
        self._deps = self._edge("deps", self._arguments("Deps", spec, "deps", spec.deps, schema))

    def input(self, spec: AgentSpec) -> ResolvedType | None:
        if not spec.has("input"):
            return None
        self._input_type = (found := self._edge("input", self._input(spec))).type
        return found

    def output(self, spec: AgentSpec) -> ResolvedType:
        return self._edge("output", self._output(spec))

    def labels(self, spec: AgentSpec) -> dict[str, Type]:
        """What each eval's `expected` says."""
        found = {}
        for name, each in spec.evals or ():
            if each and each.has("expected"):
                owner = self.definitions.reserve(class_name(name.text, "labels"))
                found[name.text] = self._edge(
                    "expected", self._arguments(owner, each, "expected", each.expected, None)
                ).type
        return found

    def params(self, tool: str, spec: ToolSpec) -> ResolvedType:
        name = self.definitions.reserve(class_name(tool, "args"))
        return self._edge("params", self._arguments(name, spec, "params", spec.params, spec.params_schema))

    def returns(self, tool: str, spec: ToolSpec, *, is_own: bool = False) -> ResolvedType | None:
        """`is_own` is for a result that the spec itself writes out."""
        if not spec.returns:
            return self._edge("returns", UNREADABLE) if spec.has("returns") else None
        type_ = self._types.type_of(spec.returns, (tool, "result"))
        self._types.uses.append(TypeUse(type_, spec.returns, spec.span("returns")))
        if not is_own:
            record_fixed(
                self.report, type_, self._table, f"is a name in what '{tool}' returns, which the spec does not choose"
            )
        return self._edge("returns", ResolvedType(type_))

    @property
    def cited_at(self) -> Span | None:
        return self._types.cited_at

    def of_step(self, key: str, spec: FieldSpec, path: tuple[str, ...]) -> Type:
        """What a step's `returns` or `type` says."""
        type_ = self._types.type_of(spec, path)
        is_tagged = key == "type" and bool(tagged_members(type_, self._table))
        self._types.uses.append(TypeUse(type_, spec, spec.span(), check_unions=not is_tagged))
        return self._edge(key, ResolvedType(type_)).type

    def scopes_before_tools(self) -> Scopes:
        """For an expression that decides a tool's type. `calls` and `denied` have no types yet."""
        project, files, deps = self.project_context.project, self.project_context.files, self._deps.type
        return Scopes(project, files, self.report, table=self._table, deps=deps, input=self._input_type, tools=None)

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
        tell(self._spec.span(), lambda: Around(self._spec.span().start, self.scopes_before_tools().scope({})))
        if not tools_known:
            self._edges.append(UNREADABLE)
        self._edges += (typed for tool in tools for typed in (tool.source.args, tool.source.returns) if typed)
        check_uses([use for _, uses in self._uses_by_key for use in uses], self._table, self.report)
        for key, uses in self._uses_by_key[1:]:
            check_places(uses, key, self._table, self.report)
        self._check_declared()
        self.databases.check_unused(tools_known=tools_known)
        for reference in self._types.classes:
            with self.report.catching():
                allowed(reference, self.project_context.project)
        named = {key.text: self._types.named[key.text] for key, _ in self._spec.types or ()}
        return Declarations(self.imports, self._table, named, self._types.classes, self._deps, tools, tools_known)

    def _edge(self, key: str, typed: ResolvedType) -> ResolvedType:
        self._uses_by_key.append((key, self._types.take_uses()))
        self._edges.append(typed)
        return typed

    def _arguments(
        self, name: str, owner: Section, key: str, fields: Entries[FieldSpec] | None, schema: Node | None
    ) -> ResolvedType:
        """Values that are passed in, where a field that is not listed is an error."""
        if schema:
            return UNREADABLE if owner.has(key) else self._schema(name, schema, need_object=True)
        if fields is None and owner.has(key, f"{key}_schema"):
            return UNREADABLE
        return ResolvedType(self._types.fields(name, fields or Entries(), "forbid", live=key == "deps"))

    def _input(self, spec: AgentSpec) -> ResolvedType:
        if spec.input is None or spec.input.has("fields"):
            return self._arguments("Input", spec, "input", spec.input.fields if spec.input else None, None)
        type_ = self._types.type_of(spec.input, ("Input",))
        self._types.uses.append(TypeUse(type_, spec.input, spec.span("input")))
        self.definitions.define(AliasDefinition("Input", type_))
        return ResolvedType(type_)

    def _output(self, spec: AgentSpec) -> ResolvedType:
        if spec.output_schema:
            return UNREADABLE if spec.has("output") else self._schema("Output", spec.output_schema, need_object=False)
        if spec.output is None and spec.has("output", "output_schema"):
            return UNREADABLE
        if spec.output and spec.output.fields is not None:
            return ResolvedType(self._types.fields("Output", spec.output.fields, "ignore"))
        type_ = self._types.type_of(spec.output, ("Output",)) if spec.output else STRING
        if spec.output:
            untagged = not tagged_members(type_, self._table)
            self._types.uses.append(TypeUse(type_, spec.output, spec.span("output"), check_unions=untagged))
        self.definitions.define(AliasDefinition("Output", type_))
        return ResolvedType(type_)

    def _schema(self, name: str, node: Node, *, need_object: bool) -> ResolvedType:
        from agentc_compiler.types.json_schema import import_schema  # Only specs with JSON Schema wait for it.

        path = node.value if isinstance(node, Scalar) and isinstance(node.value, str) else None
        try:
            schema = self.project_context.files.data(path, node.span) if path else node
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
            load=self.project_context.files.data,
        )
        return ResolvedType(imported.type, imported) if imported else UNREADABLE

    def _check_declared(self) -> None:
        used = reachable((edge.type for edge in self._edges), self._table)
        endless = endless_types(self._table)
        is_sole_user = type(self._spec) is AgentSpec  # A workflow shares its types with its agents.
        for key, _ in self._spec.types or ():
            if not isinstance(named := self._types.named.get(key.text), Named):
                continue
            if named.name in endless:
                message = f"every {key.text} would have to hold another {key.text}, without end"
                help = "make the field that leads back optional, or a list"
                self.report.error(ENDLESS_TYPE, key.span, message, help)
            elif is_sole_user and named not in used and UNKNOWN not in used:
                self.report.warning(codes.UNUSED_TYPE, key.span, f"nothing uses '{key.text}'", "use it or remove it")
