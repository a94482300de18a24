"""Fields, items and slices."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import closest, suggestion
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.facts import nonempty_guard
from agentc_compiler.expressions.guard_steps import guard_step
from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.types import kinds

DATE_PARTS = ("year", "month", "day")
_AS_FILTER = {"length": "length", "size": "length", "count": "length", "len": "length"} | {
    name: name for name in ("first", "last", "upper", "lower", "title", "trim")
}


class UnknownField(Exception):
    """An unknown field, for the caller to point at its name."""

    def at(self, span: Span, fix: str | None = None) -> Mistake:
        return Mistake(codes.UNKNOWN_FIELD, span, self.args[0], fix or self.args[1])


class FieldOfItems(UnknownField):
    """A list is asked for a field that its items have."""

    def __init__(self, message: str, owner: Value, wanted: types.Field) -> None:
        who = owner.place.text
        # Of a tool's calls, the latest is usually meant.
        word, index = ("last", -1) if who.startswith(("calls", "denied")) and "result" not in who else ("first", 0)
        step = f".{wanted.name}" if wanted.name.isidentifier() else f"[{owner.place.source.quoted(wanted.name)}]"
        one, every = f"{who}[{index}]{step}", f"for all items, write {of_each(owner, wanted.name)}"
        super().__init__(message, f"for the {word} item, write {one}; {every}")
        is_optional = types.NULL in types.alternatives(wanted.type, owner.table)
        guard = guard_step(f"{one} is none" if is_optional else f"not {who}")
        self.among_steps = f"for the {word} item, write {one}, and in case there is none, {guard}; {every}"


def of_each(items: Value, path: str) -> str:
    """What an author writes for a field of every item."""
    return f"{items.place.text} | map(attribute={items.place.source.quoted(path)})"


def field(owner: Value, name: str) -> Value:
    """Raises `UnknownField`."""
    if owner.usable().kinds - {"null"} == {"map"}:
        return _entry(owner.present(), owner.constant(name))
    if owner.kinds - {"null"} in ({"date"}, {"datetime"}) and name in DATE_PARTS:
        return owner.present().derive(f"{owner.atom}.{name}", types.INTEGER)
    members = [member for member in owner.members if member != types.NULL]
    found = [entry for member in members if (entry := kinds.fields(member, owner.table).get(name))]
    if members and (len(found) < len(members) or len({entry.python_name for entry in found}) > 1):
        raise _no_field(owner, members, name)
    owner.present()
    return owner.derive(f"{owner.atom}.{found[0].python_name}", types.union(*(entry.type for entry in found)))


def _no_field(owner: Value, members: list[types.Type], name: str) -> UnknownField:
    who, table = owner.label or owner.place.text, owner.table
    if having := [member for member in members if name in kinds.fields(member, table)]:
        wanted = types.describe(having[0], table)
        fix = f'keep those first, with select("{wanted}")' if owner.label else f"test '{who} is {wanted}' first"
        return UnknownField(f"{who} is {kinds.describe(members, table)}, and '{name}' is a field of {wanted}", fix)
    known = list(dict.fromkeys(known for member in members for known in kinds.fields(member, table)))
    if "object" in owner.kinds:
        fix = suggestion(name, known, f"declare '{name}' first")
        for odd in known:
            if not odd.isidentifier() and (re.match(rf"{re.escape(name)}\W", odd) or odd == closest(name, known)):
                fix = f"write {who}[{owner.place.source.quoted(odd)}]"
        return UnknownField(f"{who} has no field '{name}'", fix)
    message = f"{who} is of type {owner.described}, which has no field '{name}'"
    items = (item for each in members if isinstance(each, types.ListOf) for item in kinds.members(each.item, table))
    of_items = {key: entry for item in items for key, entry in kinds.fields(item, table).items()}
    meant = name if name in of_items or name in _AS_FILTER else closest(name, of_items) or name
    if meant in of_items and not owner.label:
        return FieldOfItems(message, owner, of_items[meant])
    if "json" in owner.kinds:
        fix = "declare its fields in place of 'json' (for a tool's result, with 'returns')"
    elif name in _AS_FILTER:
        fix = f"write '{who} | {_AS_FILTER[name]}'"
    elif "list" in owner.kinds:
        fix = f"pick an item, as in '{who}[-1].{name}', or take them all with '| map(attribute=\"{name}\")'"
    elif owner.kinds & {"date", "datetime"}:
        fix = suggestion(name, DATE_PARTS)
    else:
        fix = f"remove '.{name}'"
    return UnknownField(message, fix)


def subscript(owner: Value, key: Value) -> Value:
    """Raises `UnknownField`."""
    if "object" in owner.usable().kinds:
        if not isinstance(key.literal, str):
            message = "a field is chosen by its name, written out"
            raise key.usable().mistake(codes.WRONG_OPERAND, message, "write it after a dot")
        return field(owner, key.literal)
    if "map" in owner.kinds:
        owner.expect({"map"}, "'[...]' needs a map here", "remove the brackets")
        return _entry(owner, key.expect({"string"}, "the keys of a map are text", "put the key in quotes"))
    sequence(owner, "'[...]'")
    key.expect({"integer"}, "a position is a whole number", "write 0 for the first item, or -1 for the last")
    if isinstance(key.literal, int):
        return item_at(owner, key.literal)
    length = f"len({owner.code})"
    picked = owner.derive(f"{owner.atom}[{key.code}]", _item_type(owner), key)
    return picked.guarded(f"-{length} <= {key.at(Precedence.SUM)} < {length}")


def sequence(value: Value, user: str) -> Value:
    allowed = {"string"} if "string" in value.kinds else {"list"}
    return value.expect(allowed, f"{user} needs a list or text", f"remove {user}")


def item_at(owner: Value, index: int) -> Value:
    code = f"{owner.atom}[{index}]"
    if index == 0 and (owner.generator or owner.listed):
        code = f"next({owner.generator})" if owner.generator else f"next(iter({owner.listed}))"
    return owner.derive(code, _item_type(owner)).guarded(length_guard(owner, index + 1 if index >= 0 else -index))


def length_guard(value: Value, length: int) -> str | None:
    """The guard that a list or a text has this length at least, unless its type says so."""
    if all(_shortest(member) >= length for member in value.members):
        return None
    if value.elements is not None and len(value.elements) >= length:
        return None
    return nonempty_guard(value) if length == 1 else f"len({value.code}) >= {length}"


def sliced(owner: Value, bounds: Sequence[Value | None]) -> Value:
    sequence(owner, "'[...]'")
    given = [bound.expect({"integer"}, "a position is a whole number", "write [0:3]") for bound in bounds if bound]
    step = bounds[2]
    if step and not step.literal:
        raise step.mistake(codes.WRONG_OPERAND, "the step must be written out, and not 0", "write a step such as -1")
    inside = ":".join(bound.at(Precedence.OR) if bound else "" for bound in (bounds if step else bounds[:2]))
    type_ = types.STRING if "string" in owner.kinds else types.ListOf(_item_type(owner))
    return owner.derive(f"{owner.atom}[{inside}]", type_, *given)


def _entry(owner: Value, key: Value) -> Value:
    type_ = kinds.either(*(member.value for member in owner.members if isinstance(member, types.MapOf)))
    if type_ == kinds.NOTHING:
        raise owner.mistake(codes.WRONG_OPERAND, f"{owner.name} is always empty", "remove it, or give it entries")
    entry = owner.derive(f"{owner.atom}[{key.code}]", type_, key)
    lookup = None if entry.guards else f"{owner.atom}.get({key.code}"
    return replace(entry.guarded(has_key(owner, key)), lookup=lookup)


def has_key(owner: Value, key: Value) -> str:
    return f"{key.at(Precedence.SUM)} in {owner.at(Precedence.SUM)}"


def _item_type(owner: Value) -> types.Type:
    return types.STRING if "string" in owner.kinds else owner.item("").type


def _shortest(member: types.Type) -> int:
    if isinstance(member, types.Choice):
        return len(str(member.values[0]))
    return (member.constraints.min_length or 0) if isinstance(member, types.Primitive | types.ListOf) else 0
