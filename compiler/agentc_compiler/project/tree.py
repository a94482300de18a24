"""The one way from the compiler to a project's files: the disk, with unsaved texts laid over it."""

import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

_CLOCK_TICK_NS = 20_000_000


class FileTree:
    """Paths are normalised, start from the root and have forward slashes."""

    def __init__(self, root: Path, drafts: Mapping[str, str] | None = None) -> None:
        self.root = root.resolve()
        self.drafts = dict(drafts or {})
        """Unsaved texts, by their paths. There need be no such file on disk."""

    def read(self, path: str, most_bytes: int) -> bytes:
        """The start of a file. Raises `OSError`."""
        if path in self.drafts:
            return self.drafts[path].encode(errors="surrogatepass")[:most_bytes]
        with open(self._on_disk(path), "rb") as file:  # noqa: PTH123 (pathlib would triple the cost of a rebuild's reads)
            return file.read(min(os.fstat(file.fileno()).st_size + 1, most_bytes))

    def exists(self, path: str) -> bool:
        """As anything, even a link that leads nowhere."""
        return path in self.drafts or os.path.lexists(self._on_disk(path))

    def is_file(self, path: str) -> bool:
        return path in self.drafts or os.path.isfile(self._on_disk(path))  # noqa: PTH113

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self._on_disk(path)) or any(self._drafts_under(path))  # noqa: PTH112

    def is_inside(self, path: str) -> bool:
        """Whether it stays in the project once links are followed."""
        return "\0" not in path and Path(os.path.realpath(self._on_disk(path))).is_relative_to(self.root)

    def names_in(self, folder: str) -> list[str]:
        """Of the files directly in it."""
        _, names = self._entries(folder)
        drafts = (PurePosixPath(path).name for path in self.drafts if folder_of(path) == folder)
        return sorted(name for name in {*names, *drafts} if self.is_file(str(PurePosixPath(folder, name))))

    def folders_in(self, folder: str) -> list[str]:
        """Their names."""
        drafts = (PurePosixPath(path).relative_to(folder).parts for path in self._drafts_under(folder))
        return sorted({*self._entries(folder)[0], *(parts[0] for parts in drafts if len(parts) > 1)})

    def paths_under(self, folder: str) -> set[str]:
        """Of the files at any depth."""
        paths, pending = set(self._drafts_under(folder)), [folder]
        while pending:
            folders, names = self._entries(current := pending.pop())
            paths.update(f"{current}/{name}" for name in names)
            inner = (f"{current}/{name}" for name in folders)
            pending += (path for path in inner if not os.path.islink(self._on_disk(path)))  # noqa: PTH114
        return paths

    def _entries(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of its folders, and of the rest. Empty if it cannot be listed."""
        return next(os.walk(self._on_disk(folder)), ("", [], []))[1:]

    def _drafts_under(self, folder: str) -> Iterator[str]:
        return (path for path in self.drafts if path.startswith(f"{folder}/"))

    def _on_disk(self, path: str) -> str:
        return os.path.join(self.root, path)  # noqa: PTH118


class WatchedTree(FileTree):
    """Remembers what each path that it was asked about looked like on disk."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._stamps: dict[str, object] = {}

    def changes(self) -> set[str]:
        """The files and folders that differ since they were asked about. It reads none of them."""
        changed = {path for path, then in self._stamps.items() if self._stamp(path) != then}
        for path in changed:
            del self._stamps[path]
        return changed

    def _on_disk(self, path: str) -> str:
        if path not in self._stamps:
            self._stamps[path] = self._stamp(path)
        return super()._on_disk(path)

    def _stamp(self, path: str) -> object:
        try:
            found = os.stat(super()._on_disk(path))  # noqa: PTH116
        except (OSError, ValueError):
            return None
        if abs(time.time_ns() - found.st_ctime_ns) < _CLOCK_TICK_NS:
            return object()  # Another write could still get the same time, so this stamp equals no other.
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def folder_of(path: str) -> str:
    return str(PurePosixPath(path).parent)


def is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))
