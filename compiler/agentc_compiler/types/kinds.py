"""Types as templates see them: a set of members, each of one kind."""

from collections.abc import Iterable

from agentc_compiler.ir import types
from agentc_compiler.ir.types import Choice, ListOf, MapOf, Named, Primitive, PythonClass, Type, TypeTable

DECIMAL = Primitive("decimal")
DATE = Primitive("date")
DATETIME = Primitive("datetime")
NOTHING = types.Union(())
"""The items of `[]`."""

NUMERIC = frozenset({"integer", "number", "decimal"})
CLASSES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "decimal": "filters.Decimal",
    "date": "filters.date",
    "datetime": "filters.datetime",
    "uuid": "filters.UUID",
    "secret": "filters.SecretStr",
    "list": "list",
    "map": "dict",
    "null": "None",
}
_OF_CONSTANT = {str: "string", bool: "boolean", int: "integer", float: "number"}


def members(type_: Type, table: TypeTable) -> tuple[Type, ...]:
    """The alternatives, with each allowed value as one of its own."""
    found: list[Type] = []
    for member in types.alternatives(type_, table):
        if isinstance(member, Choice):
            # Booleans stay whole, since true and 1 are one key to Python.
            found += [types.BOOLEAN if isinstance(value, bool) else Choice((value,)) for value in member.values]
        else:
            found.append(member)
    return tuple(dict.fromkeys(found))


def apart_from_null(type_: Type, table: TypeTable) -> set[str]:
    """The kinds of its members."""
    return {*map(kind, members(type_, table))} - {"null"}


def kind(member: Type) -> str:
    match member:
        case Primitive("file"):
            return "live"
        case Primitive(name):
            return "string" if name in ("url", "email") else name
        case Choice(values):
            return _OF_CONSTANT[type(values[0])]
        case ListOf():
            return "list"
        case MapOf():
            return "map"
        case Named():
            return "object"
        case PythonClass():
            return "live"
    return "unknown"


def class_of(member: Type) -> str:
    return member.name if isinstance(member, Named) else CLASSES.get(kind(member), "object")


def either(*options: Type) -> Type:
    """A union in which `[]` and `{}` give way to other lists and maps."""
    joined = types.union(*options)
    if not isinstance(joined, types.Union):
        return joined
    typed = [member for member in joined.members if member not in (ListOf(NOTHING), MapOf(NOTHING))]
    return types.union(*typed) if any(isinstance(member, ListOf | MapOf) for member in typed) else joined


def widened(type_: Type, table: TypeTable) -> Type:
    """With `string` for allowed texts, and so on."""
    plain = {"string": types.STRING, "integer": types.INTEGER, "number": types.NUMBER}
    return types.union(*(plain[kind(m)] if isinstance(m, Choice) else m for m in members(type_, table)))


def annotation(type_: Type, table: TypeTable, depth: int = 0) -> str:
    """For a local variable. Collections are the read-only ones, which accept narrower items."""

    def of(member: Type) -> str:
        if isinstance(member, ListOf | MapOf) and depth > 8:
            return "object"  # An alias may hold itself.
        if isinstance(member, ListOf):
            return f"filters.Sequence[{annotation(member.item, table, depth + 1)}]"
        if isinstance(member, MapOf):
            return f"filters.Mapping[str, {annotation(member.value, table, depth + 1)}]"
        return class_of(member)

    if isinstance(type_, Named):
        return type_.name
    names = sorted(dict.fromkeys(map(of, members(type_, table))), key=lambda name: name == "None")
    return "object" if "object" in names or not names else " | ".join(names)


def describe(options: Iterable[Type], table: TypeTable) -> str:
    listed = list(options)
    values = tuple(value for member in listed if isinstance(member, Choice) for value in member.values)
    others = [member for member in listed if not isinstance(member, Choice)]
    if len(values) == 1:
        return types.describe(widened(types.union(*listed), table), table)
    return types.describe(types.union(*([Choice(values)] if values else []), *others), table)


def holds_live_object(type_: Type, table: TypeTable) -> bool:
    seen: set[Type] = set()
    pending = [type_]
    while pending:
        for member in set(types.alternatives(pending.pop(), table)) - seen:
            seen.add(member)
            if kind(member) == "live":
                return True
            if isinstance(member, ListOf | MapOf):
                pending.append(member.item if isinstance(member, ListOf) else member.value)
            pending += [field.type for field in fields(member, table).values()]
    return False


def fields(member: Type, table: TypeTable) -> dict[str, types.Field]:
    definition = table[member.name] if isinstance(member, Named) else None
    return {field.name: field for field in definition.fields} if isinstance(definition, types.ObjectDefinition) else {}
