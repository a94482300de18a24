"""Reads risky files in another process, where a parser that crashes, hangs or fills the memory costs one file."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from threading import Timer

from agentc_runtime._tools.search.reading.formats import read_document
from agentc_runtime._tools.search.reading.passages import Document, Passage, Unreadable

_SMALL_BYTES = 200_000
_MOST_SECONDS = 120
_MOST_MEMORY = 2**30


class Reader:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, content: bytes, suffix: str) -> Document:
        """Raises `Unreadable`."""
        if suffix not in (".pdf", ".docx") and len(content) <= _SMALL_BYTES:
            return read_document(content, suffix)
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        timer = Timer(_MOST_SECONDS, process.kill)
        timer.start()
        try:
            process.stdin.write(f"{suffix} {len(content)}\n".encode() + content)
            process.stdin.flush()
            answer = json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self.close()
            raise Unreadable("is damaged, or needs too much time or memory to read") from None
        finally:
            timer.cancel()
        if isinstance(answer, str):
            raise Unreadable(answer)
        return Document([Passage(*passage) for passage in answer[0]], answer[1])

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Or Ctrl-C would end it, and a sound file be remembered as damaged.
    )


def _serve() -> None:
    with suppress(ImportError, ValueError, OSError):  # Not every system has the limit.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    while line := sys.stdin.buffer.readline():
        suffix, size = line.decode().split()
        try:
            answer = json.dumps(read_document(sys.stdin.buffer.read(int(size)), suffix))
        except Unreadable as error:
            answer = json.dumps(str(error))
        print(answer, flush=True)


if __name__ == "__main__":
    _serve()
