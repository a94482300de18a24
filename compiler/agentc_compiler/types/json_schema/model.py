"""A schema once it is read: in 2020-12's terms, with every `$ref` resolved."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import repeat

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject
from agentc_compiler.syntax.nodes import Node
from agentc_compiler.types.json_schema.keywords import BY_TYPE, NOTES, SAME_VALUE, TYPES
from agentc_runtime.for_compiler import NO_FRACTION

Kinds = frozenset[str]
"""Types of values. Here "number" means those that are not integers, so that the kinds do not overlap."""
ALL_KINDS: Kinds = frozenset(TYPES)


@dataclass(eq=False)
class Schema:
    """Compared by identity. `true` is a schema with nothing in it."""

    node: Node
    values: JsonObject = field(default_factory=dict)
    """The keywords that hold no schema."""
    one: dict[str, "Schema"] = field(default_factory=dict)
    """The keywords that hold one, `$ref` among them."""
    lists: dict[str, list["Schema"]] = field(default_factory=dict)
    maps: dict[str, dict[str, "Schema"]] = field(default_factory=dict)
    never: bool = False
    """The schema `false`."""
    label: str | None = None
    """What to name it after, if a `$ref` points at it."""

    @property
    def rules(self) -> set[str]:
        return {*self.values, *self.one, *self.lists, *self.maps}.difference(NOTES)

    @property
    def accepts_all(self) -> bool:
        return not self.never and not self.rules

    @property
    def properties(self) -> dict[str, "Schema"]:
        return self.maps.get("properties", {})

    @property
    def required(self) -> list[str]:
        return [str(name) for name in self.listed("required")]

    @property
    def allowed(self) -> list[JsonValue] | None:
        """The values that `const` or `enum` names."""
        if "const" in self.values:
            return [self.values["const"]]
        return self.listed("enum") if "enum" in self.values else None

    @property
    def stated_kinds(self) -> Kinds:
        """What `type` allows."""
        if (stated := self.values.get("type")) is None:
            return ALL_KINDS
        names = frozenset(map(str, stated if isinstance(stated, list) else [stated]))
        return names | {"integer"} if "number" in names else names

    def listed(self, keyword: str) -> list[JsonValue]:
        value = self.values.get(keyword)
        return value if isinstance(value, list) else []

    def number(self, keyword: str) -> int | float | None:
        value = self.values.get(keyword)
        return value if isinstance(value, int | float) else None

    def children(self) -> Iterator[tuple[str, "Schema"]]:
        """Each with the keyword that holds it."""
        yield from self.one.items()
        for keyword, listed in self.lists.items():
            yield from zip(repeat(keyword), listed)
        for keyword, named in self.maps.items():
            yield from zip(repeat(keyword), named.values())

    def on_same_value(self) -> list["Schema"]:
        return [child for keyword, child in self.children() if keyword == "$ref" or keyword in SAME_VALUE]


def reachable(root: Schema, known: Container[Schema] = ()) -> list[Schema]:
    """Less those that are `known`, and what lies behind them."""
    found, seen = [] if root in known else [root], {root}
    for schema in found:
        for _, child in schema.children():
            if child not in seen and child not in known:
                seen.add(child)
                found.append(child)
    return found


def cut_off(root: Schema, targets: Container[Schema]) -> None:
    """Lets any value stand where these are referred to. All that `root` accepted is still accepted."""
    for schema in reachable(root):
        if schema.one.get("$ref") in targets:
            del schema.one["$ref"]
        # These may refuse more once a part of them accepts more.
        for keyword in ("not", "if", "then", "else", "unevaluatedProperties", "unevaluatedItems"):
            schema.one.pop(keyword, None)
        schema.values.pop("maxContains", None)
        if branches := schema.lists.pop("oneOf", None):
            schema.lists.setdefault("anyOf", branches)


def conjuncts(schemas: Iterable[Schema]) -> list[Schema]:
    """The schemas, and all that they bring in through `$ref` and `allOf`."""
    found: dict[Schema, None] = {}
    pending = [*schemas][::-1]
    while pending:
        if (schema := pending.pop()) not in found:
            found[schema] = None
            pending += reversed(schema.lists.get("allOf", []))
            pending += [schema.one["$ref"]] if "$ref" in schema.one else []
    return [*found]


def kind_of(value: JsonValue) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    names: dict[type, str] = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}
    return names.get(type(value), "null")


def keywords_for(kinds: Iterable[str]) -> set[str]:
    """The keywords that judge only values of some type, for these types."""
    return {keyword for kind in kinds for keyword in BY_TYPE.get("number" if kind == "integer" else kind, ())} | (
        {NO_FRACTION} if "integer" in kinds else set()
    )


TYPE_SPECIFIC = keywords_for(TYPES)
