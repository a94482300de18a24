"""A folder's index as the runs of one process share it."""

import asyncio
import hashlib
import logging
import os
import shutil
import sqlite3
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import TypeVar

from agentc_runtime._tools.search.folder import Folder
from agentc_runtime._tools.search.quotes import stands_in
from agentc_runtime._tools.search.store import FORMAT, Snapshot, Store, stamps_of

T = TypeVar("T")

_log = logging.getLogger("agentc")
_STORE_ERRORS = (OSError, ValueError, sqlite3.Error)  # tantivy raises ValueError.


class Index:
    """Its methods block, so `run` gives them a thread. That is its own, so that they also take turns."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        path = folder.path.relative_to(folder.project) if folder.path.is_relative_to(folder.project) else folder.path
        name = hashlib.sha256(ascii([FORMAT, path.as_posix(), folder.pattern]).encode()).hexdigest()[:24]
        self._store = Store(folder.project / ".agentc" / "search" / name)
        self._thread = ThreadPoolExecutor(1, "agentc-search")
        self._snapshot: Snapshot | None = None
        self._listed_at = 0.0

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))

    def snapshot(self, since: float) -> Snapshot:
        """The files as they were at this time of the monotonic clock, or later."""
        if self._snapshot and self._listed_at > since:
            return self._snapshot
        now, stamps, before = time.monotonic(), stamps_of(self.folder), self._snapshot
        snapshot = before
        if not snapshot or not snapshot.is_current(stamps):
            snapshot = self.using_store(lambda store: store.update(self.folder, stamps))
            for source, problem in sorted(snapshot.problems.items() - (before.problems.items() if before else set())):
                _log.warning("Search skips %r, which %s.", str(self.folder.path / source), problem)
        self._snapshot, self._listed_at = snapshot, now
        return snapshot

    def has_quote(self, source: str, quote: str, since: float) -> bool | None:
        """None if there is no such document."""
        snapshot = self.snapshot(since)
        if source not in snapshot.stamps or source in snapshot.problems:
            return None

        def wordings(store: Store) -> list[str]:
            with suppress(ValueError):
                return store.wordings(source)
            store.update(self.folder, snapshot.stamps)
            return store.wordings(source)

        return any(stands_in(quote, text) for text in self.using_store(wordings))

    def using_store(self, work: Callable[[Store], T]) -> T:
        """It is only a cache: a damaged one is made again, and one that cannot be written moves elsewhere."""
        try:
            return work(self._store)
        except _STORE_ERRORS as error:
            is_damaged = not isinstance(error, OSError) and os.access(self._store.home, os.W_OK)
        if is_damaged:
            with suppress(*_STORE_ERRORS):  # A full disk looks the same at first.
                return self._afresh(work)
        self._move()
        with suppress(*_STORE_ERRORS):
            return work(self._store)
        return self._afresh(work)

    def _afresh(self, work: Callable[[Store], T]) -> T:
        self._store.clear()
        return work(self._store)

    def _move(self) -> None:
        temporary = Path(mkdtemp(prefix="agentc-search-"))
        weakref.finalize(self, shutil.rmtree, temporary, ignore_errors=True)
        old, self._store = self._store.home, Store(temporary / "index")
        # Without their permissions, which may be what forbids writing.
        with suppress(OSError):
            for file in filter(Path.is_file, old.rglob("*")):
                copy = self._store.home / file.relative_to(old)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)


_recent = lru_cache(32)(Index)
_choosing = Lock()


def index_of(folder: Folder) -> Index:
    with _choosing:
        return _recent(folder)
