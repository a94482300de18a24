"""Diagnostics as text."""

import json
import unicodedata
from collections.abc import Callable, Sequence
from typing import Literal

import click

from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.diagnostics.escapes import visible
from agentc_compiler.diagnostics.source import Span

_COLOURS = {"error": "red", "warning": "yellow"}
_SNIPPET_WIDTH = 120


def _full(diagnostics: Sequence[Diagnostic]) -> str:
    return "".join(f"{_block(diagnostic)}\n\n" for diagnostic in diagnostics)


def _block(diagnostic: Diagnostic) -> str:
    span, colour = diagnostic.span, _COLOURS[diagnostic.severity]
    margin = " " * len(str(span.line))
    title = click.style(f"{diagnostic.severity}[{diagnostic.code.name}]", fg=colour, bold=True)
    lines = [f"{title}: {visible(diagnostic.message)}", f"{margin}--> {_place(span)}"]
    if span.line_text.strip():
        before, marked, after = _snippet(span)
        carets = click.style("^" * max(_width(marked), 1), fg=colour, bold=True)
        lines += [f"{margin} |", f"{span.line} | {before}{marked}{after}", f"{margin} | {' ' * _width(before)}{carets}"]
    help = "\n    ".join(map(visible, diagnostic.help.split("\n")))
    return "\n".join([*lines, f"{click.style('help', bold=True)}: {help}"])


def _snippet(span: Span) -> tuple[str, str, str]:
    """The span's first line in three parts, cut down if it is long."""
    line, start = span.line_text, span.column - 1
    end = start + min(span.end - span.start, _SNIPPET_WIDTH)
    before, after = line[:start], line[end:]
    if len(before) > _SNIPPET_WIDTH:
        before = f"...{before[-_SNIPPET_WIDTH // 3 :]}"
    if len(after) > _SNIPPET_WIDTH:
        after = f"{after[: _SNIPPET_WIDTH // 3]}..."
    return visible(before), visible(line[start:end]), visible(after)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _place(span: Span) -> str:
    return f"{visible(span.file.path)}:{span.line}:{span.column}"


def _concise(diagnostics: Sequence[Diagnostic]) -> str:
    def line(found: Diagnostic) -> str:
        text = visible(f"{found.message} ({' '.join(found.help.splitlines())})")
        return f"{_place(found.span)}: {found.severity}[{found.code.name}]: {text}\n"

    return "".join(map(line, diagnostics))


def annotation(level: Literal["error", "warning", "notice"], span: Span, title: str, text: str, folder: str) -> str:
    """A line that GitHub Actions shows at the span. `folder` leads from the top of the repository to the project."""

    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%{special}" else c for c in visible(text))

    place = f"file={escaped(folder + span.file.path, ':,')},line={span.line},col={span.column}"
    message = "%0A".join(map(escaped, text.split("\n")))
    return f"::{level} {place},title={escaped(title, ':,')}::{message}\n"


def annotations(diagnostics: Sequence[Diagnostic], folder: str = "") -> str:
    return "".join(
        annotation(found.severity, found.span, found.code.name, f"{found.message}\nhelp: {found.help}", folder)
        for found in diagnostics
    )


def _json(diagnostics: Sequence[Diagnostic]) -> str:
    records = [
        {
            "file": found.span.file.path,
            "line": found.span.line,
            "column": found.span.column,
            "severity": found.severity,
            "code": found.code.name,
            "message": found.message,
            "help": found.help,
        }
        for found in diagnostics
    ]
    return f"{json.dumps(records, indent=2)}\n"


FORMATS: dict[str, Callable[[Sequence[Diagnostic]], str]] = {
    "full": _full,
    "concise": _concise,
    "github": annotations,
    "json": _json,
}
