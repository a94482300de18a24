"""The deps that a shared file or a bundle needs of each agent that uses it."""

from dataclasses import dataclass, field

from agentc_compiler.check import codes
from agentc_compiler.check.checked import Declarations
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.templates.kinds import fields
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import (
    JSON_KINDS,
    UNCONSTRAINED,
    UNKNOWN,
    WIDER_KINDS,
    Choice,
    Field,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    PythonClass,
    Type,
    TypeTable,
    alternatives,
    describe,
    reachable,
)
from agentc_compiler.load.capability_spec import BundleSpec, inline_bundles
from agentc_compiler.load.module_spec import ModuleSpec, SharedSpec

_KINDS = {str: ("string",), bool: ("boolean",), int: ("integer", "number"), float: ("number",)}


def check_needs_can_be_met(spec: SharedSpec | BundleSpec, report: Report) -> None:
    for _, dep in spec.deps or ():
        for key in ("default", "env"):
            if dep and getattr(dep, key):
                message = "a shared file or bundle only says which deps it needs"
                report.error(codes.MISPLACED_KEY, dep.key_span(key), message, f"give '{key}' in each agent")
        if dep and dep.fields is not None:
            message = "an agent could not name this object's type"
            report.error(codes.MISPLACED_KEY, dep.key_span("fields"), message, "define it under 'types', by name")


def check_needs(user: Declarations, report: Report, *, bundles_only: bool = False) -> None:
    offered = _deps(user)
    for shared, span in user.imports.files:
        if offered is not None and (shared.bundle_id or not bundles_only):
            for name, needed in (_deps(shared.declarations) or {}).items():
                if problem := _unmet(needed, shared.declarations.table, offered.get(name), user.table):
                    report.error(codes.UNMET_NEED, span, f"{shared.path} {problem[0]}", problem[1])


def check_bundle_needs(spec: ModuleSpec, signatures: Signatures) -> None:
    offered, table = signatures.deps_fields(), signatures.definitions.table
    for bundle in inline_bundles(spec.capabilities):
        check_needs_can_be_met(bundle, signatures.report)
        if bundle.deps and offered is not None:
            needs = signatures.needs(bundle.deps)
            for key, _ in bundle.deps:
                if problem := _unmet(needs[key.text], table, offered.get(key.text), table):
                    signatures.report.error(codes.UNMET_NEED, key.span, f"this bundle {problem[0]}", problem[1])


def _unmet(needed: Field, its_table: TypeTable, given: Field | None, table: TypeTable) -> tuple[str, str] | None:
    """The end of a message, and the fix."""
    if UNKNOWN in reachable([needed.type], its_table):
        return None
    name, words = needed.name, describe(needed.type, its_table)
    if given is None:
        return f"needs the dep '{name}'", f"add '{name}: {words}' under 'deps'"
    if Fit(table, table).holds(given.type, needed.type):
        return None
    help = f"define the two alike; here it is {describe(given.type, table)}"
    return f"needs the dep '{name}' to be {words}, within the same limits", help


@dataclass(frozen=True)
class Fit:
    """Whether every value of one type is a value of another. Unless `by_shape`, as mypy will judge it too."""

    given: TypeTable
    needed: TypeTable
    by_shape: bool = False
    """The value is validated anew, so an object needs only the right fields."""
    _assumed: set[tuple[str, str]] = field(default_factory=set)

    def holds(self, given: Type, needed: Type) -> bool:
        options = alternatives(needed, self.needed)
        return all(any(self._member(one, option) for option in options) for one in alternatives(given, self.given))

    def _member(self, given: Type, needed: Type) -> bool:
        match given, needed:
            case Primitive() | Choice() | ListOf() | MapOf(), Primitive("json") if self.by_shape:
                return all(map(_is_json, reachable([given], self.given)))
            case Named(name), Named(wanted) if self.by_shape:
                return self._object(name, wanted)
            case Primitive(kind, limits), Primitive(wanted, required):
                return wanted in (kind, WIDER_KINDS.get(kind)) and limits.within(required)
            case Choice(values), Choice(allowed):
                return set(map(repr, values)) <= set(map(repr, allowed))
            case Choice(values), Primitive(wanted, required):
                return required == UNCONSTRAINED and all(wanted in _KINDS[type(value)] for value in values)
            case ListOf(item, limits), ListOf(wanted_item, required):
                return limits.within(required) and self._items(item, wanted_item)
            case MapOf(value), MapOf(wanted_value):
                return self._items(value, wanted_value)
        return given in (needed, UNKNOWN) or needed == UNKNOWN

    def _items(self, given: Type, needed: Type) -> bool:
        if self.by_shape:
            return self.holds(given, needed)
        # Python's lists and maps can be changed, so their items may be no narrower either.
        return set(alternatives(given, self.given)) == set(alternatives(needed, self.needed))

    def _object(self, name: str, wanted: str) -> bool:
        if (name, wanted) in self._assumed:  # It holds itself.
            return True
        own, needed = fields(Named(name), self.given), fields(Named(wanted), self.needed)
        if not needed.keys() >= own.keys() >= {key for key, each in needed.items() if each.required}:
            return False
        self._assumed.add((name, wanted))
        if not (fit := all(self.holds(each.type, needed[key].type) for key, each in own.items())):
            self._assumed.remove((name, wanted))
        return fit


def _is_json(type_: Type) -> bool:
    return type_.kind in JSON_KINDS if isinstance(type_, Primitive) else not isinstance(type_, Named | PythonClass)


def _deps(declarations: Declarations) -> dict[str, Field] | None:
    deps = declarations.deps.type
    definition = declarations.table[deps.name] if isinstance(deps, Named) else None
    return {each.name: each for each in definition.fields} if isinstance(definition, ObjectDefinition) else None
