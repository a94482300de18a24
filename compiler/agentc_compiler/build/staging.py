"""Changes to files that are either made whole or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_STAGING = ".agentc-staging"


@contextmanager
def one_build_at_a_time(root: Path) -> Iterator[None]:
    """The lock is the operating system's, so a killed build releases it."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # The project is read-only, or its drive has no locks.
            stack.enter_context(FileLock(root / ".agentc" / "build.lock", fallback_to_soft=False))
        yield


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

    def install(self, paths: Sequence[str]) -> None:
        """Files of one folder, in this order."""
        folder = Path(paths[0]).parent
        if (self._package / folder).exists():
            for path in paths:
                self.install_as(path, path)
        else:  # With their folder, since Python would import an empty one.
            (self._folder / "new" / folder).rename(self._package / folder)

    def install_as(self, prepared: str, path: str) -> None:
        _forget_bytecode(self._package / path)
        (self._folder / "new" / prepared).replace(self._package / path)

    def remove(self, paths: Sequence[str]) -> None:
        """Files of one folder, which goes with them unless it holds more."""
        targets = [self._package / path for path in paths]
        folder = targets[0].parent
        for target in targets:
            _forget_bytecode(target)
        with suppress(OSError):  # It is absent, or holds the user's files.
            (folder / "__pycache__").rmdir()
        if folder != self._package and set(folder.iterdir()) == set(targets):
            self._folder.mkdir(exist_ok=True)
            folder.rename(self._folder / f"old-{folder.name}")
        else:
            for target in targets:
                target.unlink()


def _forget_bytecode(source: Path) -> None:
    # Python goes by size and whole seconds, so it can miss a quick edit.
    for cached in source.parent.glob(f"__pycache__/{source.stem}.*.pyc"):
        cached.unlink(missing_ok=True)
