"""What a comparison finds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from agentc_compiler.diagnostics.escapes import visible
from agentc_compiler.diagnostics.source import Span

Group = Literal["break", "permission", "model", "note"]

_OPEN, _CLOSE = "\x02", "\x03"
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Change:
    group: Group
    span: Span
    message: str
    """Whatever came from a spec stands in it as `quote` gives it."""
    lines: tuple[str, ...] = ()
    """A difference of texts. Each starts with `+`, `-` or a space."""
    agent: str | None = None


@dataclass
class Review:
    ref: str
    folder: str
    """The project's path in its repository, which is empty or ends with a slash."""
    changes: list[Change] = field(default_factory=list)

    @property
    def breaks(self) -> bool:
        return any(change.group == "break" for change in self.changes)


def quote(value: object) -> str:
    """Marks a spec's text, so that each format can keep it text. The text cannot hold the marks."""
    text = str(value)
    return f"{_OPEN}{visible(text if len(text) <= _LONGEST_QUOTE else f'{text[:_LONGEST_QUOTE]}...')}{_CLOSE}"


def quotes(values: Iterable[object]) -> str:
    return ", ".join(map(quote, values))


def written(message: str, quoted: Callable[[str], str] = "'{}'".format) -> str:
    return re.sub(f"{_OPEN}(.*?){_CLOSE}", lambda found: quoted(found[1]), message)


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
