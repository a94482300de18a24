"""One entry of the list that an editor shows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from agentc_compiler.diagnostics.source import Span

Kind = Literal[
    "key",
    "value",
    "type",
    "model",
    "tool",
    "agent",
    "bundle",
    "variable",
    "field",
    "filter",
    "test",
    "keyword",
    "file",
    "folder",
    "table",
    "column",
    "snippet",
]
_MARKUP = re.compile(r"\\(?P<sign>.)|\$\{\d:(?P<placeholder>[^}]*)\}|\$\d")


@dataclass(frozen=True)
class Completion:
    """Further lines of `text` and `snippet` are indented from the start of the cursor's line's text."""

    label: str
    kind: Kind
    detail: str
    """The type, in the spec's words. It may be empty."""
    documentation: str
    span: Span
    """What it replaces. That is on the cursor's line, and reaches the cursor."""
    text: str
    snippet: str | None = None
    """The text with stops, as `${1:placeholder}` and `$0`."""
    reopen: bool = False
    """Whether there is more to offer as soon as it is accepted."""


@dataclass(frozen=True)
class Offer:
    """A completion before it is fitted to the cursor's line."""

    label: str
    kind: Kind
    detail: str = ""
    documentation: str = ""
    snippet: str | None = None
    """None to write the label."""
    reopen: bool = False
    typed: int | None = None
    """How many characters before the cursor it replaces. None for all that is typed of the key or the value."""

    @property
    def written(self) -> str:
        return escaped(self.label) if self.snippet is None else self.snippet

    @property
    def text(self) -> str:
        """What it writes if each placeholder is left as it is."""
        return _MARKUP.sub(lambda found: found["sign"] or found["placeholder"] or "", self.written)

    def at(self, span: Span) -> Completion:
        text, written = self.text, self.written
        has_stops = escaped(text) != written.removesuffix("$0")
        described = self.label, self.kind, self.detail, self.documentation
        return Completion(*described, span, text, written if has_stops else None, self.reopen)


def escaped(text: str) -> str:
    """As a part of a snippet."""
    return re.sub(r"[\\$]", r"\\\g<0>", text)


def respelled(snippet: str, change: Callable[[str], str]) -> str:
    """With the quotes and backslashes that it writes changed, and its stops as they are."""
    return re.sub(r"""\\(.)|["']""", lambda found: escaped(change(found[1] or found[0])), snippet)
