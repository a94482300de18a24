"""Changes to checks and to conditions."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from agentc_commands.diff.changes import Change, Group, quote, sentence
from agentc_commands.diff.places import Place
from agentc_commands.diff.texts import message_of
from agentc_commands.diff.values import text_change
from agentc_compiler.ir.agent import Assertion, Check
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.templates import Compiled

T = TypeVar("T")


def paired(olds: Sequence[T], news: Sequence[T], *tests: Callable[[T, T], bool]) -> dict[int, int]:
    """For the position of a new item, that of the old one which it continues. Earlier tests have the first choice."""
    found: dict[int, int] = {}
    for test in tests:
        for index, new in enumerate(news):
            if index not in found:
                taken = set(found.values())
                earlier = next((i for i, old in enumerate(olds) if i not in taken and test(old, new)), None)
                found |= {} if earlier is None else {index: earlier}
    return dict(sorted(found.items()))


def check_changes(
    subject: str, olds: Sequence[Check], news: Sequence[Check], place: Place, added: Group = "model"
) -> Iterator[Change]:
    """Nobody can tell whether a reworded condition is as strict, so it counts as one removed and one added."""
    kept = paired(olds, news, _same_rule)
    for index, old in enumerate(olds):
        if index not in kept.values():
            yield Change("permission", place.span, sentence(f"the check {_name(old)} on {subject} is gone"))
    for index, new in enumerate(news):
        where = place.item(index)
        if index not in kept:
            yield Change(added, where.span, sentence(f"the check {_name(new)} on {subject} is new"))
        elif isinstance(old := olds[kept[index]], Function) and isinstance(new, Function):
            yield from context_change(old, new, where)
        elif isinstance(old, Assertion) and isinstance(new, Assertion):
            before, after = message_of(old.code), message_of(new.code)
            if before != after:
                words = f"the message of the check {_name(new)} on {subject} changed"
                yield text_change(words, before, after, where.key("message"))
    if list(kept.values()) != sorted(kept.values()):
        yield Change("model", place.span, sentence(f"the checks on {subject} are made in another order"))


def context_change(old: Function, new: Function, place: Place) -> Iterator[Change]:
    if old.reference == new.reference and old.context != new.context:
        words = f"the function {_name(new)} {'now has to take' if new.context else 'is no longer given'} the context"
        yield Change("break", place.key("context").span, sentence(words))


def condition_changes(subject: str, old: Compiled | None, new: Compiled | None, place: Place) -> Iterator[Change]:
    """For a `when`."""
    span = place.key("when").span
    if old and not new:
        yield Change("permission", span, sentence(f"{subject} no longer depends on {quote(old.source)}"))
    elif old and new and not same_code(old, new):
        words = f"{subject} now applies when {quote(new.source)}, in place of {quote(old.source)}"
        yield Change("permission", span, sentence(words))
    elif new and not old:
        yield Change("model", span, sentence(f"{subject} now applies only when {quote(new.source)}"))


def same_code(old: Compiled, new: Compiled) -> bool:
    return old.source == new.source or old.body == new.body


def _same_rule(old: Check, new: Check) -> bool:
    if isinstance(old, Assertion) and isinstance(new, Assertion):
        return old.code.source == new.code.source or old.code.body.split("\n")[0] == new.code.body.split("\n")[0]
    return isinstance(old, Function) and isinstance(new, Function) and old.reference == new.reference


def _name(check: Check) -> str:
    if isinstance(check, Assertion):
        return quote(check.code.source.strip())
    return quote(check.reference)
