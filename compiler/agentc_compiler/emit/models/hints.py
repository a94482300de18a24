"""Types as annotations."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.types import (
    NULL,
    Choice,
    Constraints,
    Kind,
    ListOf,
    MapOf,
    Named,
    Primitive,
    PythonClass,
    Type,
    TypeTable,
    Union,
    Unknown,
    alternatives,
)
from agentc_compiler.python.literals import literal, string_literal

VALUES = "agentc_runtime.compiled.values"

PLAIN_TYPES: dict[Kind, tuple[str, str]] = {
    "string": ("builtins", "str"),
    "integer": ("builtins", "int"),
    "number": ("builtins", "float"),
    "boolean": ("builtins", "bool"),
    "decimal": ("decimal", "Decimal"),
    "date": ("datetime", "date"),
    "datetime": ("datetime", "datetime"),
    "url": ("builtins", "str"),
    "email": ("builtins", "str"),
    "uuid": ("uuid", "UUID"),
    "json": ("pydantic", "JsonValue"),
    "file": ("agentc_runtime", "File"),
    "secret": ("pydantic", "SecretStr"),
}
_VALIDATING_TYPES: dict[Kind, str] = {
    "integer": "Integer",
    "number": "Number",
    "decimal": "ExactDecimal",
    "date": "Date",
    "datetime": "DateTime",
    "url": "Url",
    "email": "Email",
    "uuid": "Uuid",
    "secret": "Secret",
}


def annotation(type_: Type, table: TypeTable, namespace: Namespace) -> str:
    """For a signature: what a type checker needs, and no more."""
    return Hints(table, namespace, validating=False).of(type_)


def validating_annotation(type_: Type, table: TypeTable, namespace: Namespace) -> str:
    """For a `Codec`: the same type to a type checker, with the checks that make it exact."""
    return Hints(table, namespace).of(type_)


@dataclass(frozen=True)
class Hints:
    table: TypeTable
    namespace: Namespace
    validating: bool = True
    refer: Callable[[str], str] = str
    """What to write for the name of a definition."""
    quote: Callable[[str], str] = str
    """What to write for a hint that may hold text from the spec."""

    def among(self, attributes: Container[str]) -> "Hints":
        """For use in a class with these attributes."""
        return replace(self, refer=lambda name: self.namespace.stand_in(name) if name in attributes else name)

    def of(self, type_: Type) -> str:
        match type_:
            case Primitive("null"):
                return "None"
            case Primitive(kind, constraints):
                return self.quote(self._limited(self._primitive(kind), _limits(kind, constraints)))
            case Choice(values):
                return self.quote(self._choice(values))
            case ListOf(item, constraints):
                hint = f"{self._builtin('list')}[{self.of(item)}]"
                return self._limited(hint, _lengths(constraints))
            case MapOf(value):
                return f"{self._builtin('dict')}[{self._builtin('str')}, {self.of(value)}]"
            case Union(members):
                return self._union(members)
            case Named(name):
                return self.refer(name)
            case PythonClass(module, name):
                outer, dot, inner = name.partition(".")
                return self._marked(self.namespace.use(module, outer) + dot + inner, "Instance")
            case Unknown():
                raise ValueError("a type with a mistake cannot be emitted")

    def _primitive(self, kind: Kind) -> str:
        if self.validating and kind in _VALIDATING_TYPES:
            return self.namespace.use(VALUES, _VALIDATING_TYPES[kind])
        return self.namespace.use(*PLAIN_TYPES[kind])

    def _choice(self, values: tuple[str | int | float | bool, ...]) -> str:
        # A `Literal` cannot hold a float.
        constants = ", ".join(_constant(value) for value in values if not isinstance(value, float))
        members = [f"{self.namespace.use('typing', 'Literal')}[{constants}]"] if constants else []
        if any(isinstance(value, float) for value in values):
            members.append(self._builtin("float"))
        hint = " | ".join(members)
        if all(isinstance(value, str) for value in values):
            return hint
        return self._marked(hint, "OneOf", f"({', '.join(map(_constant, values))})")

    def _union(self, members: tuple[Type, ...]) -> str:
        # An alias of null is None itself, and `None | None` is an error.
        others = [member for member in members if alternatives(member, self.table) != (NULL,)]
        hints = [self.of(member) for member in others] + ["None"] * (len(others) < len(members))
        return " | ".join(dict.fromkeys(hints))

    def _limited(self, hint: str, limits: dict[str, str | float | None]) -> str:
        given = [f"{name}={_constant(value)}" for name, value in limits.items() if value is not None]
        return self._marked(hint, "Constraints", f"({', '.join(given)})") if given else hint

    def _marked(self, hint: str, marker: str, arguments: str = "") -> str:
        if not self.validating:
            return hint
        return f"{self.namespace.use('typing', 'Annotated')}[{hint}, {self.namespace.use(VALUES, marker)}{arguments}]"

    def _builtin(self, name: str) -> str:
        return self.namespace.use("builtins", name)


def _constant(value: str | float) -> str:
    return string_literal(value) if isinstance(value, str) else literal(value)


def _limits(kind: Kind, constraints: Constraints) -> dict[str, str | float | None]:
    if kind in ("integer", "number", "decimal"):
        return {"min": constraints.minimum, "max": constraints.maximum}
    if kind in ("boolean", "json"):
        return {}
    return {**_lengths(constraints), "pattern": constraints.pattern}


def _lengths(constraints: Constraints) -> dict[str, str | float | None]:
    return {"min_length": constraints.min_length, "max_length": constraints.max_length}
