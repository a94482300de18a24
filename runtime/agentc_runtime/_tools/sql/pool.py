"""Connections and the threads that use them. They belong to no event loop, so all loops share them."""

import atexit
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from weakref import WeakValueDictionary

from agentc_runtime._tools.sql.connection import Connection
from agentc_runtime._tools.sql.query import Database, Dialect

MAX_READERS = 8
MAX_WRITERS = 4
MAX_IDLE = 32
"""Of all databases. With one for each customer, connections would otherwise pile up."""


class Pool:
    """A thread holds one connection at most, which bounds their number."""

    def __init__(self, dialect: Dialect, address: str, hosts: tuple[str, ...] | None, writes: bool) -> None:
        self._dialect, self._address, self._hosts, self._writes = dialect, address, hosts, writes
        self.threads = ThreadPoolExecutor(MAX_WRITERS if writes else MAX_READERS, "agentc-sql")

    def take_idle(self) -> Connection | None:
        with _lock:
            places = [place for place, (pool, _) in enumerate(_idle) if pool is self]
            return _idle.pop(places[-1])[1] if places else None

    def connect(self) -> Connection:
        if self._dialect == "sqlite":
            from agentc_runtime._tools.sql.sqlite import SqliteConnection

            return SqliteConnection(self._address, writes=self._writes)
        from agentc_runtime._tools.sql.postgres import PostgresConnection

        return PostgresConnection(self._address, self._hosts, writes=self._writes)

    def give_back(self, connection: Connection) -> None:
        with _lock:
            _idle.append((self, connection))
            oldest = _idle.pop(0)[1] if len(_idle) > MAX_IDLE else None
        if oldest:
            oldest.close()


_lock = Lock()
# A pool, with its threads, lasts while it has a transaction or an idle connection.
_pools: WeakValueDictionary[object, Pool] = WeakValueDictionary()
_idle: list[tuple[Pool, Connection]] = []
_inherited: list[object] = []


def pool_for(database: Database, *, writes: bool) -> Pool:
    hosts = None if database.allowed_hosts is None else tuple(database.allowed_hosts)
    key = database.dialect, database.address, hosts, writes
    with _lock:
        return _pools.get(key) or _pools.setdefault(key, Pool(*key))


@atexit.register
def _close_idle() -> None:
    with _lock:
        while _idle:
            _idle.pop()[1].close()


def _start_afresh() -> None:
    """A forked process has none of the threads, and may neither use nor close its parent's connections."""
    global _lock
    _lock = Lock()
    _inherited.extend(_idle)
    _idle.clear()
    _pools.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
