"""Brings a package's folder up to date, touching only files that an earlier packaging wrote."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agentc_commands.package.refusal import CannotPackage
from agentc_runtime.for_commands import MANIFEST, Manifest


@dataclass(frozen=True)
class PackageFile:
    content: bytes | Path
    """A path is read only when it is needed, since documents can be large."""

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.read()).hexdigest()

    @property
    def mode(self) -> int:
        """Readable by all, since the image's user does not own it."""
        return 0o755 if isinstance(self.content, Path) and self.content.stat().st_mode & 0o100 else 0o644


def write_package(folder: Path, files: dict[str, PackageFile], manifest: Manifest) -> None:
    """Changes nothing if another's file is in the way."""
    earlier = _earlier_files(folder)
    found = {path: _digest_at(folder, path) for path in sorted({*earlier, *files})}
    if taken := [path for path in files if found[path] not in (None, earlier.get(path), manifest.files[path])]:
        raise CannotPackage(
            f"{folder / taken[0]} is in the way: agentc did not write it, or it has been changed since. "
            "Move it, or choose another folder."
        )
    for path in earlier.keys() - files.keys():
        if found[path] == earlier[path]:
            (folder / path).unlink()
            with suppress(OSError):  # At the first that holds something else.
                for parent in Path(path).parents[:-1]:
                    (folder / parent).rmdir()
    folder.mkdir(parents=True, exist_ok=True)
    for path, file in (files | {MANIFEST: PackageFile(f"{manifest.model_dump_json(indent=2)}\n".encode())}).items():
        for parent in reversed(Path(path).parents[:-1]):
            if not (folder / parent).exists():
                (folder / parent).mkdir()
                (folder / parent).chmod(0o755)
        (folder / path).write_bytes(file.read())
        (folder / path).chmod(file.mode)


def _earlier_files(folder: Path) -> dict[str, str]:
    try:
        return Manifest.read(folder).files
    except FileNotFoundError:
        return {}
    except ValueError:
        raise CannotPackage(f"{folder / MANIFEST} cannot be read. Choose another folder.") from None


def _digest_at(folder: Path, path: str) -> str | None:
    """None if the place is free. Empty if it is a folder, or lies behind a link or outside."""
    file = folder / path
    if file.resolve() != file or folder not in file.parents or any(map(Path.is_file, file.parents)):
        return ""
    return PackageFile(file).digest if file.is_file() else "" if file.exists() else None
