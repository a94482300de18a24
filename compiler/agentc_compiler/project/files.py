"""Reads the files of a project as text or data, and nothing outside it. Notes which file uses which."""

import hashlib
import io
import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.diagnostics.wording import closest, did_you_mean
from agentc_compiler.project import codes
from agentc_compiler.project.tree import FileTree, folder_of, is_yaml
from agentc_compiler.syntax.binary_files import HEAD_BYTES, refuse_document
from agentc_compiler.syntax.codes import TOO_LARGE, YAML_SYNTAX
from agentc_compiler.syntax.json import parse_json
from agentc_compiler.syntax.large_files import json_document, yaml_document
from agentc_compiler.syntax.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, measure_yaml
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.syntax.yaml import parse_yaml

_SMALL_YAML = 100_000
"""Up to this many characters, the parser that explains mistakes best is quick enough."""


class Files:
    """Each method raises `Mistake`."""

    def __init__(self, tree: FileTree) -> None:
        self.tree = tree
        self._digests: dict[str, str] = {}
        self._uses: dict[str, set[str]] = {}
        self._users: dict[str, set[str]] = {}
        self._read_again: dict[str, SourceFile] = {}

    def note_use(self, path: str, mention: Span) -> None:
        self._uses.setdefault(mention.file.path, set()).add(path)
        self._users.setdefault(path, set()).add(mention.file.path)

    def behind(self, path: str) -> dict[str, str]:
        """The digest of this file as it was read, and of each file that it uses, directly or not."""
        return {each: self._digests.get(each, "") for each in self.used_by(path)}

    def used_by(self, path: str) -> list[str]:
        return sorted(_reached([path], self._uses))

    def users(self, paths: Iterable[str]) -> set[str]:
        """These files, and each that has used one of them, directly or not."""
        return _reached(paths, self._users)

    def forget(self, path: str) -> None:
        """What this file used, since it will be checked again."""
        for used in self._uses.pop(path, ()):
            self._users[used].discard(path)

    def has(self, path: str, mention: Span) -> bool:
        """Whether the project has this file, of any size and kind."""
        whole = from_root(path, mention)
        self.note_use(whole, mention)
        if not self.tree.is_inside(whole):
            return False
        self._digests[whole] = digest_of_file(self.tree, whole)
        return bool(self._digests[whole])

    def scripts(self, path: str, suffix: str, mention: Span) -> list[SourceFile]:
        """A file that may be large, or those with this suffix at any depth of a folder."""
        whole = from_root(path, mention)
        if not (self.tree.is_inside(whole) and self.tree.is_folder(whole)):
            return [self._read(whole, mention, MAX_DOCUMENT_BYTES)]
        paths = self.tree.paths_under(whole)
        for folder in {whole, *map(folder_of, paths)}:
            self.note_use(folder, mention)
            self._digests[folder] = digest_of_input(self.tree, folder)
        return [
            self._read(each, mention, MAX_DOCUMENT_BYTES) for each in sorted(paths) if each.lower().endswith(suffix)
        ]

    def read(self, path: str, mention: Span | None = None) -> SourceFile:
        """Read a path given from the project's root. Faults are reported where it was mentioned."""
        file = self._read(path, mention)
        if is_yaml(path):
            measure_yaml(file)
        return file

    def read_again(self, path: str) -> SourceFile:
        """One that a build has accepted before, under whichever limits applied to it."""
        if path not in self._read_again:
            self._read_again[path] = self._read(path, None, MAX_DOCUMENT_BYTES)
        return self._read_again[path]

    def _read(self, path: str, mention: Span | None, most_bytes: int = MAX_FILE_BYTES) -> SourceFile:
        itself = SourceFile(path).span()
        if mention:
            self.note_use(path, mention)
        if not self.tree.is_inside(path):
            message = f"'{path}' is outside the project"
            raise Mistake(codes.OUTSIDE_PROJECT, mention or itself, message, "copy the file into the project")
        try:
            if not self.tree.is_file(path):
                raise self._missing(path, mention or itself)
            content = self.tree.read(path, most_bytes + 1)
            if len(content) > most_bytes:
                refuse_document(path, content[:HEAD_BYTES], mention or itself)
                message = f"'{path}' is larger than {most_bytes:,} bytes"
                raise Mistake(TOO_LARGE, mention or itself, message, "keep only what the agent needs")
            self._digests[path] = digest(content)
            return SourceFile(path, io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read())
        except UnicodeDecodeError as error:
            refuse_document(path, error.object[:HEAD_BYTES], mention or itself)
            readable = SourceFile(path, error.object[: error.start].decode())
            span = readable.span(len(readable.text))
            raise Mistake(codes.NOT_UTF8, span, "this file is not saved as UTF-8", "save it again as UTF-8") from None
        except OSError as error:
            message = f"'{path}' cannot be read: {error.strerror}"
            raise Mistake(codes.MISSING_FILE, mention or itself, message, "check its name and permissions") from None

    def text(self, path: str, mention: Span) -> Scalar:
        return Scalar.whole_file(self._read(from_root(path, mention), mention))

    def data(self, path: str, mention: Span) -> Node:
        """The value in a JSON or YAML file."""
        file, report = self.mentioned(path, mention), Report()
        node = (parse_json if file.path.lower().endswith(".json") else parse_yaml)(file, report)
        if node is None or report.error_count:
            first = report.diagnostics[0]
            raise Mistake(first.code, first.span, first.message, first.help)
        return node

    def document(self, path: str, mention: Span) -> Node:
        """Like `data`, for a file that may be large. Looking into a part of the value may raise `Mistake` too."""
        file = self._read(from_root(path, mention), mention, MAX_DOCUMENT_BYTES)
        if file.path.lower().endswith(".json"):
            return json_document(file)
        if len(file.text) > _SMALL_YAML:
            try:
                return yaml_document(file)
            except Mistake as mistake:
                # libyaml knows YAML 1.1, and refuses a little that 1.2 allows.
                if mistake.diagnostic.code != YAML_SYNTAX or len(file.text.encode()) > MAX_FILE_BYTES:
                    raise
        return self.data(path, mention)

    def mentioned(self, path: str, mention: Span) -> SourceFile:
        """A file, by its path from the file that mentions it."""
        return self.read(from_root(path, mention), mention)

    def _missing(self, path: str, mention: Span) -> Mistake:
        if self.tree.exists(path):
            message = f"'{path}' is not a file of text, but a folder, a pipe or a link that leads nowhere"
            return Mistake(codes.MISSING_FILE, mention, message, "put an ordinary file in its place")
        self.note_use(folder_of(path), mention)
        similar = closest(name := PurePosixPath(path).name, self.tree.names_in(folder_of(path)))
        help = did_you_mean(name, similar) if similar else "a path starts from the folder of the file that mentions it"
        return Mistake(codes.MISSING_FILE, mention, f"there is no file '{path}'", help)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest_of_file(tree: FileTree, path: str) -> str:
    """Empty if it cannot be read. Past the size that a build reads, changes go unseen."""
    try:
        return digest(tree.read(path, MAX_DOCUMENT_BYTES + 1)) if tree.is_file(path) else ""
    except OSError:
        return ""


def digest_of_input(tree: FileTree, path: str) -> str:
    """That of a folder covers the names of its files."""
    return (
        digest(ascii(sorted(tree.paths_under(path))).encode()) if tree.is_folder(path) else digest_of_file(tree, path)
    )


def from_root(path: str, mention: Span) -> str:
    joined = Path(mention.file.path).parent / path.replace("\\", "/")
    return Path(os.path.normpath(joined)).as_posix()


def _reached(start: Iterable[str], edges: dict[str, set[str]]) -> set[str]:
    found, pending = set(), [*start]
    while pending:
        if (current := pending.pop()) not in found:
            found.add(current)
            pending += edges.get(current, ())
    return found
