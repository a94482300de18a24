"""A folder's index on disk, and bringing it up to date.

tantivy holds the passages. SQLite holds what each file looked like when it was read, its text for quotes, and vectors.
Every use takes the lock and opens both afresh, since another process may have changed or replaced them.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from agentc_runtime._tools.search.folder import DOCUMENT_SUFFIXES, Folder
from agentc_runtime._tools.search.ranking import Ranking, open_index, replace_passages
from agentc_runtime._tools.search.reading.passages import Document, Unreadable
from agentc_runtime._tools.search.reading.reader import Reader

FORMAT = 1
"""Raise it when files are read, cut or turned into terms differently."""
_MOST_BYTES = 50 * 2**20
_BATCH_CHARACTERS = 20_000_000
_CLOCK_TICK_NS = 20_000_000
_UNSETTLED = ""
"""The stamp of a file that may change again without a new one."""
_TABLES = """
CREATE TABLE IF NOT EXISTS files (source TEXT PRIMARY KEY, stamp TEXT, digest TEXT, problem TEXT);
CREATE TABLE IF NOT EXISTS texts (source TEXT PRIMARY KEY, wordings TEXT);
CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest TEXT, vector BLOB, PRIMARY KEY (model, digest));
"""


@dataclass(frozen=True)
class Snapshot:
    stamps: Mapping[str, str]
    problems: Mapping[str, str]
    """Why each skipped file is skipped."""
    ranking: Ranking
    files_read: int

    def is_current(self, stamps: Mapping[str, str]) -> bool:
        return stamps == self.stamps and _UNSETTLED not in stamps.values()


def stamps_of(folder: Folder) -> dict[str, str]:
    stamps, now = {}, time.time_ns()
    for source, entry in folder.entries():
        try:
            found = entry.stat()
            is_fresh = abs(now - found.st_ctime_ns) < _CLOCK_TICK_NS
            stamp = _UNSETTLED if is_fresh else f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
        except OSError:
            stamp = "missing"
        stamps[source if source.isascii() else source.encode(errors="replace").decode()] = stamp
    return stamps


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        self.home.mkdir(parents=True, exist_ok=True)
        with self._lock(), closing(sqlite3.connect(self.home / "files.sqlite")) as database, database:
            database.executescript(_TABLES)
            yield database

    def clear(self) -> None:
        with self._lock():
            shutil.rmtree(self.home)

    def _lock(self) -> FileLock:
        return FileLock(self.home.with_suffix(".lock"))

    def wordings(self, source: str) -> list[str]:
        with self.opened() as database:
            row = database.execute("SELECT wordings FROM texts WHERE source = ?", [source]).fetchone()
        if row is None:
            raise ValueError(f"the index lacks {source}")
        return list(json.loads(row[0]))

    def update(self, folder: Folder, stamps: Mapping[str, str]) -> Snapshot:
        with self.opened() as database, closing(Reader()) as reader:
            known = dict(database.execute("SELECT source, stamp FROM files"))
            if bool(known) != (self.home / "passages" / "meta.json").exists():  # One half is lost.
                shutil.rmtree(self.home / "passages", ignore_errors=True)
                database.executescript("DELETE FROM files; DELETE FROM texts")
                known = {}
            update = _Update(database, self.home / "passages", reader)
            for source in known.keys() - stamps.keys():
                update.remove(source)
            for source in sorted(each for each, stamp in stamps.items() if not stamp or known.get(each) != stamp):
                update.take(folder.path, source, stamps[source])
            update.flush()
            problems = dict(database.execute("SELECT source, problem FROM files WHERE problem NOT NULL"))
            return Snapshot(stamps, problems, Ranking(update.index), update.files_read)


class _Update:
    def __init__(self, database: sqlite3.Connection, passages: Path, reader: Reader) -> None:
        self.index = open_index(passages)
        self.files_read = 0
        self._database = database
        self._reader = reader
        self._documents: dict[str, Document] = {}
        self._rows: list[tuple[str, str, str, str | None]] = []
        self._characters = 0

    def remove(self, source: str) -> None:
        self._documents[source] = Document([], [])

    def take(self, folder: Path, source: str, stamp: str) -> None:
        digest, problem, document = "", None, Document([], [])
        try:
            content = _content(folder, source)
            digest = hashlib.sha256(content).hexdigest()
            # A copy or a checkout changes the stamp alone.
            restamp = "UPDATE files SET stamp = ? WHERE source = ? AND digest = ?"
            if self._database.execute(restamp, [stamp, source, digest]).rowcount:
                return
            self.files_read += 1
            document = self._reader.read(content, Path(source).suffix.lower())
        except Unreadable as error:
            problem = str(error)
        self._documents[source] = document
        self._rows.append((source, stamp, digest, problem))
        self._characters += sum(map(len, document.wordings))
        if self._characters > _BATCH_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        if not self._documents:
            return
        database, sources = self._database, [(source,) for source in self._documents]
        with database:  # So that after a crash between the two stores, these files are read again.
            database.executemany("REPLACE INTO files VALUES (?, '', '', NULL)", sources)
        replace_passages(self.index, {source: document.passages for source, document in self._documents.items()})
        with database:
            database.executemany("DELETE FROM files WHERE source = ?", sources)
            database.executemany("DELETE FROM texts WHERE source = ?", sources)
            database.executemany("INSERT INTO files VALUES (?, ?, ?, ?)", self._rows)
            texts = ((source, json.dumps(self._documents[source].wordings)) for source, *_ in self._rows)
            database.executemany("INSERT INTO texts VALUES (?, ?)", texts)
        self._documents, self._rows, self._characters = {}, [], 0


def _content(folder: Path, source: str) -> bytes:
    path = folder / source
    try:
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder):
            raise Unreadable("is a link that leads out of the folder")
        if not path.is_file():
            raise Unreadable("cannot be opened")
        if path.suffix.lower() not in DOCUMENT_SUFFIXES:
            raise Unreadable("is not Markdown, text, HTML, PDF or Word (.docx)")
        if path.stat().st_size > _MOST_BYTES:
            raise Unreadable(f"is larger than {_MOST_BYTES // 2**20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}") from None
