"""How much a build reads. Each limit is far above real use."""

from collections.abc import Iterator
from contextlib import suppress

import yaml

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.syntax import codes
from agentc_compiler.syntax.separators import Disguised

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 100_000
"""Keys, values, lists and maps that are written out in one file."""
MAX_DOCUMENT_BYTES = 50_000_000
"""Of an OpenAPI document, and of each file that it refers to."""
MAX_DOCUMENT_VALUES = 3_000_000
"""In such a file, if it is YAML."""
MAX_NESTING = 100
MAX_EXPANDED_SIZE = 1_000_000
"""What aliases may add to a file, counted as characters of text plus `VALUE_SIZE` for each value."""
VALUE_SIZE = 20


class LimitChecker:
    """Measures a file as it is parsed, and raises `Mistake` at the offset where it passes a limit."""

    def __init__(self, file: SourceFile, most_values: int = MAX_VALUES) -> None:
        self._file = file
        self._most_values = most_values
        self._values = self._size = self._expanded = self._deepest = 0
        self._open: list[tuple[str | None, int, int]] = []
        """For each open list or map: its anchor, and the size and the deepest level before it."""
        self._anchors: dict[str, tuple[int, int]] = {}
        """The size and the depth of each."""

    def scalar(self, at: int, length: int, anchor: str | None = None) -> None:
        self._count(at, VALUE_SIZE + length)
        if anchor:
            self._anchors[anchor] = VALUE_SIZE + length, 0

    def open(self, at: int, anchor: str | None = None) -> None:
        self._open.append((anchor, self._size, self._deepest))
        self._deepest = 0
        self._reach(at, len(self._open))
        self._count(at, VALUE_SIZE)

    def close(self) -> None:
        anchor, size, deepest = self._open.pop()
        if anchor:
            self._anchors[anchor] = self._size - size, self._deepest - len(self._open)
        self._deepest = max(self._deepest, deepest)

    def alias(self, at: int, anchor: str) -> None:
        size, depth = self._anchors.get(anchor, (0, 0))
        self._reach(at, len(self._open) + depth)
        self._count(at, size)
        self._expanded += size
        if self._expanded > MAX_EXPANDED_SIZE:
            message = f"aliases add more than {MAX_EXPANDED_SIZE:,} characters to this file"
            raise self._refusal(at, message, "give what is repeated a name under 'types'")

    def _count(self, at: int, size: int) -> None:
        self._values += 1
        self._size += size
        if self._values > self._most_values:
            message = f"this file has more than {self._most_values:,} keys and values"
            raise self._refusal(at, message, "keep only what the agent needs")

    def _reach(self, at: int, level: int) -> None:
        self._deepest = max(self._deepest, level)
        if level > MAX_NESTING:
            raise too_deep(self._file.span(at, at + 1))

    def _refusal(self, at: int, message: str, help: str) -> Mistake:
        return Mistake(codes.TOO_LARGE, self._file.span(at, at + 1), message, help)


def too_deep(span: Span) -> Mistake:
    message = f"this is nested more than {MAX_NESTING} levels deep"
    return Mistake(codes.TOO_LARGE, span, message, "move the inner parts to named types")


def measure_yaml(file: SourceFile, most_values: int = MAX_VALUES) -> None:
    """Refuses early what the YAML 1.2 parser, which is far slower than libyaml, would take seconds to reach."""
    # The syntax is for the other parser to judge, which measures the file again.
    with suppress(yaml.YAMLError, UnicodeError):
        try:
            _measure_events(file.text, LimitChecker(file, most_values))
        except yaml.MarkedYAMLError as error:
            # libyaml looks ahead, and may give up on a long run of brackets before it has reported the first.
            _measure_events(file.text[: offset(error.problem_mark) - 1], LimitChecker(file, most_values))


def quick_events(text: str) -> Iterator[yaml.Event]:
    """From libyaml. Where PyYAML was built without it, its own parser gives the same events slowly."""
    disguised = Disguised.of(text)
    for event in yaml.parse(disguised.text, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader):
        if isinstance(event, yaml.ScalarEvent):
            event.value = disguised.restored(event.value)
        yield event


def _measure_events(text: str, meter: LimitChecker) -> None:
    for event in quick_events(text):
        if isinstance(event, yaml.ScalarEvent):
            meter.scalar(offset(event.start_mark), len(event.value), event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            meter.open(offset(event.start_mark), event.anchor)
        elif isinstance(event, yaml.CollectionEndEvent):
            meter.close()
        elif isinstance(event, yaml.AliasEvent) and event.anchor:
            meter.alias(offset(event.start_mark), event.anchor)


def offset(mark: object) -> int:
    """Each of the two parsers has a class of marks of its own."""
    return getattr(mark, "index", 0)
