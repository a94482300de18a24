"""Ranking passages by their embeddings, and merging that with the ranking by words."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeAlias
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from agentc_runtime._tools.search.index import Index
from agentc_runtime._tools.search.ranking import Found
from agentc_runtime._tools.search.store import Snapshot, Store

Embed: TypeAlias = Callable[[Sequence[str]], Awaitable[list[list[float]]]]

CANDIDATES = 50
_BATCH = 32
_RANK_OFFSET = 60  # The usual constant of reciprocal rank fusion.


class Vectors:
    """Those of one index by one model. A passage is embedded once, whichever file it moves to."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._table: tuple[Snapshot, list[Found], NDArray[np.float32]] | None = None

    async def nearest(self, index: Index, snapshot: Snapshot, query: list[float], embed: Embed) -> list[Found]:
        passages, matrix = await self.table(index, snapshot, embed, len(query))
        if not passages:
            return []
        return [passages[row] for row in await index.run(lambda: np.argsort(-(matrix @ _unit(query)))[:CANDIDATES])]

    async def table(
        self, index: Index, snapshot: Snapshot, embed: Embed, length: int | None = None
    ) -> tuple[list[Found], NDArray[np.float32]]:
        """Vectors of another `length` come from an earlier model of the same name, and are replaced."""
        async with self._locks.setdefault(id(asyncio.get_running_loop()), asyncio.Lock()):
            table = self._table
            if not table or table[0] is not snapshot or length not in (None, table[2].shape[-1]):
                table = self._table = snapshot, *await self._fill(index, snapshot, embed, length)
            return table[1:]

    async def _fill(
        self, index: Index, snapshot: Snapshot, embed: Embed, length: int | None
    ) -> tuple[list[Found], NDArray[np.float32]]:
        passages = await index.run(snapshot.ranking.everything)
        digests = await index.run(lambda: [hashlib.sha256(_text(each).encode()).hexdigest() for each in passages])
        known = await index.run(partial(index.using_store, partial(self._load, set(digests), length)))
        missing = [
            *{digest: each for digest, each in zip(digests, passages, strict=True) if digest not in known}.items()
        ]
        for start in range(0, len(missing), _BATCH):
            batch = dict(missing[start : start + _BATCH])
            vectors = await embed([_text(passage) for passage in batch.values()])
            new = {digest: _unit(vector).tobytes() for digest, vector in zip(batch, vectors, strict=True)}
            await index.run(partial(index.using_store, partial(self._save, new)))
            known |= new
        return passages, await index.run(lambda: np.array([np.frombuffer(known[each], np.float32) for each in digests]))

    def _load(self, wanted: set[str], length: int | None, store: Store) -> dict[str, bytes]:
        with store.opened() as database:
            stored = dict(database.execute("SELECT digest, vector FROM vectors WHERE model = ?", [self._model]))
            unused = ((self._model, digest) for digest in stored.keys() - wanted)
            database.executemany("DELETE FROM vectors WHERE model = ? AND digest = ?", unused)
        return {digest: vector for digest, vector in stored.items() if length in (None, len(vector) // 4)}

    def _save(self, vectors: dict[str, bytes], store: Store) -> None:
        with store.opened() as database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", ((self._model, *v) for v in vectors.items()))


_VECTORS: WeakKeyDictionary[Index, dict[str, Vectors]] = WeakKeyDictionary()


def vectors_of(index: Index, model: str) -> Vectors:
    return _VECTORS.setdefault(index, {}).setdefault(model, Vectors(model))


def merged(*rankings: list[Found]) -> list[Found]:
    """By ranks, since the scores of the two cannot be compared."""
    scores: dict[str, float] = {}
    passages: dict[str, Found] = {}
    for ranking in rankings:
        for rank, (key, passage) in enumerate({repr(each): each for each in ranking}.items()):
            passages[key] = passage
            scores[key] = scores.get(key, 0) + 1 / (_RANK_OFFSET + rank)
    return [passages[key] for key in sorted(passages, key=lambda key: -scores[key])]


def _text(passage: Found) -> str:
    return "\n\n".join(filter(None, [passage["heading"], passage["text"]]))


def _unit(vector: list[float]) -> NDArray[np.float32]:
    array = np.array(vector, np.float32)
    array /= np.linalg.norm(array) or 1
    return array
