"""Mistakes as data. Each stage defines its codes in a `codes` module beside its rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from agentc_compiler.diagnostics.references import Reference
from agentc_compiler.diagnostics.source import Span

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Code:
    """A kind of mistake. The name is stable, and tests build both examples."""

    name: str
    explanation: str = field(compare=False)
    """Markdown, for someone who knows no Python."""
    wrong: str = field(default="", compare=False)
    """A spec that gets this code. Without a `model` line, one is implied."""
    right: str = field(default="", compare=False)
    """The same spec, mended."""
    files: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Other files that the examples need, by their path in the project."""


@dataclass(frozen=True)
class Diagnostic:
    severity: Severity
    code: Code
    span: Span
    message: str
    help: str
    """One concrete fix."""


class Mistake(Exception):
    """Abandons the current piece of work. Whoever can carry on catches it and adds it to a report."""

    def __init__(self, code: Code, span: Span, message: str, help: str) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic("error", code, span, message, help)


class Report:
    """Gathers diagnostics. One that is found twice, as through a YAML alias, is kept once."""

    def __init__(self, *, recording: bool = False) -> None:
        self.references: list[Reference] | None = [] if recording else None
        """The names that were resolved, if an editor wants them. They stay behind when a report is included."""
        self._found: dict[Diagnostic, None] = {}
        self.error_count = 0
        """Counts repeats too, so a rise means that the work in between failed."""
        self._reword: Callable[[Diagnostic], Diagnostic] | None = None

    def add(self, diagnostic: Diagnostic) -> None:
        diagnostic = self._reword(diagnostic) if self._reword else diagnostic
        self._found[diagnostic] = None
        self.error_count += diagnostic.severity == "error"

    def error(self, code: Code, span: Span, message: str, help: str) -> None:
        self.add(Diagnostic("error", code, span, message, help))

    def warning(self, code: Code, span: Span, message: str, help: str) -> None:
        self.add(Diagnostic("warning", code, span, message, help))

    def escalate(self, warning: Diagnostic) -> None:
        """Makes an error of a warning that turns out to explain a failure."""
        self._found.pop(warning, None)
        self.add(replace(warning, severity="error"))

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.add(diagnostic)

    def include(self, other: "Report") -> None:
        self.extend(other._found)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """A `Mistake` ends the block and is reported."""
        try:
            yield
        except Mistake as mistake:
            self.add(mistake.diagnostic)

    @contextmanager
    def rewording(self, reword: Callable[[Diagnostic], Diagnostic]) -> Iterator[None]:
        """For a caller that knows the cause of a mistake better than the code that finds it."""
        outer, self._reword = self._reword, reword
        try:
            yield
        finally:
            self._reword = outer

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found, key=lambda found: (found.span.file.path, found.span.start))
