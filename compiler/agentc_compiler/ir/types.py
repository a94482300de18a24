"""The types of the spec language, whether written in words or as JSON Schema."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from pydantic import JsonValue

from agentc_compiler.diagnostics.source import Span

JsonObject: TypeAlias = dict[str, JsonValue]
Kind = Literal[
    "string",
    "integer",
    "number",
    "boolean",
    "decimal",
    "date",
    "datetime",
    "url",
    "email",
    "uuid",
    "json",
    "null",
    "file",
    "secret",
]
JSON_KINDS = ("string", "url", "email", "integer", "number", "boolean", "null", "json")
"""Those that Python holds as plain JSON."""
WIDER_KINDS = {"url": "string", "email": "string", "integer": "number"}


@dataclass(frozen=True)
class Constraints:
    minimum: int | float | None = None
    maximum: int | float | None = None
    min_length: int | None = None
    """Of a string or a list."""
    max_length: int | None = None
    pattern: str | None = None
    """An unanchored ECMAScript expression, as in JSON Schema."""

    def within(self, outer: "Constraints") -> bool:
        """Whether these limits are at least as tight."""
        lower = (self.minimum, outer.minimum), (self.min_length, outer.min_length)
        upper = (self.maximum, outer.maximum), (self.max_length, outer.max_length)
        return (
            outer.pattern in (None, self.pattern)
            and all(bound is None or (own is not None and own >= bound) for own, bound in lower)
            and all(bound is None or (own is not None and own <= bound) for own, bound in upper)
        )


UNCONSTRAINED = Constraints()


@dataclass(frozen=True)
class Primitive:
    kind: Kind
    constraints: Constraints = UNCONSTRAINED


@dataclass(frozen=True)
class Choice:
    """A list of allowed values."""

    values: tuple[str | int | float | bool, ...]

    def __eq__(self, other: object) -> bool:
        # To Python, 1 equals True.
        return isinstance(other, Choice) and repr(self.values) == repr(other.values)


@dataclass(frozen=True)
class ListOf:
    item: "Type"
    constraints: Constraints = UNCONSTRAINED


@dataclass(frozen=True)
class MapOf:
    value: "Type"


@dataclass(frozen=True)
class Union:
    """Two or more members, none of them a `Union`. `optional T` is a union with `NULL`. Make one with `union`."""

    members: tuple["Type", ...]


@dataclass(frozen=True)
class Named:
    """An entry of the `TypeTable`, by its Python name."""

    name: str


@dataclass(frozen=True)
class PythonClass:
    """A live object in deps."""

    module: str
    name: str


@dataclass(frozen=True)
class Unknown:
    """A type whose mistake is already reported. Anything may be done with it, and it never reaches emit."""


Type: TypeAlias = Primitive | Choice | ListOf | MapOf | Union | Named | PythonClass | Unknown

STRING = Primitive("string")
INTEGER = Primitive("integer")
NUMBER = Primitive("number")
BOOLEAN = Primitive("boolean")
JSON = Primitive("json")
FILE = Primitive("file")
SECRET = Primitive("secret")
NULL = Primitive("null")
UNKNOWN = Unknown()


@dataclass(frozen=True)
class Field:
    name: str
    """As in the spec and on the wire."""
    python_name: str
    type: Type
    """What the attribute holds, so it includes `NULL` where the field may be absent and has no default."""
    required: bool = True
    default: JsonValue = None
    """What an absent field holds, as JSON that fits the type."""
    refuses_null: bool = False
    """JSON Schema's optional property: None stands for absent, and null itself is invalid."""
    description: str | None = None
    examples: tuple[JsonValue, ...] = ()
    env: str | None = None
    """The variable that supplies a dep which the caller leaves out. It comes before the default."""
    span: Span | None = field(default=None, compare=False, repr=False)
    """Where the author named it."""

    def is_among(self, deps_read: Set[str]) -> bool:
        """For a dep, and names as `Compiled.deps_read` gives them."""
        return self.python_name in deps_read or "*" in deps_read


@dataclass(frozen=True)
class ObjectDefinition:
    name: str
    """The Python name."""
    fields: tuple[Field, ...]
    extra: Literal["ignore", "forbid", "allow"] = "ignore"
    description: str | None = None
    spec_name: str | None = None
    """Its name under `types`, if it has one."""
    examples: tuple[JsonValue, ...] = ()
    from_schema: bool = False
    span: Span | None = field(default=None, compare=False, repr=False)
    """Where the author named it."""


