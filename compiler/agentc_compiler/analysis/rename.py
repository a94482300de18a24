"""Where a name has to change, and whether the project means the same afterwards."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from agentc_compiler.analysis.checks import Checks
from agentc_compiler.analysis.names import in_order, names_at, occurrences, python_source, spans_of
from agentc_compiler.analysis.places import place_of, places, text_of
from agentc_compiler.diagnostics import Diagnostic, Mistake
from agentc_compiler.diagnostics.references import Reference
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.project.files import Files
from agentc_compiler.python.names import class_name, legal_name
from agentc_compiler.syntax.codes import DUPLICATE_KEY
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.syntax.yaml import plain_value

_NEW_NAME = re.compile(r"[^\W\d][\w-]*")


class NotRenamed(Exception):
    """Says why, in a sentence for the author."""


class Renaming:
    """Each method raises `NotRenamed`."""

    def __init__(self, checks: Checks, name: Reference) -> None:
        self.span = _bare(name.span)
        self._old = text_of(self.span)
        found = occurrences(checks, name)
        _refuse_foreign(name, found, self._old)
        self.spans = in_order(map(_bare, spans_of(found)))
        self._modules = sorted({user for span in self.spans for user in checks.users(span.file.path)})
        self._refuse_mistakes(checks)
        self._refuse_other_files(checks, name)
        self._known = Counter(map(_identity, _diagnostics(checks, self._modules)))

    def texts(self, new: str) -> dict[str, str]:
        """Of the files that change, by their paths."""
        if not _NEW_NAME.fullmatch(new) or plain_value(new) != new:
            raise NotRenamed(
                f"'{new}' cannot be a name. Start with a letter, and go on with letters, digits and underscores. "
                "The words true, false and null are taken."
            )
        texts = {span.file.path: span.file.text for span in self.spans}
        for span in reversed(self.spans):
            text = texts[span.file.path]
            texts[span.file.path] = text[: span.start] + new + text[span.end :]
        return texts

    def confirm(self, checks: Checks, new: str) -> None:
        """For the project as it is with the new texts."""
        taken = NotRenamed(f"The name '{new}' is already in use here. Choose another.")
        for found in _diagnostics(checks, self._modules):
            if found.code == DUPLICATE_KEY:
                raise taken
            if not self._known[_identity(found)]:
                raise NotRenamed(f"'{self._old}' cannot become '{new}'. Afterwards, {_told(found)}.")
        starts = [*self._starts(new)]
        path, start = starts[0]
        first = Files(checks.project.tree).read(path).span(start)
        after = (
            each for name in names_at(checks, path, first.line, first.column) for each in occurrences(checks, name)
        )
        spans = map(_bare, spans_of(after))
        if {(span.file.path, span.start) for span in spans} != {*starts}:
            raise taken

    def _starts(self, new: str) -> Iterator[tuple[str, int]]:
        shifts = Counter[str]()
        for span in self.spans:
            yield span.file.path, span.start + shifts[span.file.path]
            shifts[span.file.path] += len(new) - (span.end - span.start)

    def _refuse_mistakes(self, checks: Checks) -> None:
        """A mistake may hide a use, and even that a spec imports the name."""
        for path in {*checks.spec_paths, *self._modules}:
            errors = (each for each in _diagnostics(checks, [path]) if each.severity == "error")
            for error in errors:
                if path in self._modules or self._old in error.span.file.text:
                    raise NotRenamed(f"A mistake may hide a use of '{self._old}', so mend it first: {_told(error)}.")

    def _refuse_other_files(self, checks: Checks, name: Reference) -> None:
        project = checks.project
        files = [*filter(None, (python_source(project, module) for module in _python_modules(checks, self._modules)))]
        if project.configuration:
            files.append(
                SourceFile(project.configuration.file.path, json.dumps(project.configuration.serve(), default=str))
            )
        # A tool need not have the name of its function, but its classes are named after it.
        classes = [class_name(self._old, part) for part in ("args", "result", "output")]
        words = "|".join(map(re.escape, [self._old, legal_name(self._old, "name"), *classes]))
        word = re.compile(rf"(?<!def )\b({words})\b")
        for file in files if name.kind != "variable" else ():
            if word.search(file.text):
                raise NotRenamed(f"'{self._old}' also stands in {file.path}, which is no spec, so change it by hand.")


def _refuse_foreign(name: Reference, found: list[Reference], old: str) -> None:
    if name.kind in ("table", "column"):
        raise NotRenamed(f"'{old}' is a {name.kind} of the database, so it cannot be renamed here.")
    if name.kind == "file":
        raise NotRenamed("This is the path of a file. Rename the file, and then change the path.")
    if name.definition is None:
        raise NotRenamed(f"agentc provides '{old}', so it cannot be renamed.")
    if name.kind == "agent" and name.definition.start == name.definition.end:
        path = name.definition.file.path
        raise NotRenamed(f"'{old}' is named after its file. Add 'name: {old}' to {path}, and then rename that.")
    if reason := next((each.fixed for each in found if each.fixed), None):
        raise NotRenamed(f"'{old}' {reason}, so it cannot be renamed here.")
    for span in spans_of(found):
        if name.kind != "agent" and (
            text_of(_bare(span)) != old or (name.kind != "variable" and _is_borrowed(span, found))
        ):
            raise NotRenamed(f"'{old}' gets its name from line {span.line} of {span.file.path}, and cannot be renamed.")


def _is_borrowed(span: Span, found: list[Reference]) -> bool:
    """Whether it is a definition that only repeats a name, such as a tool of a toolset or a column of a query."""
    if not any(each.definition == span for each in found):
        return False
    place = place_of(span)
    return not (place and ((place.name and place.name.span == span) or (place.key and place.key.name == "id")))


def _python_modules(checks: Checks, paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        try:
            file = Files(checks.project.tree).read(path)
        except Mistake:
            continue
        for place in places(file, shared=not checks.project.is_agent(path)):
            if isinstance(place.node, Scalar) and (found := re.fullmatch(r"([\w.]+):\w+", place.node.text)):
                yield found[1]


def _diagnostics(checks: Checks, paths: Iterable[str]) -> list[Diagnostic]:
    return [each for path in paths for report in checks.reports(path) for each in report.diagnostics]


def _identity(found: Diagnostic) -> tuple[str, str, str, int]:
    """What a change of name leaves as it is."""
    return found.severity, found.code.name, found.span.file.path, found.span.line


def _told(found: Diagnostic) -> str:
    return f"on line {found.span.line} of {found.span.file.path}, {found.message}"


def _bare(span: Span) -> Span:
    """Without its quotes, which may be escaped."""
    found = re.fullmatch(r"""[\\'"]*(.*?)[\\'"]*""", text_of(span), re.DOTALL)
    assert found
    return span.file.span(span.start + found.start(1), span.start + found.end(1))
