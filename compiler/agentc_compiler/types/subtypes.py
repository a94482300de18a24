"""Whether a value of one type can stand where another is needed."""

from dataclasses import dataclass, field

from agentc_compiler.ir.types import (
    JSON_KINDS,
    UNCONSTRAINED,
    UNKNOWN,
    WIDER_KINDS,
    Choice,
    ListOf,
    MapOf,
    Named,
    Primitive,
    PythonClass,
    Type,
    TypeTable,
    alternatives,
    reachable,
)
from agentc_compiler.types.kinds import fields

_KINDS = {str: ("string",), bool: ("boolean",), int: ("integer", "number"), float: ("number",)}


@dataclass(frozen=True)
class Subtyping:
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