@dataclass(frozen=True)
class Citation(ObjectDefinition):
    """The built-in type, whose quote is looked up in the agent's documents."""


@dataclass(frozen=True)
class AliasDefinition:
    """A name for another type. It may reach itself, but only through a list, a map or an object."""

    name: str
    type: Type
    description: str | None = None
    spec_name: str | None = None
    examples: tuple[JsonValue, ...] = ()
    span: Span | None = field(default=None, compare=False, repr=False)


Definition: TypeAlias = ObjectDefinition | AliasDefinition
TypeTable: TypeAlias = Mapping[str, Definition]
"""Definitions by their Python name."""


def union(*types: Type) -> Type:
    members = dict.fromkeys(m for type_ in types for m in (type_.members if isinstance(type_, Union) else [type_]))
    if UNKNOWN in members:
        return UNKNOWN
    ordered = sorted(members, key=lambda member: member == NULL)
    return ordered[0] if len(ordered) == 1 else Union(tuple(ordered))


def alternatives(type_: Type, table: TypeTable) -> tuple[Type, ...]:
    """What a value can be, with aliases and unions opened. Any `Named` that remains is an object."""
    found: dict[Type, None] = {}
    opened: set[str] = set()
    pending = [type_]
    while pending:
        current = pending.pop()
        if isinstance(current, Union):
            pending.extend(reversed(current.members))
        elif isinstance(current, Named) and isinstance(definition := table[current.name], AliasDefinition):
            if current.name not in opened:
                opened.add(current.name)
                pending.append(definition.type)
        else:
            found[current] = None
    return tuple(found)


def sole_object(type_: Type, table: TypeTable) -> ObjectDefinition | None:
    """The object that every value of this type is, if there is one."""
    match alternatives(type_, table):
        case [Named(name)] if isinstance(definition := table[name], ObjectDefinition):
            return definition
    return None


def tagged_members(output: Type, table: TypeTable) -> tuple[Named, ...]:
    """The members of an output that is a union of named objects, which travel with their name. Otherwise empty."""
    options = alternatives(output, table)
    named = tuple(option for option in options if isinstance(option, Named) and table[option.name].spec_name)
    return named if len(named) == len(options) > 1 else ()


def reachable(types: Iterable[Type], table: TypeTable) -> set[Type]:
    """These types, and all that they are made of."""
    found: set[Type] = set()
    pending = list(types)
    while pending:
        if (current := pending.pop()) in found:
            continue
        found.add(current)
        match table[current.name] if isinstance(current, Named) else current:
            case ListOf(inner) | MapOf(inner) | AliasDefinition(type=inner):
                pending.append(inner)
            case Union(members):
                pending += members
            case ObjectDefinition(fields=fields):
                pending += (field.type for field in fields)
    return found


def renamed(type_: Type, rename: Callable[[str], str]) -> Type:
    """With a new name for each entry of the table that it mentions."""
    match type_:
        case Named(name):
            return Named(rename(name))
        case ListOf(item, constraints):
            return ListOf(renamed(item, rename), constraints)
        case MapOf(value):
            return MapOf(renamed(value, rename))
        case Union(members):
            return Union(tuple(renamed(member, rename) for member in members))
    return type_


def describe(type_: Type, table: TypeTable) -> str:
    """The type in the spec's words."""

    def nested(inner: Type) -> str:
        return f"({describe(inner, table)})" if isinstance(inner, Union) else describe(inner, table)

    match type_:
        case Primitive(kind):
            return kind
        case Choice(values):
            return f"[{', '.join(str(v).lower() if isinstance(v, bool) else str(v) for v in values)}]"
        case ListOf(item):
            return f"list of {nested(item)}"
        case MapOf(value):
            return f"map of {nested(value)}"
        case Union(members) if NULL in members:
            return f"optional {nested(union(*(member for member in members if member != NULL)))}"
        case Union(members):
            return " or ".join(describe(member, table) for member in members)
        case Named(name):
            return table[name].spec_name or name
        case PythonClass(module, name):
            return f"{module}:{name}"
        case Unknown():
            return "an unknown type"


def citations_in(type_: Type, table: TypeTable) -> list[str]:
    """The Python names of those that it holds, at any depth."""
    names = (each.name for each in reachable([type_], table) if isinstance(each, Named))
    return sorted(name for name in names if isinstance(table[name], Citation))


def holds_secret(type_: Type, table: TypeTable) -> bool:
    return SECRET in reachable([type_], table)
