"""Says how a type changed, whether or not that breaks anything."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields

from pydantic import JsonValue

from agentc_commands.diff.changes import Change, quote, sentence
from agentc_commands.diff.texts import line_difference
from agentc_commands.diff.types.pairs import Edge, Objects, Values, pairs
from agentc_commands.diff.types.rules import rules
from agentc_commands.diff.values import same, text_change, value_changes
from agentc_compiler.ir.agent import Shape
from agentc_compiler.ir.fingerprint import unordered
from agentc_compiler.ir.types import (
    AliasDefinition,
    Definition,
    Field,
    ListOf,
    Named,
    Primitive,
    Type,
    TypeTable,
    describe,
    union,
)

_SPEC_KEYS = {"minimum": "min", "maximum": "max"}


def shape_changes(
    edge: Edge, old: Shape, new: Shape, schemas: tuple[JsonValue, JsonValue] = (None, None)
) -> list[Change]:
    """`schemas` are those that the model is shown. They are the last resort, for what has no words of its own."""
    changes = list(type_changes(edge))
    before, after = rules(old.exact), rules(new.exact)
    for path, keyword in {**before, **after}:
        rule = path, keyword
        changes += value_changes(edge.name(path), before.get(rule), after.get(rule), edge.place, keyword)
    for pair in (schemas, (old.exact, new.exact)):
        was, now = map(unordered, pair)
        if not changes and not same(was, now):
            changes.append(text_change(f"the JSON Schema of {edge.whole} changed", was or "", now or "", edge.place))
    return changes or list(value_changes(edge.whole, {"extra": old.extra}, {"extra": new.extra}, edge.place))


def type_changes(edge: Edge) -> Iterator[Change]:
    for pair in pairs(edge):
        yield from _objects(edge, pair) if isinstance(pair, Objects) else _values(edge, pair)


def type_words(options: Sequence[Type], table: TypeTable) -> str:
    """With the limits."""
    limits = [f"{key} {value}" for key, value in _limits(options).items()]
    words = describe(union(*options), table) if options else "nothing"
    return f"{words} ({', '.join(limits)})" if limits else words


def _objects(edge: Edge, pair: Objects) -> Iterator[Change]:
    for field in pair.only_old():
        yield Change("model", pair.place.span, sentence(f"{edge.name(f'{pair.path}.{field.name}')} is gone"))
    for field in pair.only_new():
        kind = quote(type_words([field.type], edge.new_module.types))
        words = f"{edge.name(f'{pair.path}.{field.name}')} is new, of type {kind}"
        lines = line_difference("", field.description or "")
        yield Change("model", pair.place.field(field.name).span, sentence(words), lines)
    yield from value_changes(edge.name(pair.path), _notes(pair.old), _notes(pair.new), pair.place)


def _values(edge: Edge, pair: Values) -> Iterator[Change]:
    name, old_table, new_table = edge.name(pair.path), edge.old_module.types, edge.new_module.types
    # What lists and maps hold is a pair of its own.
    inner: dict[Type, Type] = {old: new for old, new in pair.matched.items() if not isinstance(old, Named)}
    before, after = type_words(pair.old, old_table), type_words(pair.new, new_table)
    is_same = [inner.get(old, old) for old in pair.old] == list(pair.new) and _limits(pair.old) == _limits(pair.new)
    if not is_same:
        words = f"the type of {name} changed from {quote(before)} to {quote(after)}"
        yield Change("model", pair.place.span, sentence(words))
    if pair.fields:
        old, new = pair.fields
        was, now = _alias_notes(old.type, old_table) | _notes(old), _alias_notes(new.type, new_table) | _notes(new)
        if old.required != new.required and is_same and same(old.default, new.default):
            yield Change(
                "model", pair.place.span, sentence(f"{name} is {'now' if new.required else 'no longer'} required")
            )
        yield from value_changes(name, was, now, pair.place)


def _notes(part: Field | Definition) -> dict[str, object]:
    told = ("name", "python_name", "spec_name", "type", "fields", "required", "from_schema")
    notes = {each.name: getattr(part, each.name) for each in fields(part) if each.compare and each.name not in told}
    return {key: value for key, value in notes.items() if value is not None and value != ()}


def _alias_notes(type_: Type, table: TypeTable) -> dict[str, object]:
    definition = table[type_.name] if isinstance(type_, Named) else None
    return _notes(definition) if isinstance(definition, AliasDefinition) else {}


def _limits(options: Sequence[Type]) -> dict[str, object]:
    limited = [asdict(option.constraints) for option in options if isinstance(option, Primitive | ListOf)]
    return {_SPEC_KEYS.get(key, key): value for each in limited for key, value in each.items() if value is not None}
