"""Changes to files that are either made whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_STAGING = ".agentc-staging"


@contextmanager
def one_build_at_a_time(root: Path) -> Iterator[None]:
    """Locks the project's folder itself, so no file is left behind, and a killed build releases it."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(root, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def replace_file(file: Path, content: bytes) -> None:
    """A reader finds the old content or the new, and never a part. Raises `OSError`."""
    staged = file.with_name(f".{file.name}.{os.getpid()}")
    staged.unlink(missing_ok=True)  # It could be a link.
    try:
        staged.write_bytes(content)
        staged.replace(file)
    finally:
        staged.unlink(missing_ok=True)


class Staging:
    """A hidden folder in the generated package, where files are written in full before they are moved into place."""

    def __init__(self, package: Path) -> None:
        self._package = package
        self._folder = package / _STAGING

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def prepare(self, path: str, text: str) -> None:
        staged = self._folder / "new" / path
        if self._folder.is_symlink():
            raise FileExistsError(0, f"{_STAGING} is a link")
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.write_text(text, "utf-8", newline="\n")

    def install(self, path: str) -> None:
        staged, target = self._folder / "new" / path, self._package / path
        _forget_bytecode(target)
        if target.parent.exists():
            staged.replace(target)
        else:
            staged.parent.rename(target.parent)  # With its folder, since Python would import an empty one.

    def remove(self, path: str) -> None:
        target = self._package / path
        _forget_bytecode(target)
        with suppress(OSError):  # It is absent, or holds the user's files.
            (target.parent / "__pycache__").rmdir()
        if target.parent != self._package and list(target.parent.iterdir()) == [target]:
            self._folder.mkdir(exist_ok=True)
            target.parent.rename(self._folder / f"old-{target.parent.name}")
        else:
            target.unlink()


def _forget_bytecode(source: Path) -> None:
    # Python goes by size and whole seconds, so it can miss a quick edit.
    for cached in source.parent.glob(f"__pycache__/{source.stem}.*.pyc"):
        cached.unlink(missing_ok=True)
