"""Answers for an editor, about one file at a time, on text that may be unsaved."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from agentc_compiler.analysis.checks import Checks
from agentc_compiler.analysis.completion import ColumnsOf, Completion, complete
from agentc_compiler.analysis.fixes import Fix, fixes
from agentc_compiler.analysis.hover import Hover, of_language, of_name
from agentc_compiler.analysis.names import file_named, in_order, names_at, occurrences, spans_of
from agentc_compiler.analysis.outline import Part, parts_of
from agentc_compiler.analysis.places import offset_of, places
from agentc_compiler.analysis.rename import NotRenamed, Renaming
from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.references import Reference
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.project.configuration import CONFIGURATION_FILES
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.tree import WatchedTree

__all__ = ["Analysis", "Completion", "Diagnostic", "Fix", "Hover", "NotRenamed", "Part", "Reference", "Span"]


class Analysis:
    """Lives as long as the editor does, and checks again only what a change reaches. For one thread at a time.

    Paths start from the root, with forward slashes. Lines and columns count from 1, in characters.
    While the configuration has a mistake, that is the only diagnostic, and there are no other answers.
    """

    def __init__(self, root: Path, columns_of: ColumnsOf = lambda *_: ()) -> None:
        self._columns_of = columns_of
        self._tree = WatchedTree(root)
        self._changed: set[str] = set()
        self._state: Checks | Diagnostic | None = None

    def edit(self, path: str, text: str | None) -> None:
        """Unsaved text takes the place of the file, which need not exist. None goes back to the disk."""
        if self._tree.drafts.get(path) == text:
            return
        existed = self._tree.exists(path)
        if text is None:
            del self._tree.drafts[path]
        else:
            self._tree.drafts[path] = text
        self._changed.add(path)
        if self._tree.exists(path) != existed:
            self._changed.update(map(str, PurePosixPath(path).parents))

    def set_drafts(self, drafts: Mapping[str, str]) -> None:
        """These are all the unsaved texts."""
        for path in {*self._tree.drafts, *drafts}:
            self.edit(path, drafts.get(path))

    def refresh(self) -> bool:
        """Notices whatever has changed on disk, by the files' sizes and times, and tells whether anything has."""
        self._changed |= (changes := self._tree.changes())
        return bool(changes)

    def is_module(self, path: str) -> bool:
        """Whether it is a spec, or a shared file that one imports."""
        return isinstance(checks := self._current(), Checks) and checks.is_module(path)

    def unchecked(self) -> list[str]:
        """The specs that an answer about the whole project would have to wait for."""
        return checks.unchecked if isinstance(checks := self._current(), Checks) else []

    def spec_paths(self) -> list[str]:
        return checks.spec_paths if isinstance(checks := self._current(), Checks) else []

    def diagnostics(self, path: str | None = None, *, importers: bool = False) -> list[Diagnostic]:
        """What a build without mypy finds in a file and in those that it uses, or without a path in the project.

        `importers` adds the diagnostics of the files that use it. Those of a shared file cover all its bundles,
        where a build looks only at the ones in use.
        """
        if not isinstance(checks := self._current(), Checks):
            return [checks]
        if path is None:
            return _merged(checks, checks.spec_paths)
        if importers:
            return _merged(checks, checks.users(path))
        if checks.is_module(path):
            return _merged(checks, [path])
        return [found for found in _merged(checks, checks.users(path)) if found.span.file.path == path]

    def compiled(self, path: str) -> EmittedModule | None:
        """Of a spec or a shared file that has no errors. It is the same object until a change reaches it."""
        return checks.compiled(path) if isinstance(checks := self._current(), Checks) else None

    def modules(self, path: str) -> list[EmittedModule]:
        """A spec's module, and all that it needs in order to run. Empty if it has errors."""
        return checks.modules(path) if isinstance(checks := self._current(), Checks) else []

    def complete(self, path: str, line: int, column: int) -> list[Completion]:
        """What can be written at a cursor, the best first. The editor narrows it down by what is typed already."""
        checks = self._current()
        return complete(checks, path, line, column, self._columns_of) if isinstance(checks, Checks) else []

    def hover(self, path: str, line: int, column: int) -> Hover | None:
        """The type and description of the name, key, filter or model under a cursor."""
        if name := self.name_at(path, line, column):
            return of_name(name)
        if not isinstance(checks := self._current(), Checks) or not (file := self._module(path)):
            return None
        return of_language(file, offset_of(file, line, column), checks.project)

    def fixes(self, diagnostic: Diagnostic) -> list[Fix]:
        """The edits that its help suggests. One may lie in another file than the diagnostic."""

        def definition_at(span: Span) -> Span | None:
            names = (self.name_at(span.file.path, span.line, span.column + at) for at in range(span.end - span.start))
            return next((name.definition for name in reversed([*names]) if name), None)

        return fixes(diagnostic, definition_at)

    def outline(self, path: str) -> list[Part]:
        """Of a spec or a shared file, which may have mistakes."""
        if not isinstance(checks := self._current(), Checks) or not (file := self._module(path)):
            return []
        return [part for top in places(file, shared=not checks.project.is_agent(path))[:1] for part in parts_of(top)]

    def name_at(self, path: str, line: int, column: int) -> Reference | None:
        """The name under a cursor, which may also stand just after it."""
        checks = self._current()
        return next(iter(names_at(checks, path, line, column)), None) if isinstance(checks, Checks) else None

    def definitions(self, path: str, line: int, column: int) -> list[Span]:
        """Of the name, the file or the Python code under a cursor. A field of a union has several."""
        if not isinstance(checks := self._current(), Checks):
            return []
        if names := names_at(checks, path, line, column):
            return in_order(name.definition for name in names if name.definition)
        file = self._module(path)
        named = file and file_named(checks, file.span(offset_of(file, line, column)))
        return [named] if named else []

    def uses(self, name: Reference) -> list[Span]:
        """Across the project, without the definition itself."""
        if not isinstance(checks := self._current(), Checks):
            return []
        return in_order(span for span in spans_of(occurrences(checks, name)) if span != name.definition)

    def renamable(self, path: str, line: int, column: int) -> Span:
        """The name under a cursor. Raises `NotRenamed` if no other name could take its place."""
        return self._renaming(path, line, column).span

    def rename(self, path: str, line: int, column: int, new: str) -> list[Span]:
        """Where to write the new name, for the project to mean the same. Changes nothing. Raises `NotRenamed`."""
        renaming, drafts = self._renaming(path, line, column), dict(self._tree.drafts)
        self.set_drafts(drafts | renaming.texts(new))
        try:
            checks = self._current()
            assert isinstance(checks, Checks)
            renaming.confirm(checks, new)
        finally:
            self.set_drafts(drafts)
        return renaming.spans

    def _renaming(self, path: str, line: int, column: int) -> Renaming:
        if not (name := self.name_at(path, line, column)) or not isinstance(checks := self._current(), Checks):
            raise NotRenamed("There is no name here that can be renamed.")
        return Renaming(checks, name)

    def _module(self, path: str) -> SourceFile | None:
        """A spec or a shared file, if it can be read."""
        if self.is_module(path):
            with suppress(Mistake):
                return Files(self._tree).read(path)
        return None

    def _current(self) -> Checks | Diagnostic:
        changed, self._changed = self._changed, set()
        state, self._state = self._state, None  # Should this be interrupted, the next answer starts afresh.
        if state is None or not changed.isdisjoint(CONFIGURATION_FILES):
            root = self._tree.root
            try:
                project = Project.configured(root, self._tree) or Project(root, overlay=self._tree)
                if not (isinstance(state, Checks) and state.project == project):
                    state, changed = Checks(project), set()
            except Mistake as mistake:
                state = mistake.diagnostic
        if changed and isinstance(state, Checks):
            state.update(changed)
        self._state = state
        return state


def _merged(checks: Checks, paths: Iterable[str]) -> list[Diagnostic]:
    merged = Report()
    for path in paths:
        for report in checks.reports(path):
            merged.include(report)
    return merged.diagnostics
