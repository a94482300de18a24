"""Words for any difference between two pieces of plain data."""

import json
from collections.abc import Iterator

from agentc_commands.diff.changes import Change, quote, sentence
from agentc_commands.diff.places import Place
from agentc_commands.diff.texts import Text, line_difference

_SHORT = 60


def same(old: object, new: object) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(old[name], new[name]) for name in old)
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(same, old, new))
    return old == new and isinstance(old, bool) == isinstance(new, bool)  # To Python, 1 equals True.


def value_changes(owner: str, old: object, new: object, place: Place, path: str = "") -> Iterator[Change]:
    """One for each value that differs, named by its keys."""
    if same(old, new):
        return
    if isinstance(old, dict) or isinstance(new, dict):  # Without any, headers and the like are an empty list.
        old, new = ({} if side == [] and (old or new) else side for side in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for name in {**new, **old}:
            inner, where = f"{path}.{name}" if path else name, place.key(name)
            if (name in old) != (name in new) and not (old.get(name) or new.get(name)):
                verb = f"is now {quote(shown(new[name]))}" if name in new else "is no longer set"
                yield Change("model", where.span, sentence(f"{_subject(owner, inner)} {verb}"))
            else:
                yield from value_changes(owner, old.get(name), new.get(name), where, inner)
    else:
        yield value_change(_subject(owner, path), old, new, place)


def value_change(subject: str, old: object, new: object, place: Place) -> Change:
    before, after = shown(old), shown(new)
    if before == after:
        return Change("model", place.span, sentence(f"{subject} is still {quote(after)}, but of another type"))
    if max(len(before), len(after)) > _SHORT or "\n" in before + after:
        return text_change(f"{subject} changed", "" if old is None else old, "" if new is None else new, place)
    if old is None:
        words = f"is now {quote(after)}"
    elif new is None:
        words = f"is no longer set (it was {quote(before)})"
    else:
        words = f"changed from {quote(before)} to {quote(after)}"
    return Change("model", place.span, sentence(f"{subject} {words}"))


def text_change(words: str, old: object, new: object, place: Place) -> Change:
    lines = line_difference(shown(old, indent=2), shown(new, indent=2))
    span = new.span_of(lines) if isinstance(new, Text) else None
    return Change("model", span or place.span, sentence(words), lines)


def shown(value: object, indent: int | None = None) -> str:
    if isinstance(value, str | Text):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, indent=indent, ensure_ascii=False, sort_keys=True, default=str)


def _subject(owner: str, path: str) -> str:
    return " of ".join(filter(None, [path and quote(path), owner]))
