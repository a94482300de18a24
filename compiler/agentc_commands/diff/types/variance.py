"""Whether code that reads or supplies values of the old type still works with the new one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentc_commands.diff.changes import Change, Group, quote, quotes, sentence
from agentc_commands.diff.places import Place
from agentc_commands.diff.types.pairs import Edge, Objects, Values, pairs
from agentc_commands.diff.types.rules import may_refuse_more, rules
from agentc_commands.diff.types.shapes import type_words
from agentc_commands.diff.values import shown
from agentc_compiler.ir.agent import Shape
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    BOOLEAN,
    JSON,
    JSON_KINDS,
    NULL,
    WIDER_KINDS,
    Choice,
    Constraints,
    ListOf,
    MapOf,
    Named,
    Primitive,
    Type,
    TypeTable,
    alternatives,
    reachable,
)
from agentc_compiler.types.mismatch import mismatch


def reader_breaks(edge: Edge) -> Iterator[Change]:
    """For code that is given such values. Wider limits leave the type as it is, and so break nothing."""
    for pair in pairs(edge):
        yield from _renamed(edge, pair)
        if isinstance(pair, Values):
            matched = {new: old for old, new in pair.matched.items()}
            more = _unfit(pair.new, pair.old, matched, edge.new_module.types, limits=False)
            if more:
                words = "may now be missing" if more == [NULL] else f"may now be {_listed(more, edge.new_module.types)}"
                was = quote(type_words(pair.old, edge.old_module.types))
                yield _change(pair.place, f"{edge.name(pair.path)} {words}, where it was {was}")


def supplier_breaks(edge: Edge, old: Shape, new: Shape) -> Iterator[Change]:
    """For code that makes such values."""
    paths = set()
    for pair in pairs(edge):
        yield from _renamed(edge, pair)
        paths.add(pair.path)
        name = edge.name(pair.path)
        if isinstance(pair, Objects):
            for field in filter(lambda field: field.required, pair.only_new()):
                words = f"{edge.name(f'{pair.path}.{field.name}')} is new, and has to be given"
                yield _change(pair.place.field(field.name), words)
            if (old.extra or pair.old.extra) != "forbid" and (new.extra or pair.new.extra) == "forbid":
                yield _change(pair.place, f"fields that are not listed are now refused in {name}")
        elif pair.fields and pair.fields[1].required and not pair.fields[0].required:
            yield _change(pair.place, f"{name} now has to be given")
        elif lost := _unfit(_given(pair, 0), _given(pair, 1), pair.matched, edge.old_module.types, limits=True):
            now = quote(type_words(_given(pair, 1), edge.new_module.types))
            words = (
                "takes less than before"
                if lost == list(pair.old)
                else f"can no longer be {_listed(lost, edge.old_module.types)}"
            )
            yield _change(pair.place, f"{name} {words}: it now has to be {now}")
    before = rules(old.exact)
    for (path, keyword), value in rules(new.exact).items():
        if path in paths and may_refuse_more(keyword, before.get((path, keyword)), value):
            yield _change(
                edge.place, f"{edge.name(path)} has to meet a new rule, {quote(f'{keyword}: {shown(value)}')}"
            )


def wider_arguments(edge: Edge) -> Iterator[Change]:
    """What a model may pass that it could not before."""
    for pair in pairs(edge):
        matched = {new: old for old, new in pair.matched.items()} if isinstance(pair, Values) else {}
        if isinstance(pair, Values) and _unfit(
            pair.new, (*pair.old, NULL), matched, edge.new_module.types, limits=True
        ):
            was, now = type_words(pair.old, edge.old_module.types), type_words(pair.new, edge.new_module.types)
            words = f"{edge.name(pair.path)} takes more than before: {quote(now)} in place of {quote(was)}"
            yield _change(pair.place, words, "permission")


def _renamed(edge: Edge, pair: Values | Objects) -> Iterator[Change]:
    """Names that code spells out, whichever way the values go."""
    if isinstance(pair, Objects):
        for field in pair.only_old():
            yield _change(pair.place, f"{edge.name(f'{pair.path}.{field.name}')} was removed")
        table, name = edge.new_module.types, pair.old.name
        # A name that is gone altogether is reported with the exports.
        if name in table and Named(pair.new.name) not in alternatives(Named(name), table):
            words = f"the class of {edge.name(pair.path)} is now {quote(pair.new.name)}, not {quote(name)}"
            yield _change(pair.place, words)
    elif pair.fields and pair.fields[0].python_name != pair.fields[1].python_name:
        yield _change(
            pair.place, f"in Python, {edge.name(pair.path)} is now called {quote(pair.fields[1].python_name)}"
        )


def _given(pair: Values, side: int) -> tuple[Type, ...]:
    """Null may stand only for an absent property."""
    options = (pair.old, pair.new)[side]
    return (
        tuple(each for each in options if each != NULL) if pair.fields and pair.fields[side].refuses_null else options
    )


def _unfit(
    given: Sequence[Type], wanted: Sequence[Type], matched: dict[Type, Type], table: TypeTable, *, limits: bool
) -> list[Type]:
    """The options in `given` for which `wanted` has no room. An allowed value counts as an option."""
    unfit: list[Type] = []
    for option in given:
        if JSON in wanted and _is_json(option, table):
            continue
        if isinstance(option, Choice):
            values = [value for value in option.values if not any(_takes(w, value, limits=limits) for w in wanted)]
            unfit += [Choice((value,)) for value in values]
        elif option in matched:
            other = matched[option]
            if limits and isinstance(option, ListOf) and isinstance(other, ListOf):
                unfit += [] if _within(option.constraints, other.constraints) else [option]
        elif not _fits(option, wanted, limits=limits):
            unfit.append(option)
    return unfit


def _fits(option: Type, wanted: Sequence[Type], *, limits: bool) -> bool:
    if option == BOOLEAN:
        return all(any(_takes(other, value, limits=limits) for other in wanted) for value in (True, False))
    if not isinstance(option, Primitive):
        return option in wanted
    alike = [w for w in wanted if isinstance(w, Primitive) and w.kind in (option.kind, WIDER_KINDS.get(option.kind))]
    return any(not limits or _within(option.constraints, other.constraints) for other in alike)


def _takes(wanted: Type, value: str | int | float | bool, *, limits: bool) -> bool:
    if isinstance(wanted, Choice):
        return any(each == value and isinstance(each, bool) == isinstance(value, bool) for each in wanted.values)
    if not isinstance(wanted, Primitive) or wanted.kind not in JSON_KINDS:
        return False
    return not mismatch(json_schema(wanted if limits else Primitive(wanted.kind), {}), value)


def _within(inner: Constraints, outer: Constraints) -> bool:
    """A new `min_length: 0` refuses nothing."""
    return replace(inner, min_length=inner.min_length or 0).within(outer)


def _is_json(type_: Type, table: TypeTable) -> bool:
    """Whether Python holds it as plain JSON, with no class, date or decimal in it."""
    parts = {option for part in reachable([type_], table) for option in alternatives(part, table)}
    return all(
        isinstance(p, Choice | ListOf | MapOf) or (isinstance(p, Primitive) and p.kind in JSON_KINDS) for p in parts
    )


def _listed(options: list[Type], table: TypeTable) -> str:
    return quotes(shown(o.values[0]) if isinstance(o, Choice) else type_words([o], table) for o in options)


def _change(place: Place, words: str, group: Group = "break") -> Change:
    return Change(group, place.span, sentence(words))
