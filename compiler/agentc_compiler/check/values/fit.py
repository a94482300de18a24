"""Whether a value has what a type needs, whatever its own type is called."""

from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    BOOLEAN,
    JSON_KINDS,
    UNKNOWN,
    Choice,
    ListOf,
    MapOf,
    Named,
    Primitive,
    PythonClass,
    Type,
    TypeTable,
    alternatives,
    describe,
    reachable,
)
from agentc_compiler.types import kinds
from agentc_compiler.types.mismatch import mismatch

_TEXTS = {"string", "url", "email"}


class Fit:
    """Limits such as `max` or `pattern` are judged here for a fixed value, and otherwise when the value is known."""

    def __init__(self, given: TypeTable, wanted: TypeTable) -> None:
        self._given = given
        self._wanted = wanted
        self._objects: dict[tuple[str, str], str | None] = {}
        self._open: set[tuple[Type, Type]] = set()

    def holds(self, given: Type, wanted: Type) -> bool:
        if (given, wanted) in self._open:  # It holds itself.
            return True
        self._open.add((given, wanted))
        options = alternatives(wanted, self._wanted)
        fits = all(any(self._member(one, option) for option in options) for one in self._members(given))
        self._open.remove((given, wanted))
        return fits

    def detail(self, given: Type, wanted: Type) -> str | None:
        """Which field is at fault, if one is."""
        for one in self._members(given):
            for option in () if self.holds(one, wanted) else alternatives(wanted, self._wanted):
                match one, option:
                    case Named(name), Named(other):
                        return self._object(name, other)
                    case (ListOf(inner), ListOf(needed)) | (MapOf(inner), MapOf(needed)) if isinstance(inner, Named):
                        return next(
                            (self._object(inner.name, each.name) for each in self._named(inner, needed)),
                            None,
                        )
        return None

    def _named(self, given: Named, wanted: Type) -> list[Named]:
        options = alternatives(wanted, self._wanted) if alternatives(given, self._given) == (given,) else ()
        return [option for option in options if isinstance(option, Named)]

    def _members(self, given: Type) -> tuple[Type, ...]:
        return kinds.members(given, self._given)

    def _member(self, given: Type, wanted: Type) -> bool:
        match given, wanted:
            case _ if UNKNOWN in (given, wanted):
                return True
            case _, Primitive("json"):
                return all(self._is_json(part) for part in reachable([given], self._given))
            case Named(name), Named(other):
                return self._object(name, other) is None
            case Primitive(kind), Primitive(needed):
                return kind == needed or {kind, needed} <= _TEXTS or (kind, needed) == ("integer", "number")
            case Choice(values), Choice() | Primitive("string" | "url" | "email" | "integer" | "number"):
                is_whole = not isinstance(values[0], float) or kinds.kind(wanted) != "integer"
                return is_whole and mismatch(json_schema(wanted, self._wanted), values[0]) is None
            case _, Choice(values) if given == BOOLEAN:
                return {"True", "False"} <= set(map(repr, values))
            case (ListOf(inner), ListOf(wanted_inner)) | (MapOf(inner), MapOf(wanted_inner)):
                return self.holds(inner, wanted_inner)
        return given == wanted

    def _is_json(self, part: Type) -> bool:
        if isinstance(part, Named):
            return alternatives(part, self._given) != (part,)
        return part.kind in JSON_KINDS if isinstance(part, Primitive) else not isinstance(part, PythonClass)

    def _object(self, name: str, other: str) -> str | None:
        """Why it does not fit."""
        if (name, other) not in self._objects:
            self._objects[name, other] = None  # It may hold itself.
            self._objects[name, other] = self._first_misfit(name, other)
        return self._objects[name, other]

    def _first_misfit(self, name: str, other: str) -> str | None:
        own = kinds.fields(Named(name), self._given)
        for key, needed in kinds.fields(Named(other), self._wanted).items():
            if key not in own and needed.required:
                return f"it has no field '{key}'"
            if key in own and not self.holds(own[key].type, needed.type):
                found, words = describe(own[key].type, self._given), describe(needed.type, self._wanted)
                return f"its field '{key}' is {found}, not {words}"
        return None
