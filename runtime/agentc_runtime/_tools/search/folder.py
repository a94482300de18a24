"""Which files a `search` tool covers."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path, PurePath
from typing import NamedTuple

from agentc_runtime._messages.errors import ToolError
from agentc_runtime._tools.locations import folder_above

DOCUMENT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".html", ".htm", ".pdf", ".docx")
_PAGE_PARTS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".css", ".js", ".woff", ".woff2")


class Folder(NamedTuple):
    path: Path
    pattern: str
    """Empty for every file."""
    project: Path
    """Where its index is kept."""

    def entries(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Each file, and each folder that cannot be entered, with its path inside this one."""
        pending: list[tuple[str, os.DirEntry[str] | None]] = [("", None)]
        parts = self.pattern.split("/")
        while pending:
            prefix, folder = pending.pop()
            try:
                entries = list(os.scandir(folder or self.path))
            except OSError:
                if folder is None:
                    raise
                yield prefix[:-1], folder
                continue
            for entry in entries:
                source = prefix + entry.name
                if is_left_out(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if not self.pattern or "**" in parts or source.count("/") + 1 < len(parts):
                        pending.append((f"{source}/", entry))
                elif not self.pattern or matches(source.split("/"), parts):
                    yield source, entry


def is_left_out(name: str) -> bool:
    """Hidden files, Word's lock files, and the pictures and styles of pages."""
    return name.startswith((".", "~$")) or name.lower().endswith(_PAGE_PARTS)


def matches(path: Sequence[str], pattern: Sequence[str]) -> bool:
    """Both are split at slashes. `**` stands for any number of folders."""
    if not pattern or not path:
        return not pattern and not path
    if pattern[0] == "**":
        return matches(path, pattern[1:] or ["*"]) or matches(path[1:], pattern)
    return fnmatchcase(path[0].lower(), pattern[0].lower()) and matches(path[1:], pattern[1:])


@dataclass(frozen=True)
class Files:
    """The key `files`. `within` is its fixed start, from the project's root, and `pattern` its glob."""

    module: str
    levels_up: int
    within: str
    pattern: str = ""
    anywhere: bool = False
    """Whether a dep is the whole of it, which may then be an absolute path."""

    def locate(self, chosen: str | None) -> Folder:
        """`chosen` is the part that deps fill in. It is never a glob."""
        project = folder_above(self.module, self.levels_up).resolve()
        path = (project / self.within).resolve()
        if chosen is not None and self.anywhere and PurePath(chosen).is_absolute():
            path = Path(chosen).resolve()
        elif chosen is not None:
            # An empty name would widen the search to the folders of everyone else.
            names = chosen.replace("\\", "/").split("/")
            is_plain = "\0" not in chosen and all(name.strip(". ") for name in names)
            if not is_plain or not (inner := path.joinpath(*names).resolve()).is_relative_to(path):
                raise ToolError(f"the deps give {chosen!r} for 'files', which is no folder inside {self.within}")
            path = inner
        if path.is_file() and not self.pattern:
            return Folder(path.parent, escape(path.name), project)
        if not path.is_dir():
            raise ToolError(f"there is no folder {path}. Copy the documents with the generated package.")
        return Folder(path, self.pattern, project)
