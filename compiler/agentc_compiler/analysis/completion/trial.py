"""Checks the file at the cursor apart from the editor's other checks, to hear what the checker knows there."""

from collections.abc import Callable
from dataclasses import replace

from agentc_compiler.analysis.checks import Checks
from agentc_compiler.check.agents import Agents
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.project.files import Files
from agentc_compiler.project.tree import FileTree
from agentc_compiler.syntax.cursor import FileAtCursor
from agentc_compiler.syntax.limits import MAX_FILE_BYTES
from agentc_compiler.syntax.nodes import Node

Listener = Callable[[object], None]


class Trial:
    def __init__(self, checks: Checks, path: str, text: str) -> None:
        """`text` has the cursor's word in it."""
        self._checks = checks
        self._root: Node | None = None
        self._listener: Listener = lambda finding: None
        self.file = FileAtCursor(
            path, text, deaf_to_itself(lambda finding: self._listener(finding)), lambda: self._root
        )

    def of_nodes(self, root: Node, listener: Listener) -> None:
        """For a spec or a shared file, which is taken to hold these nodes."""
        self._root, self._listener = root, listener
        self._check(self.file.path, self.file)

    def of_template(self, text: str, user: str, listener: Listener) -> None:
        """For a file that the spec or the shared file `user` includes."""
        self._listener = listener
        self._check(user, replace(self.file, text=text))

    def _check(self, path: str, file: FileAtCursor) -> None:
        project = self._checks.project
        agents = Agents({}, {}, project, _FilesWith(project.tree, file), lambda *_: None)
        agents.index = self._checks.index.unrecorded()
        if path in agents.index.entries:
            agents.check(path)
        else:
            agents.check_shared(path)


def deaf_to_itself(listener: Listener) -> Listener:
    """A listener may have something checked itself, which it should not hear of."""
    is_busy = False

    def hear(finding: object) -> None:
        nonlocal is_busy
        if not is_busy:
            is_busy = True
            listener(finding)
            is_busy = False

    return hear


class _FilesWith(Files):
    def __init__(self, tree: FileTree, file: SourceFile) -> None:
        super().__init__(tree)
        self._file = file

    def _read(self, path: str, mention: Span | None, most_bytes: int = MAX_FILE_BYTES) -> SourceFile:
        return self._file if path == self._file.path else super()._read(path, mention, most_bytes)
