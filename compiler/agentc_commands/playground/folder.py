"""The specs folder, which is all that the page can read and write."""

import hashlib
import os
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from uuid import uuid4

from agentc_commands.playground.refusal import Refusal
from agentc_compiler.project.layout import Project
from agentc_compiler.syntax.limits import MAX_FILE_BYTES

_EDITABLE = (".yaml", ".yml", ".json", ".md", ".txt", ".j2", ".jinja")


@dataclass(frozen=True)
class Document:
    text: str
    """With no BOM, and with line feeds."""
    version: str
    """The hash of its bytes."""


class SpecsFolder:
    """Paths start from the project's root. Each method raises `Refusal`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.root / project.specs

    def paths(self) -> list[str]:
        found = []
        for file in sorted(self._folder.rglob("*")):
            with suppress(Refusal):
                if self.locate(path := file.relative_to(self._project.root).as_posix()).is_file():
                    found.append(path)
        return found

    def locate(self, path: str) -> Path:
        """Where the file really is, with links followed."""
        given, specs = PurePosixPath(path), self._project.specs
        outside = Refusal(f"'{path}' is not a file of {specs}/.", 403)
        if "\0" in path or "\\" in path or not given.is_relative_to(specs):
            raise outside
        if any(part.startswith(".") for part in given.relative_to(specs).parts):
            raise outside
        file, folder = Path(os.path.realpath(self._project.root / path)), Path(os.path.realpath(self._folder))
        if not (file.is_relative_to(folder) and folder.is_relative_to(self._project.root)):
            raise outside
        if file.suffix.lower() not in _EDITABLE:
            raise Refusal(f"The playground edits only files that end in {', '.join(_EDITABLE)}.", 403)
        return file

    def read(self, path: str) -> Document | None:
        with _explained(path, "read"):
            data = _bytes_of(self.locate(path))
        if data is None:
            return None
        if len(data) > MAX_FILE_BYTES:
            raise Refusal(f"{path} is larger than {MAX_FILE_BYTES:,} bytes.")
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Refusal(f"{path} is not saved as UTF-8. Save it again as UTF-8.") from None
        return Document(_with_line_feeds(text), _version(data))

    def write(self, path: str, text: str, version: str | None) -> str:
        """Replaces that version of the file, or with None makes a new one. Gives the new version."""
        file = self.locate(path)
        with _explained(path, "written"):
            old = _unchanged(file, path, version)
            data = _encoded(text, like=old or b"")
            if len(data) > MAX_FILE_BYTES:
                raise Refusal(f"{path} would be larger than {MAX_FILE_BYTES:,} bytes.", 413)
            if old is not None and not os.access(file, os.W_OK):
                raise Refusal(f"{path} is read-only.", 403)
            file.parent.mkdir(parents=True, exist_ok=True)
            staged = file.with_name(f".{uuid4().hex}.tmp")
            try:
                with staged.open("xb") as stream:
                    stream.write(data)
                    stream.flush()
                    os.fsync(stream.fileno())
                if old is not None:
                    shutil.copymode(file, staged)
                _unchanged(file, path, version)  # Again, since waiting for the disk takes a while.
                staged.replace(file)
            finally:
                staged.unlink(missing_ok=True)
        return _version(data)

    def set_aside(self, path: str, text: str | None) -> tuple[str, str | None]:
        """Keeps a text, or else the file's own bytes, beside it under a new name that no build reads.

        Gives the copy's path, and the version that the file had.
        """
        file = self.locate(path)
        copies = (f"{path}.copy-{number}.txt" for number in count(1))
        copy = next(copy for copy in copies if not os.path.lexists(self._project.root / copy))
        with _explained(copy, "written"):
            old = _bytes_of(file)
            if text is None and old is None:
                raise Refusal(f"There is no file {path}.", 404)
            file.parent.mkdir(parents=True, exist_ok=True)
            with self.locate(copy).open("xb") as stream:
                stream.write(file.read_bytes() if text is None else _encoded(text, like=old or b""))
        return copy, None if old is None else _version(old)

    def move(self, path: str, to: str) -> None:
        """A file or a folder, between places that the caller has chosen. It replaces nothing."""
        source, target = self._project.root / path, self._project.root / to
        for each, place in ((path, source), (to, target)):
            if not place.parent.resolve().is_relative_to(self._project.root):
                raise Refusal(f"A link leads {each} out of the project.", 403)
        with _explained(path, "moved"):
            # Where capitals are not told apart, a file that only changes them meets itself.
            if os.path.lexists(target) and not os.path.samestat(source.lstat(), target.lstat()):
                raise Refusal(f"{to} already exists.", 409)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)


def _bytes_of(file: Path) -> bytes | None:
    if not file.is_file():
        return None
    with file.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def _unchanged(file: Path, path: str, version: str | None) -> bytes | None:
    data = _bytes_of(file)
    if version is None and file.exists():
        raise Refusal(f"{path} already exists.", 409)
    if version is not None and (data is None or _version(data) != version):
        raise Refusal(f"{path} was changed elsewhere, so nothing was written.", 409)
    return data


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoded(text: str, *, like: bytes) -> bytes:
    ending = "\r\n" if 2 * like.count(b"\r\n") > like.count(b"\n") else "\n"
    start = BOM_UTF8 if like.startswith(BOM_UTF8) else b""
    return start + _with_line_feeds(text).replace("\n", ending).encode()


@contextmanager
def _explained(path: str, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{path} cannot be {verb}: {error.strerror}.") from None
