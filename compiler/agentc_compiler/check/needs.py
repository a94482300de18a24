"""The deps that a shared file needs of each agent that imports it."""

from dataclasses import dataclass, field

from agentc_compiler.check import codes
from agentc_compiler.check.checked import Declarations
from agentc_compiler.check.templates.kinds import fields
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import (
    UNCONSTRAINED,
    UNKNOWN,
    Choice,
    Constraints,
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
from agentc_compiler.load.module_spec import SharedSpec

_WIDER = {"url": "string", "email": "string", "integer": "number"}
_KINDS = {str: ("string",), bool: ("boolean",), int: ("integer", "number"), float: ("number",)}


def check_needs_can_be_met(spec: SharedSpec, report: Report) -> None:
    for _, dep in spec.deps or ():
        for key in ("default", "env"):
            if dep and getattr(dep, key):
                message = "a shared file only says which deps it needs"
                report.error(codes.MISPLACED_KEY, dep.key_span(key), message, f"give '{key}' in each agent")
        if dep and dep.fields is not None:
            message = "an agent could not name this object's type"
            report.error(codes.MISPLACED_KEY, dep.key_span("fields"), message, "define it under 'types', by name")


def check_needs(agent: Declarations, report: Report) -> None:
    offered = _deps(agent)
    if offered is None:
        return
    for shared, span in agent.imports.files:
        for name, needed in (_deps(shared.declarations) or {}).items():
            if UNKNOWN in reachable([needed.type], shared.declarations.table):
                continue
            given, words = offered.get(name), describe(needed.type, shared.declarations.table)
            if given is None:
                message, help = f"{shared.path} needs the dep '{name}'", f"add '{name}: {words}' under 'deps'"
            elif not Fit(agent.table, agent.table).holds(given.type, needed.type):
                message = f"{shared.path} needs the dep '{name}' to be {words}, within the same limits"
                help = f"define it as that file does; here it is {describe(given.type, agent.table)}"
            else:
                continue
            report.error(codes.UNMET_NEED, span, message, help)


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
                return wanted in (kind, _WIDER.get(kind)) and _within(limits, required)
            case Choice(values), Choice(allowed):
                return set(map(repr, values)) <= set(map(repr, allowed))
            case Choice(values), Primitive(wanted, required):
                return required == UNCONSTRAINED and all(wanted in _KINDS[type(value)] for value in values)
            case ListOf(item, limits), ListOf(wanted_item, required):
                return _within(limits, required) and self._items(item, wanted_item)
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


def _within(limits: Constraints, required: Constraints) -> bool:
    lows = (limits.minimum, required.minimum), (limits.min_length, required.min_length)
    highs = (limits.maximum, required.maximum), (limits.max_length, required.max_length)
    return (
        required.pattern in (None, limits.pattern)
        and all(bound is None or (own is not None and own >= bound) for own, bound in lows)
        and all(bound is None or (own is not None and own <= bound) for own, bound in highs)
    )


def _is_json(type_: Type) -> bool:
    plain = ("string", "url", "email", "integer", "number", "boolean", "null", "json")
    return type_.kind in plain if isinstance(type_, Primitive) else not isinstance(type_, Named | PythonClass)


def _deps(declarations: Declarations) -> dict[str, Field] | None:
    deps = declarations.deps.type
    definition = declarations.table[deps.name] if isinstance(deps, Named) else None
    return {each.name: each for each in definition.fields} if isinstance(definition, ObjectDefinition) else None
