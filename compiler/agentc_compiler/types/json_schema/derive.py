"""Derives a type that accepts every value that a schema accepts, and notes what it leaves unchecked."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from math import prod

from agentc_compiler.ir.types import (
    BOOLEAN,
    JSON,
    NULL,
    AliasDefinition,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Type,
)
from agentc_compiler.python.names import class_name
from agentc_compiler.types.definitions import Definitions
from agentc_compiler.types.json_schema import objects, scalars
from agentc_compiler.types.json_schema.keywords import TYPES
from agentc_compiler.types.json_schema.model import (
    ALL_KINDS,
    TYPE_SPECIFIC,
    Kinds,
    Schema,
    conjuncts,
    keywords_for,
    kind_of,
)

# Past any of these a part is plain JSON, which the validator still checks.
MAX_TYPE_DEPTH = 24
MAX_DEFINITIONS = 1000
MAX_COMBINATIONS = 64
MAX_STEPS = 100_000

_SHARED_ROOM = 10
"""How many times the definitions and steps of one root all the roots of a document may have together."""
_LONGEST_NAME = 100
_FOLLOWED = {"type", "allOf"}
_BRANCHING = ("oneOf", "anyOf")


@dataclass(frozen=True)
class _Place:
    name: str
    """What an object here is named after."""
    depth: int = 0
    reserved: bool = False
    """The name is already claimed, for whatever stands here."""
    within: frozenset[Schema] = frozenset()
    """The item and value schemas that led here since the last name."""

    def below(self, word: str = "") -> "_Place":
        name = self.name + class_name("x", word)[1:] if word else self.name
        return _Place(name[:_LONGEST_NAME], self.depth + 1, within=self.within)


class Deriver:
    def __init__(self, definitions: Definitions, *, shared: bool = False) -> None:
        """A `shared` one serves many roots, so what it makes of a schema must not depend on the way that led there."""
        self._shared = shared
        self._room = _SHARED_ROOM if shared else 1
        self.exact = True
        """The types alone accept exactly what the schema accepts."""
        self._definitions = definitions
        self._may_fill_defaults = True
        self._has_rival_branches = False
        self._named: dict[Schema, Named] = {}
        self._objects: dict[tuple[int, ...], Named] = {}
        self._kinds: dict[Schema, Kinds] = {}
        self._drafts: list[objects.ObjectDraft] = []
        self._pending: deque[Callable[[], None]] = deque()
        self._steps = 0

    def define(self, root: Schema, name: str, *, as_object: bool) -> None:
        place = _Place(name, reserved=True)
        self._named[root] = Named(name)
        if as_object:
            parts = conjuncts([root])
            self._leave(parts, frozenset({"object"}), self._object(parts, place)[1])
        else:
            self._define(root, place)
        while self._pending:
            self._pending.popleft()()
        # A loose type may take a value that only another branch accepts, and must not add its own defaults to it.
        fill_defaults = self._may_fill_defaults and (self.exact or not self._has_rival_branches)
        for draft in self._drafts:
            self._definitions.define(draft.finish(fill_defaults))
        self._drafts.clear()

    def named(self, root: Schema, name: str) -> Named:
        """The type of one more root. What earlier roots have reached keeps its type."""
        if root not in self._named:
            self.exact, self._may_fill_defaults, self._has_rival_branches = True, True, False
            self.define(root, self._definitions.reserve(name), as_object=False)
        return self._named[root]

    def kinds(self, schema: Schema) -> Kinds:
        """The types of value that the schema might accept."""
        if schema not in self._kinds:
            kinds = frozenset() if schema.never else schema.stated_kinds
            if schema.allowed is not None:
                kinds &= {kind_of(value) for value in schema.allowed}
            for part in [*schema.lists.get("allOf", []), *([schema.one["$ref"]] if "$ref" in schema.one else [])]:
                kinds &= self.kinds(part)
            for keyword in _BRANCHING:
                if keyword in schema.lists:
                    kinds &= frozenset().union(*map(self.kinds, schema.lists[keyword]))
            self._kinds[schema] = kinds
        return self._kinds[schema]

    def _define(self, schema: Schema, place: _Place) -> None:
        type_ = self._type([schema], place)
        if type_ != Named(place.name):
            self._definitions.define(AliasDefinition(place.name, type_, objects.description([schema])))

    def _type(self, schemas: list[Schema], place: _Place) -> Type:
        parts = conjuncts(schemas)
        self._steps += len(parts)
        if all(part.accepts_all for part in parts):
            return JSON
        if referred := self._sole_reference(parts, schemas[0] if place.reserved else None):
            return self._reference(referred, place)
        kinds = ALL_KINDS.intersection(*map(self.kinds, schemas))
        if not kinds or place.depth > MAX_TYPE_DEPTH or self._steps > MAX_STEPS * self._room:
            return self._give_up()
        if chosen := self._choice(parts, kinds):
            return chosen
        if not any(part.properties for part in parts):
            unions = [(part, keyword) for part in parts for keyword in _BRANCHING if keyword in part.lists]
            if len(unions) > 1 and prod(len(part.lists[keyword]) for part, keyword in unions) > MAX_COMBINATIONS:
                return self._give_up()
            if unions:
                return self._branches(parts, *unions[0], kinds, place)
        return self._by_kind(parts, kinds, place)

    def _sole_reference(self, parts: list[Schema], defining: Schema | None) -> Schema | None:
        """The schema that a `$ref` among the parts points at, if the others add nothing to it."""
        referred = next((part for part in parts if part.label is not None and part is not defining), None)
        if referred is None:
            return None
        covered = set(conjuncts([referred]))
        adds_nothing = all(
            not part.never and self._own_rules(part) <= _FOLLOWED and self.kinds(referred) <= part.stated_kinds
            for part in parts
            if part not in covered
        )
        return referred if adds_nothing else None

    def _reference(self, schema: Schema, place: _Place) -> Type:
        if schema not in self._named:
            if self._out_of_room(place):
                return self._give_up()
            name = self._definitions.reserve(class_name(schema.label or "")[:_LONGEST_NAME])
            own = _Place(name, 0 if self._shared else place.depth, True)
            self._named[schema] = Named(own.name)
            self._pending.append(lambda: self._define(schema, own))
        return self._named[schema]

    def _choice(self, parts: list[Schema], kinds: Kinds) -> Type | None:
        listing = [part for part in parts if part.allowed is not None]
        if not listing:
            return None
        chosen = scalars.choice([value for value in listing[0].allowed or [] if kind_of(value) in kinds])
        if chosen:
            self._leave(
                parts, kinds, {"const" if "const" in listing[0].values else "enum"} if len(listing) == 1 else set()
            )
        return chosen

    def _branches(self, parts: list[Schema], holder: Schema, keyword: str, kinds: Kinds, place: _Place) -> Type:
        branches = [branch for branch in holder.lists[keyword] if self.kinds(branch) & kinds]
        if not _disjoint([self.kinds(branch) & kinds for branch in branches]):
            self._has_rival_branches |= bool(kinds & {"object", "array"})
            if keyword == "oneOf":
                self._note_unchecked(kinds)
        rest = [_alone(part, keyword if part is holder else "") for part in parts]
        if any(part.rules & {"unevaluatedProperties", "unevaluatedItems"} for part in parts):
            self._note_unchecked(kinds)
        several = sum(self.kinds(branch) != {"null"} for branch in branches) > 1
        return scalars.either(
            self._type(
                [*rest, branch], place.below(_branch_word(branch, number) if several else "Value" * place.reserved)
            )
            for number, branch in enumerate(branches, 1)
        )

    def _by_kind(self, parts: list[Schema], kinds: Kinds, place: _Place) -> Type:
        if kinds == ALL_KINDS and not any(part.rules & TYPE_SPECIFIC for part in parts):
            self._leave(parts, kinds, set())
            return JSON
        if place.reserved and kinds != {"object"}:
            object_place = replace(place.below("Object"), depth=place.depth)
        else:
            object_place = place
        makers: dict[str, Callable[[], scalars.Derived]] = {
            "object": lambda: self._object_or_map(parts, object_place),
            "array": lambda: self._list(parts, place),
            "string": lambda: scalars.string(parts),
            "integer": lambda: scalars.integer(parts),
            "number": lambda: scalars.number(parts),
            "boolean": lambda: (BOOLEAN, set()),
            "null": lambda: (NULL, set()),
        }
        wanted = kinds - {"integer"} if "number" in kinds else kinds
        derived = [make() for kind, make in makers.items() if kind in wanted]
        self._leave(parts, kinds, set().union(*(enforced for _, enforced in derived)))
        return scalars.either(type_ for type_, _ in derived)

    def _list(self, parts: list[Schema], place: _Place) -> scalars.Derived:
        bounds, enforced = scalars.lengths(parts, "Items")
        if not any(part.values.get("uniqueItems") for part in parts):
            enforced.add("uniqueItems")
        tuples = [part for part in parts if "prefixItems" in part.lists]
        if not tuples:
            item = self._inner([part.one["items"] for part in parts if "items" in part.one], place, "Item")
            return ListOf(item, bounds), enforced | {"items"}
        if "items" not in tuples[0].one:
            return ListOf(JSON, bounds), enforced
        return ListOf(
            self._any_of([*tuples[0].lists["prefixItems"], tuples[0].one["items"]], place, "Item"), bounds
        ), enforced

    def _object_or_map(self, parts: list[Schema], place: _Place) -> scalars.Derived:
        patterned = [part for part in parts if part.maps.get("patternProperties")]
        rests = [part.one["additionalProperties"] for part in parts if "additionalProperties" in part.one]
        if any(part.properties or part.required for part in parts) or (not patterned and any(r.never for r in rests)):
            return self._object(parts, place)
        if not patterned:
            return MapOf(self._inner(rests, place, "Value")), set(objects.KEYWORDS)
        if rest := patterned[0].one.get("additionalProperties"):
            return MapOf(self._any_of([*patterned[0].maps["patternProperties"].values(), rest], place, "Value")), set()
        return MapOf(JSON), set()

    def _object(self, parts: list[Schema], place: _Place) -> scalars.Derived:
        shape = objects.Shape(parts)
        if place.reserved or shape.identity not in self._objects:
            if not place.reserved and self._out_of_room(place):
                return MapOf(self._give_up()), set()
            name = place.name if place.reserved else self._definitions.reserve(place.name)
            self._objects.setdefault(shape.identity, self._definitions.define(ObjectDefinition(name, ())))
            self._pending.append(lambda: self._fields(shape, _Place(name, place.depth)))
        return Named(place.name) if place.reserved else self._objects[shape.identity], shape.enforced

    def _fields(self, shape: objects.Shape, place: _Place) -> None:
        types = {name: self._type(schemas, place.below(name or "Field")) for name, schemas in shape.fields.items()}
        nullable = {name for name, schemas in shape.fields.items() if all("null" in self.kinds(s) for s in schemas)}
        self._drafts.append(objects.ObjectDraft(place.name, shape, types, nullable))

    def _inner(self, schemas: list[Schema], place: _Place, word: str) -> Type:
        """The type of a list's items or a map's values."""
        if place.within.intersection(schemas):
            return self._give_up()
        return self._type(schemas, replace(place.below(word), within=place.within.union(schemas)))

    def _any_of(self, schemas: list[Schema], place: _Place, word: str) -> Type:
        return scalars.either(self._inner([schema], place, word) for schema in schemas if not schema.never)

    def _leave(self, parts: list[Schema], kinds: Kinds, enforced: set[str]) -> None:
        """Notes whether the parts have a rule for these kinds that the type does not enforce."""
        idle = TYPE_SPECIFIC - keywords_for(kinds)
        if any(self._own_rules(part) - _FOLLOWED - enforced - idle for part in parts):
            self._note_unchecked(kinds)

    def _note_unchecked(self, kinds: Kinds) -> None:
        self.exact = False
        # A rule on a whole object or list, such as `maxProperties`, could be broken by a default put into it.
        if kinds & {"object", "array"}:
            self._may_fill_defaults = False

    def _give_up(self) -> Type:
        self.exact = False
        return JSON

    def _out_of_room(self, place: _Place) -> bool:
        return place.depth > MAX_TYPE_DEPTH or len(self._named) + len(self._objects) >= MAX_DEFINITIONS * self._room

    @staticmethod
    def _own_rules(part: Schema) -> set[str]:
        return part.rules - {"$ref"} if "$ref" in part.one else part.rules


def _alone(part: Schema, without: str) -> Schema:
    """The part by itself, without what it brings in."""
    one = {keyword: child for keyword, child in part.one.items() if keyword != "$ref"}
    lists = {keyword: listed for keyword, listed in part.lists.items() if keyword not in ("allOf", without)}
    return replace(part, one=one, lists=lists, label=None)


def _disjoint(kinds: list[Kinds]) -> bool:
    return len(kinds) <= len(TYPES) and not any(first & second for first, second in combinations(kinds, 2))


def _branch_word(branch: Schema, number: int) -> str:
    """Its tag if it has one, so that adding a branch renames nothing."""
    tags = (child.allowed[0] for child in branch.properties.values() if child.allowed and len(child.allowed) == 1)
    return next((tag for tag in tags if isinstance(tag, str) and tag), f"Option{number}")
