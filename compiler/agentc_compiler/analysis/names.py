"""Follows the names that the checks have resolved."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from agentc_compiler.analysis.checks import Checks
from agentc_compiler.analysis.places import offset_of, place_of, text_of
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.references import Reference
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.project.files import Files, from_root
from agentc_compiler.project.layout import Project
from agentc_compiler.syntax.nodes import Scalar


def names_at(checks: Checks, path: str, line: int, column: int) -> list[Reference]:
    """What the name under a cursor means. A file that several specs use may have a meaning for each."""
    owners = [path] if checks.is_module(path) else checks.users(path)
    here = [each for each in _references(checks, owners) if _covers(each.span, path, line, column) and _shows(each)]
    here.sort(key=lambda each: (each.span.end - each.span.start, each.span != each.definition))
    same = [each for each in here if each.span == here[0].span]
    return [each for each in same if each.kind == "agent"] or same  # A handoff names a tool too.


def occurrences(checks: Checks, name: Reference) -> list[Reference]:
    """All that has to keep this name: its definition, its uses, and other definitions that those uses mean too."""
    if name.definition is None:
        return []
    spans, size = {name.definition, name.span}, 0
    found: list[Reference] = []
    while size < len(spans):
        size = len(spans)
        users = {user for path in {span.file.path for span in spans} for user in checks.users(path)}
        namesakes = (each for each in _references(checks, sorted(users)) if each.name == name.name)
        found = [each for each in namesakes if each.span in spans or each.definition in spans]
        spans |= set(spans_of(found))
    return found


def in_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(set(spans), key=lambda span: (span.file.path, span.start))


def file_named(checks: Checks, at: Span) -> Span | None:
    """The file, or the Python function or class, that the text at a place names."""
    if not (place := place_of(at)) or not isinstance(text := place.node, Scalar) or at.start < text.span.start:
        return None
    if place.key and place.key.name == "python":
        module, _, name = text.text.partition(":")
        if file := python_source(checks.project, module):
            found = re.search(rf"(?m)^(?:(?:async +)?def +|class +)?({re.escape(name)})\b", file.text)
            return file.span(*found.span(1)) if found else file.span()
    path = from_root(text.text.partition("#")[0], text.span)
    is_used = path != at.file.path and path in checks.used_by(at.file.path) and checks.project.tree.is_file(path)
    return SourceFile(path).span() if is_used else None


def python_source(project: Project, module: str) -> SourceFile | None:
    """Of one of the project's own modules, which is only read."""
    for root in project.import_roots:
        stem = root.relative_to(project.root).joinpath(*module.split(".")).as_posix()
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            with suppress(Mistake):
                return Files(project.tree).read(path)
    return None


def _references(checks: Checks, paths: Iterable[str]) -> list[Reference]:
    return [each for path in paths for report in checks.reports(path) for each in report.references or ()]


def _covers(span: Span, path: str, line: int, column: int) -> bool:
    if span.file.path != path or not 0 < line <= len(span.file.line_starts):
        return False
    return span.start <= offset_of(span.file, line, column) <= span.end and span.end > span.start


def _shows(name: Reference) -> bool:
    """A toolset's own name stands for each tool that it does not list."""
    if name.kind == "tool":
        return re.sub(r"[\W_]", "", name.name).endswith(re.sub(r"[\W_]", "", text_of(name.span)))
    return not name.fixed


def spans_of(found: Iterable[Reference]) -> Iterator[Span]:
    """Where each is written, and where it is defined."""
    return (span for each in found for span in (each.span, each.definition) if span)
