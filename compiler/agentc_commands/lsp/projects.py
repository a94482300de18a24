"""The files that an editor has open, each in its project."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from pygls.uris import to_fs_path

from agentc_commands.evals.columns import columns_of
from agentc_compiler.analysis import Analysis
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.project.layout import Project

_OF_A_SPEC = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:model|instructions|steps) *:")
_HEAD_BYTES = 100_000


@dataclass(frozen=True)
class Document:
    """A file of a project, open or not."""

    root: Path
    """As the editor spells it, with no link followed."""
    path: str


class Projects:
    """A project's analysis stays when its last file is closed, so that the next one opens quickly."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        """Of the open files, by their URIs."""
        self.documents: dict[str, Document] = {}
        """Those of them that are in a project."""
        self._analyses: dict[Path, Analysis] = {}

    def analysis(self, root: Path) -> Analysis:
        if root not in self._analyses:
            self._analyses[root] = Analysis(root, columns_of)
        return self._analyses[root]

    @property
    def in_use(self) -> list[Analysis]:
        return [self.analysis(root) for root in {document.root for document in self.documents.values()}]

    def edit(self, uri: str, text: str) -> None:
        self.texts[uri] = text
        if document := self.documents.get(uri):
            self.analysis(document.root).edit(document.path, text)

    def close(self, uri: str) -> None:
        self._move(uri, None)
        self.texts.pop(uri, None)

    def locate(self, uri: str) -> None:
        """Finds an open file's project, which may be another than before."""
        if uri in self.texts and (name := to_fs_path(uri)):
            file = Path(os.path.normpath(name))
            root = _root_of(file)
            self._move(uri, Document(root, file.relative_to(root).as_posix()) if root else None)

    def refresh(self) -> bool:
        """Whether anything that went into an answer has changed on disk."""
        changed = [analysis for analysis in self.in_use if analysis.refresh()]
        return bool(changed)

    def uri(self, document: Document) -> str:
        """The editor's own, if it has the file open."""
        spelled = (uri for uri, each in self.documents.items() if each == document)
        return next(spelled, None) or (document.root / document.path).as_uri()

    def _move(self, uri: str, document: Document | None) -> None:
        if (before := self.documents.pop(uri, None)) and before != document:
            self.analysis(before.root).edit(before.path, None)
        if document:
            self.documents[uri] = document
            self.edit(uri, self.texts[uri])


def _root_of(file: Path) -> Path | None:
    for folder in file.parents:
        try:
            if Project.configured(folder) or _has_specs(Project(folder)):
                return folder
        except Mistake:  # Its analysis shows the mistake.
            return folder
    return None


def _has_specs(project: Project) -> bool:
    """Other tools have folders named specs too, and an editor shows the files of any."""
    for path in project.spec_paths():
        try:
            if project.tree.is_file(path) and _OF_A_SPEC.search(project.tree.read(path, _HEAD_BYTES)):
                return True
        except OSError:
            continue
    return False
