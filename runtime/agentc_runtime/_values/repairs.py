"""Repairs to a model's JSON that lose nothing."""

import re
from contextlib import suppress

from pydantic import JsonValue

from agentc_runtime._values.json_text import load, write
from agentc_runtime._values.problems import InvalidValue, Location, Mismatch, Problem

# Words around the fence are let go, but nothing that could be more data.
_FENCED = re.compile(r"[^`{\[]*+```(?:json\w*+)?+(.*)```[^`{\[]*+", re.DOTALL | re.IGNORECASE)
_EMPTY_OBJECTS = re.compile(r"(?:\s*+\{\s*+\})*+\s*+")
_EMPTY_OBJECTS_BACKWARDS = re.compile(r"(?:\s*+\}\s*+\{)*+\s*+")


def repair(text: str, problems: list[Problem]) -> str | None:
    """`text` with some of its problems put right, or None if none can be."""
    try:
        data = load(text)
    except InvalidValue:
        return _as_json(text)
    holder = [data]
    changed = [_unquote(holder, (0, *problem.location)) for problem in problems if isinstance(problem, Mismatch)]
    return _written(holder[0]) if any(changed) else None


def _as_json(text: str) -> str | None:
    text = text.removeprefix("\ufeff")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    try:
        return _written(load(_without_placeholders(text), raw_line_breaks=True))
    except InvalidValue:
        return None


def _without_placeholders(text: str) -> str:
    """Some servers put `{}` before or after the object that the model wrote."""
    rest = _EMPTY_OBJECTS.sub("", text, count=1)
    if not rest and text.strip():
        return "{}"
    rest = _EMPTY_OBJECTS_BACKWARDS.sub("", rest[::-1], count=1)[::-1]
    return rest if rest.startswith("{") else text


def unquoted(text: str) -> JsonValue:
    """The JSON value that a text spells, or the text itself if that is only another text."""
    value = load(text.lower() if text in ("True", "False") else text)
    return text if isinstance(value, str) else value


def _written(data: JsonValue) -> str | None:
    try:
        return write(data)
    except RecursionError:
        return None


def _unquote(parent: JsonValue, location: Location) -> bool:
    """Replaces the text at `location` with the JSON value that it spells."""
    for step in location[:-1]:
        parent = _child(parent, step)
    step = location[-1]
    text = _child(parent, step)
    if not isinstance(text, str):
        return False
    with suppress(InvalidValue):
        value = unquoted(text)
        if isinstance(value, str):
            return False
        if isinstance(parent, list):
            parent[int(step)] = value
        elif isinstance(parent, dict):
            parent[str(step)] = value
        return True
    return False


def _child(parent: JsonValue, step: str | int) -> JsonValue:
    if isinstance(parent, list) and isinstance(step, int):
        return parent[step]
    return parent.get(str(step)) if isinstance(parent, dict) else None
