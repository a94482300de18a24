"""Room that is set aside beside a journal, for the steps that finish after the disk has filled."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentc_runtime.for_commands import stand_in_for

_SIZE = 2**20
_FOR_STAND_INS = _SIZE // 4


class DiskReserve:
    """Lines of JSON, written over the blanks of a file that has its blocks already."""

    def __init__(self, journal: Path) -> None:
        self._path = journal.with_name(f"{journal.name}.spare")
        self._end = 0

    def steps(self) -> Iterator[tuple[int, str, str]]:
        """Those that an earlier command has left."""
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # Blanks, or what is left of a step that did not fit.
                row, name, text = json.loads(line)
                yield row, name, text

    def set_aside(self) -> None:
        self._path.touch(0o600)
        try:
            self._path.write_bytes(b" " * _SIZE)
        except OSError:  # The batch may need less.
            self._path.write_bytes(b"")

    def add(self, row: int, name: str, text: str) -> None:
        """Of a call whose result does not fit, it keeps that it was made."""
        if not self._write([row, name, text], _FOR_STAND_INS) and (stand_in := stand_in_for(name)):
            self._write([row, name, stand_in], 0)

    def _write(self, step: list[object], room_to_leave: int) -> bool:
        line = f"{json.dumps(step)}\n".encode()
        blanks = room_to_leave if self._end + len(line) + room_to_leave > _SIZE else 0
        try:
            with self._path.open("r+b") as file:
                file.seek(self._end)
                file.write(line + b" " * blanks)
        except OSError:
            return False
        self._end += len(line)
        return True

    def release(self) -> None:
        if not self._end:
            self._path.unlink(missing_ok=True)
