"""Reads the files of a project, and nothing outside it."""

import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import closest
from agentc_compiler.load import codes
from agentc_compiler.load.json import parse_json
from agentc_compiler.load.limits import MAX_FILE_BYTES, measure_yaml
from agentc_compiler.load.yaml import parse_yaml
from agentc_compiler.nodes import Node, Scalar
from agentc_compiler.source import SourceFile, Span


class Files:
    """Each method raises `Mistake`."""

    def __init__(self, root: Path, drafts: Mapping[str, str] | None = None) -> None:
        """`drafts` are unsaved texts, by their paths, which are read in place of the files."""
        self.root = root.resolve()
        self._drafts = drafts or {}
        self._digests: dict[str, str] = {}
        self._uses: dict[str, set[str]] = {}

    def note_use(self, path: str, mention: Span) -> None:
        self._uses.setdefault(mention.file.path, set()).add(path)

    def behind(self, path: str) -> dict[str, str]:
        """The digest of this file as it was read, and of each file that it uses, directly or not."""
        found, pending = {}, [path]
        while pending:
            if (current := pending.pop()) not in found:
                found[current] = self._digests.get(current, "")
                pending += self._uses.get(current, ())
        return found

    def has(self, path: str, mention: Span) -> bool:
        """Whether the project has this file, of any size and kind."""
        whole = _from_root(path, mention)
        if "\0" in path or not Path(os.path.realpath(self.root / whole)).is_relative_to(self.root):
            return False
        self.note_use(whole, mention)
        self._digests[whole] = digest_of_file(self.root, whole)
        return bool(self._digests[whole])

    def read(self, path: str, mention: Span | None = None) -> SourceFile:
        """Read a path given from the project's root. Faults are reported where it was mentioned."""
        file = self._read(path, mention)
        if path.lower().endswith((".yaml", ".yml")):
            measure_yaml(file)
        return file

    def _read(self, path: str, mention: Span | None) -> SourceFile:
        itself = SourceFile(path).span()
        file = self.root / path
        if "\0" in path or not Path(os.path.realpath(file)).is_relative_to(self.root):
            message = f"'{path}' is outside the project"
            raise Mistake(codes.OUTSIDE_PROJECT, mention or itself, message, "copy the file into the project")
        if mention:
            self.note_use(path, mention)
        if path in self._drafts:
            return SourceFile(path, self._drafts[path])
        try:
            if not file.is_file():
                raise _missing(file, path, mention or itself)
            if file.stat().st_size > MAX_FILE_BYTES:
                message = f"'{path}' is larger than {MAX_FILE_BYTES:,} bytes"
                raise Mistake(codes.TOO_LARGE, mention or itself, message, "keep only what the agent needs")
            content = file.read_bytes()
            self._digests[path] = digest(content)
            return SourceFile(path, io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read())
        except UnicodeDecodeError as error:
            readable = SourceFile(path, error.object[: error.start].decode())
            span = readable.span(len(readable.text))
            raise Mistake(codes.NOT_UTF8, span, "this file is not saved as UTF-8", "save it again as UTF-8") from None
        except OSError as error:
            message = f"'{path}' cannot be read: {error.strerror}"
            raise Mistake(codes.MISSING_FILE, mention or itself, message, "check its name and permissions") from None

    def text(self, path: str, mention: Span) -> Scalar:
        return Scalar.whole_file(self._read(_from_root(path, mention), mention))

    def data(self, path: str, mention: Span) -> Node:
        """The value in a JSON or YAML file."""
        file, report = self.mentioned(path, mention), Report()
        node = (parse_json if file.path.lower().endswith(".json") else parse_yaml)(file, report)
        if node is None or report.error_count:
            first = report.diagnostics[0]
            raise Mistake(first.code, first.span, first.message, first.help)
        return node

    def mentioned(self, path: str, mention: Span) -> SourceFile:
        """A file, by its path from the file that mentions it."""
        return self.read(_from_root(path, mention), mention)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest_of_file(root: Path, path: str) -> str:
    """Empty if it cannot be read. Past the size that a build reads, changes go unseen."""
    whole = f"{root}/{path}"
    try:
        if os.path.isfile(whole):  # noqa: PTH113 (a rebuild does this for every spec, and pathlib would triple its cost)
            with open(whole, "rb") as file:  # noqa: PTH123
                return digest(file.read(MAX_FILE_BYTES + 1))
    except OSError:
        pass
    return ""


def _from_root(path: str, mention: Span) -> str:
    joined = Path(mention.file.path).parent / path.replace("\\", "/")
    return Path(os.path.normpath(joined)).as_posix()


def _missing(file: Path, path: str, mention: Span) -> Mistake:
    if os.path.lexists(file):
        message = f"'{path}' is not a file of text, but a folder, a pipe or a link that leads nowhere"
        return Mistake(codes.MISSING_FILE, mention, message, "put an ordinary file in its place")
    neighbours = [entry.name for entry in file.parent.iterdir() if entry.is_file()] if file.parent.is_dir() else []
    similar = closest(file.name, sorted(neighbours))
    help = f"did you mean '{similar}'?" if similar else "a path starts from the folder of the file that mentions it"
    return Mistake(codes.MISSING_FILE, mention, f"there is no file '{path}'", help)
