"""A checked expression: its Python, its type, and what must hold for it to exist."""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property

from agentc_compiler.diagnostics import Code, Mistake
from agentc_compiler.expressions import codes, limits
from agentc_compiler.expressions.parsing.source import Place
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Type, TypeTable
from agentc_compiler.python.literals import string_literal
from agentc_compiler.types import kinds


class Precedence(IntEnum):
    """How tightly a piece of Python binds."""

    IF = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARE = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


class AlreadyReported(Exception):
    """Abandons an operation on a value of unknown type."""


class MayBeAbsent(Mistake):
    """Carries what a caller needs to give advice that suits its place."""

    def __init__(self, value: "Value", message: str, fix: str) -> None:
        super().__init__(codes.UNGUARDED_OPTIONAL, value.place.span, message, fix)
        self.value = value


@dataclass(frozen=True)
class Value:
    code: str
    type: Type
    place: Place
    table: TypeTable
    level: Precedence = Precedence.ATOM
    guards: tuple[str, ...] = ()
    """Python conditions, in order. Unless all hold, the value is missing and `code` must not run."""
    size: int = limits.ASSUMED_SIZE
    """An estimate of its characters or digits, to refuse a template that multiplies them."""
    count: int = limits.ASSUMED_SIZE
    """The same for the items of a list."""
    literal: str | int | float | bool | None = None
    elements: tuple["Value", ...] | None = None
    """Of a list that is written out."""
    length_of: "Value | None" = None
    lookup: str | None = None
    """For an entry of a map, the call of `get` without its closing bracket."""
    generator: str | None = None
    """For a list comprehension, its inside."""
    listed: str | None = None
    """For `list(x)`, the x."""
    before_narrowing: "Value | None" = None
    label: str | None = None
    """What a diagnostic calls it, if that is not the text at its place."""

    @cached_property
    def members(self) -> tuple[Type, ...]:
        return kinds.members(self.type, self.table)

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(map(kinds.kind, self.members))

    @property
    def is_unknown(self) -> bool:
        return "unknown" in self.kinds

    @property
    def is_path(self) -> bool:
        """Type checkers follow the tests of a name and its attributes."""
        return all(part.isidentifier() for part in self.code.split("."))

    @property
    def subject(self) -> str:
        """What facts about this value are filed under."""
        return (self.before_narrowing or self).code

    @property
    def present_type(self) -> Type:
        return types.union(*(member for member in self.members if member != types.NULL))

    @property
    def name(self) -> str:
        if self.label:
            return self.label
        return self.place.text if self.literal is not None else f"'{self.place.text}'"

    @property
    def described(self) -> str:
        return kinds.describe(self.members, self.table)

    def at(self, level: Precedence) -> str:
        """The code, fit to stand where `level` is needed."""
        return self.code if self.level >= level else f"({self.code})"

    @property
    def atom(self) -> str:
        return self.at(Precedence.ATOM)

    def derive(self, code: str, type_: Type, *others: "Value", level: Precedence = Precedence.ATOM) -> "Value":
        """A value worked out from this one and `others`, and missing when any of them is."""
        guards = tuple(dict.fromkeys(guard for value in (self, *others) for guard in value.guards))
        size = self.size + sum(other.size for other in others)
        return Value(code, type_, self.place, self.table, level, guards, size, self.count, label=self.label)

    def guarded(self, guard: str | None) -> "Value":
        return self if guard is None or guard in self.guards else replace(self, guards=(*self.guards, guard))

    def constant(self, literal: str | int | float | bool | None) -> "Value":
        return constant(literal, self.place, self.table)

    def or_else(self, fallback: "Value") -> "Value":
        """`fallback` where this value is missing."""
        if not self.guards:
            return self
        fallback, own = fallback.self_contained(), " and ".join(self.guards)
        if self.lookup and len(self.guards) == 1 and not fallback.guards:
            code, level = f"{self.lookup}{'' if fallback.code == 'None' else f', {fallback.code}'})", Precedence.ATOM
        elif self.code == fallback.code and self.literal is not None:
            code, level = self.code, self.level
        else:
            code, level = f"{self.at(Precedence.OR)} if {own} else {fallback.code}", Precedence.IF
        guards = (f"(({own}) or ({' and '.join(fallback.guards)}))",) if fallback.guards else ()
        return replace(self.derive(code, kinds.either(self.type, fallback.type), fallback, level=level), guards=guards)

    def self_contained(self) -> "Value":
        """With code that type checkers accept even where they cannot see its guards."""
        if not self.guards:
            return self
        optional = self.or_none()
        if self.kinds & {"null", "json"}:
            return optional
        return self.derive(f"filters.present({optional.code})", self.type)

    def or_none(self) -> "Value":
        return self.or_else(self.constant(None))

    def mistake(self, code: Code, message: str, fix: str) -> Mistake:
        return Mistake(code, self.place.span, message, fix)

    def usable(self) -> "Value":
        """Refuses a secret too, since what is worked out from one could not be recognised and hidden."""
        if "secret" in self.passable().kinds:
            raise self.exposed(f"{self.name} is a secret")
        return self

    def exposed(self, subject: str) -> Mistake:
        fix = "a secret can only be sent whole to a service, as in a header of an 'http' tool; remove it here"
        return self.mistake(codes.SECRET_EXPOSED, f"{subject}, which must not reach the model or be changed", fix)

    def passable(self) -> "Value":
        """Refuses a live object, and stops at a value whose mistake is reported."""
        if self.is_unknown:
            raise AlreadyReported
        if types.FILE in self.members:
            message = f"{self.name} is a file, which the model is sent beside the prompt"
            raise self.mistake(codes.WRONG_OPERAND, message, "refer to it in words, such as 'the attached invoice'")
        if "live" in self.kinds:
            message = f"{self.name} is a live object, which a template cannot look into"
            raise self.mistake(codes.WRONG_OPERAND, message, "pass what the template needs as a dep of its own")
        return self

    def present(self) -> "Value":
        """Refuses an optional value too."""
        if "null" not in self.usable().kinds:
            return self
        if self.kinds == {"null"}:
            raise self.mistake(codes.UNGUARDED_OPTIONAL, f"{self.name} has no value here", "remove it")
        if self.label:
            fix = 'leave the absent ones out first, with reject("none") or rejectattr("FIELD", "none") and map'
        elif self.stand_in is None:
            fix = f"test it first, as in {{% if {self.place.text} %}} or '{self.place.text} and ...'"
        else:
            fix = f"write '{self.place.text} | default({self.stand_in})', or test it first with 'if' or 'and'"
        raise MayBeAbsent(self, f"{self.name} is optional, so it may have no value", fix)

    @property
    def stand_in(self) -> str | None:
        """An example of what `default` could give in its place."""
        if self.kinds & {"object", "map"}:
            return None
        if "boolean" in self.kinds:
            return "false"
        return "0" if self.kinds & kinds.NUMERIC else "[]" if "list" in self.kinds else self.place.source.quoted("...")

    def expect(self, allowed: frozenset[str] | set[str], need: str, fix: str) -> "Value":
        """`need` starts the message: "'upper' needs text"."""
        if self.usable().kinds - {"null"} <= allowed:
            return self.present()
        if "json" in self.kinds:
            fix = "declare a more exact type than 'json' for it (for a tool's result, with 'returns')"
        elif self.kinds & allowed:
            fix = "test its type first, with 'is'"
        raise self.mistake(codes.WRONG_OPERAND, f"{need}, but {self.name} is of type {self.described}", fix)

    def item(self, code: str) -> "Value":
        """One of this list's items, held in a variable."""
        type_ = kinds.either(*(member.item for member in self.members if isinstance(member, types.ListOf)))
        if type_ == types.UNKNOWN:
            raise AlreadyReported
        if type_ == kinds.NOTHING:
            raise self.mistake(codes.WRONG_OPERAND, f"{self.name} is always empty", "remove it, or give it items")
        return Value(code, type_, self.place, self.table, size=self.size, label=_ITEM)


_ITEM = "an item of this list"


def constant(literal: str | int | float | bool | None, place: Place, table: TypeTable) -> Value:
    code = string_literal(literal) if isinstance(literal, str) else repr(literal)
    type_: Type
    if literal is None or isinstance(literal, bool):
        type_ = types.NULL if literal is None else types.BOOLEAN
    else:
        type_ = types.NUMBER if isinstance(literal, float) else types.Choice((literal,))
    level = Precedence.SIGN if code.startswith("-") else Precedence.ATOM
    return Value(code, type_, place, table, level, size=max(len(str(literal)), 1), literal=literal)
