"""The deps that a shared file needs of each agent that imports it."""

from agentc_compiler.check import codes
from agentc_compiler.check.checked import Declarations
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import (
    UNCONSTRAINED,
    UNKNOWN,
    Choice,
    Field,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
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
    for _, field in spec.deps or ():
        if field and field.default:
            message = "a shared file only says which deps it needs"
            report.error(codes.MISPLACED_KEY, field.key_span("default"), message, "give the default in each agent")
        if field and field.fields is not None:
            message = "an agent could not name this object's type"
            report.error(codes.MISPLACED_KEY, field.key_span("fields"), message, "define it under 'types', by name")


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
            elif not fits(given.type, needed.type, agent.table):
                message = f"{shared.path} needs the dep '{name}' to be {words}, within the same limits"
                help = f"define it as that file does; here it is {describe(given.type, agent.table)}"
            else:
                continue
            report.error(codes.UNMET_NEED, span, message, help)


def fits(given: Type, needed: Type, table: TypeTable) -> bool:
    """Whether every value of one type is a value of the other, as mypy will judge it too."""
    options = alternatives(needed, table)
    return all(any(_fits(one, option, table) for option in options) for one in alternatives(given, table))


def _fits(given: Type, needed: Type, table: TypeTable) -> bool:
    if given in (needed, UNKNOWN) or needed == UNKNOWN:
        return True
    match given, needed:
        case Primitive(kind, limits), Primitive(wanted, required):
            return wanted in (kind, _WIDER.get(kind)) and required in (limits, UNCONSTRAINED)
        case Choice(values), Choice(allowed):
            return set(map(repr, values)) <= set(map(repr, allowed))
        case Choice(values), Primitive(wanted, required):
            return required == UNCONSTRAINED and all(wanted in _KINDS[type(value)] for value in values)
        case ListOf(item, limits), ListOf(wanted_item, required):
            return required in (limits, UNCONSTRAINED) and _same(item, wanted_item, table)
        case MapOf(value), MapOf(wanted_value):
            return _same(value, wanted_value, table)
    return False


def _same(first: Type, second: Type, table: TypeTable) -> bool:
    """Python's lists and maps can be changed, so their items may be no narrower either."""
    return set(alternatives(first, table)) == set(alternatives(second, table))


def _deps(declarations: Declarations) -> dict[str, Field] | None:
    deps = declarations.deps.type
    definition = declarations.table[deps.name] if isinstance(deps, Named) else None
    return {field.name: field for field in definition.fields} if isinstance(definition, ObjectDefinition) else None
