"""The keys and the values that a place's declaration allows."""

import re
from collections.abc import Iterator, Set

from agentc_compiler.analysis.completion.cursor import Cursor
from agentc_compiler.analysis.completion.item import Offer, escaped
from agentc_compiler.analysis.completion.ranking import keys_to_add
from agentc_compiler.analysis.keys import Form, Group, Leaf, Listed, Named, section_forms
from agentc_compiler.spec.reading.sections import Section

_DURATIONS = {"30s": "30 seconds", "2m": "2 minutes", "1h": "An hour", "500ms": "Half a second"}
TEMPLATE = Offer("{{ }}", "snippet", "", "A value that is filled in when it runs.", '"{{ $0 }}"', reopen=True)


def declared_keys_at(cursor: Cursor) -> Iterator[Offer]:
    """The same key may come from several sections."""
    ranked = [each for section in cursor.place.sections() for each in keys_to_add(section, cursor)]
    for _, key in sorted(ranked, key=lambda each: each[0]):
        value, reopen = _value_snippet(key.forms, cursor)
        detail = "required" if key.name in key.section.required else ""
        yield entry(Offer(key.name, "key", detail, key.description, reopen=reopen), value, cursor)


def new_names(cursor: Cursor, *, is_open: bool) -> Iterator[Offer]:
    """The form of an entry whose name the author chooses. `is_open` is false if the checker knows the names."""
    if not (cursor.takes_colon and is_open):
        return
    about = next((place.key.description for place in cursor.place.outwards() if place.key), "")
    for form in cursor.place.forms:
        if isinstance(form, Named):
            value, reopen = _value_snippet(section_forms(form.section), cursor)
            name = "Name" if cursor.place.key and cursor.place.key.name == "types" else "name"
            noun = "type" if name == "Name" else _noun(form.section)
            yield Offer(f"{name}: …", "snippet", f"a new {noun}", about, f"${{1:{name}}}:{value}", reopen)
            return
    if any(_json_types(leaf) == {"object"} or not leaf.reader.json_schema for leaf in leaves(cursor)):
        yield Offer("name: …", "snippet", "a new entry", about, "${1:name}: $0")


def entry(offer: Offer, value: str, cursor: Cursor) -> Offer:
    """An offer of a name, as a key. `value` is what follows the colon."""
    snippet = f"{offer.written}:{value}" if cursor.takes_colon else offer.written
    reopen = offer.reopen and cursor.takes_colon
    return Offer(offer.label, offer.kind, offer.detail, offer.documentation, snippet, reopen)


def after_name(cursor: Cursor) -> str:
    """What follows the colon of a name that the checker knows."""
    named = next((form for form in cursor.place.forms if isinstance(form, Named)), None)
    return _value_snippet(section_forms(named.section), cursor)[0] if named else " $0"


def declared_values(cursor: Cursor) -> Iterator[Offer]:
    for leaf in leaves(cursor):
        schema, about = leaf.reader.json_schema, leaf.key.description
        values = schema.get("enum", [schema["const"]] if "const" in schema else [])
        for value in [True, False] if _json_types(leaf) == {"boolean"} else values if isinstance(values, list) else []:
            label = str(value).lower() if isinstance(value, bool) else str(value)
            yield Offer(label, "value", "", about, escaped(label))
        if leaf.reader.holds == "duration":
            yield from (Offer(time, "value", "", words) for time, words in _DURATIONS.items())
        if leaf.reader.holds in ("template", "filled") and not cursor.before and cursor.scalar.style == "plain":
            yield TEMPLATE


def leaves(cursor: Cursor) -> list[Leaf]:
    """What the value at the cursor can be. A part of a value whose parts are not declared is like the whole."""
    for place in cursor.place.outwards():
        if place.forms or place.key:
            found = [form for form in place.forms if isinstance(form, Leaf)]
            return found if place is cursor.place else [leaf for leaf in found if _has_parts(leaf)]
    return []


def wants_dash(cursor: Cursor) -> bool:
    """Whether a key at the cursor would start the first item of a list."""
    lists = (form for form in cursor.place.forms if isinstance(form, Listed))
    is_list = any(isinstance(item, Group) for form in lists for item in form.item)
    return is_list and cursor.is_value and cursor.place.name is not None


def _has_parts(leaf: Leaf) -> bool:
    return not leaf.reader.json_schema or _json_types(leaf) == {"object"}


def _json_types(leaf: Leaf) -> Set[object]:
    types = leaf.reader.json_schema.get("type")
    return {*map(str, types)} if isinstance(types, list) else {types}


def _value_snippet(forms: list[Form], cursor: Cursor) -> tuple[str, bool]:
    """What follows a key's colon, and whether there is something to offer there."""
    first = forms[0]
    if isinstance(first, Leaf):
        if _json_types(first) == {"object"}:
            return cursor.group("$0"), True
        is_listed = "enum" in first.reader.json_schema or _json_types(first) == {"boolean"}
        return " $0", is_listed or first.reader.holds not in ("prose", "template", "number")
    if any(isinstance(form, Listed) for form in forms):
        return " [{$0}]" if cursor.in_flow else "\n  - $0", True
    return cursor.group("$0"), True


def _noun(section: type[Section]) -> str:
    """`LocalAgentSpec` is an agent."""
    return re.sub("^Local|(Spec|Options)$", "", section.__name__).lower()
