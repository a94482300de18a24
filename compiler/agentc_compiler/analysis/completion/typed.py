"""The fields and the allowed values of a value whose type the checker knows."""

from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from agentc_compiler.analysis.completion.cursor import Cursor
from agentc_compiler.analysis.completion.declared import TEMPLATE, entry
from agentc_compiler.analysis.completion.item import Offer
from agentc_compiler.check.values.notation import words_for
from agentc_compiler.ir import types
from agentc_compiler.ir.types import BOOLEAN, NULL, Choice, Field, ListOf, MapOf, Named, Type, TypeTable
from agentc_compiler.syntax.cursor import Wanted, holds_cursor
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, parts
from agentc_compiler.types import kinds


class Typed(NamedTuple):
    type: Type
    table: TypeTable

    @property
    def members(self) -> tuple[Type, ...]:
        return types.alternatives(self.type, self.table)


def typed_keys(wanted: list[Wanted], cursor: Cursor) -> Iterator[Offer]:
    """Those that are required come first."""
    found = _at_cursor(wanted)
    for fields, table in _likeliest_objects(found, cursor.sibling_names):
        for field in sorted(fields.values(), key=lambda each: not each.required):
            members = types.alternatives(field.type, table)
            is_group = all(isinstance(member, Named | MapOf) for member in members)
            described = words_for(field.type, table), field.description or ""
            offer = Offer(field.name, "field", *described, cursor.spelled(field.name), reopen=True)
            if field.name not in cursor.sibling_names:
                yield entry(offer, cursor.group("$0") if is_group else " $0", cursor)


def typed_values(wanted: list[Wanted], cursor: Cursor) -> Iterator[Offer]:
    found = _at_cursor(wanted)
    for typed in found:
        detail = words_for(typed.type, typed.table)
        for member in typed.members:
            for value in allowed_values(member):
                label = value if isinstance(value, str) else cursor.spelled(value)
                yield Offer(label, "value", detail, "", cursor.spelled(value))
            if not cursor.before and cursor.scalar.style == "plain" and isinstance(member, ListOf):
                yield Offer("[ ]", "snippet", detail, "A list.", "[$0]", reopen=True)
            if not cursor.before and cursor.scalar.style == "plain" and isinstance(member, Named | MapOf):
                yield Offer("{ }", "snippet", detail, "Its fields.", "{$0}", reopen=True)
    if found and any(each.takes_templates for each in wanted) and not cursor.before and cursor.scalar.style == "plain":
        yield TEMPLATE


def takes_file(wanted: list[Wanted]) -> bool:
    written_out = [each for each in wanted if not each.takes_templates]
    return any(types.FILE in typed.members for typed in _at_cursor(written_out))


def allowed_values(member: Type) -> Iterable[str | int | float | bool | None]:
    if isinstance(member, Choice):
        return member.values
    return (True, False) if member == BOOLEAN else (None,) if member == NULL else ()


def _at_cursor(wanted: list[Wanted]) -> list[Typed]:
    """What the value at the cursor can be, or the group in whose key it is."""
    holding = [each for each in wanted if holds_cursor(each.node)]
    if not holding:
        return []
    node = min((each.node for each in holding), key=lambda each: each.span.start)
    found = [Typed(each.type, each.table) for each in holding if each.node is node]
    while inner := next((each for each in parts(node) if holds_cursor(each[1])), None):
        found, node = [*_within(found, node, inner[0])], inner[1]
    return found


def _within(found: list[Typed], node: Node, name: str | None) -> Iterator[Typed]:
    for typed in found:
        for member in typed.members:
            if isinstance(member, ListOf) and name is None:
                yield Typed(member.item, typed.table)
            elif isinstance(member, MapOf) and name is not None:
                yield Typed(member.value, typed.table)
    if isinstance(node, Mapping) and name is not None:
        kind = node.values.get("kind")
        objects = _likeliest_objects(found, node.keys.keys(), kind.text if isinstance(kind, Scalar) else None)
        yield from (Typed(fields[name].type, table) for fields, table in objects if name in fields)


def _likeliest_objects(
    found: list[Typed], written: Set[str], kind: str | None = None
) -> list[tuple[dict[str, Field], TypeTable]]:
    """Those that have the most of the fields which are written."""
    objects = [(kinds.fields(member, typed.table), typed.table) for typed in found for member in typed.members]
    objects += [(fields, typed.table) for typed in found if (fields := _with_its_name(typed, kind))]
    most = max((len(fields.keys() & written) for fields, _ in objects), default=0)
    return [(fields, table) for fields, table in objects if len(fields.keys() & written) == most]


def _with_its_name(typed: Typed, kind: str | None) -> dict[str, Field]:
    """A member of a union can be written as {kind: NAME, value: ...}."""
    members = {typed.table[each.name].spec_name or "": each for each in types.tagged_members(typed.type, typed.table)}
    if not members:
        return {}
    return {
        "kind": Field("kind", "kind", Choice(tuple(members)), description="Which of the types it is."),
        "value": Field("value", "value", members.get(kind or "", typed.type), description="The fields of that type."),
    }
