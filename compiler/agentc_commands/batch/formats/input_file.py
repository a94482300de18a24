"""The input file, read from a copy that cannot change under the batch."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO


@dataclass(frozen=True)
class InputFile:
    path: Path
    copy: IO[bytes]
    digest: str


@contextmanager
def copied(path: Path, folder: Path | None) -> Iterator[InputFile]:
    """The copy is in `folder`, since the usual place for it may be memory."""
    with TemporaryFile(dir=folder) as copy:
        with path.open("rb") as original:
            shutil.copyfileobj(original, copy)
        copy.seek(0)
        yield InputFile(path, copy, hashlib.file_digest(copy, "sha256").hexdigest())
