"""A tool that finds passages in documents."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext, RunView
from agentc_runtime._agent.definition.tools import ToolRunner
from agentc_runtime._extras import needs_extra
from agentc_runtime._messages.secrets import NO_SECRETS, Secrets
from agentc_runtime._tools.search.folder import Files

if TYPE_CHECKING:
    from agentc_runtime._tools.search.index import Index
    from agentc_runtime._tools.search.store import Snapshot

_LIBRARIES = ("tantivy", "filelock", "bs4", "markdown_it", "pypdfium2", "docx", "numpy")
_FRESH_SECONDS = 1.0
"""A run lists the folder at its first search, and at a later one if the list is older than this."""
_LONGEST_EMBEDDED = 2_000
_REMEMBERED_RUNS = 1_000


class Search(ToolRunner[DepsT_contra]):
    """`chosen` renders the part of `files` that deps fill in."""

    def __init__(
        self,
        files: Files,
        *,
        results: int,
        chosen: Callable[[RunContext[DepsT_contra]], str] | None = None,
        embeddings: str | None = None,
    ) -> None:
        self._files = files
        self._results = results
        self._chosen = chosen
        self._embeddings = embeddings
        self._started: dict[str, float] = {}
        """When each run first searched."""

    def load(self) -> None:
        with needs_extra("search"):
            for name in _LIBRARIES:
                if not find_spec(name):
                    raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    @property
    def needs_deps(self) -> bool:
        return self._chosen is not None

    async def index(self, ctx: RunContext[DepsT_contra]) -> "Index":
        return await asyncio.to_thread(self._index, self._chosen(ctx) if self._chosen else None)

    def _index(self, chosen: str | None) -> "Index":
        """The libraries are imported here, off the event loop."""
        with needs_extra("search"):  # A test checks citations without loading the tool.
            from agentc_runtime._tools.search.index import index_of

            if self._embeddings:
                import_module("agentc_runtime._tools.search.meaning")
        return index_of(self._files.locate(chosen))

    async def call(self, ctx: RunContext[DepsT_contra], args: Any) -> object:
        now, index = time.monotonic(), await self.index(ctx)
        since = max(self._first_search(ctx.run_id, now), now - _FRESH_SECONDS)
        if not self._embeddings or not args.query.strip():
            return await index.run(lambda: index.snapshot(since).ranking.best(args.query, self._results))
        from agentc_runtime._tools.search.meaning import CANDIDATES, merged, vectors_of

        snapshot = await index.run(partial(index.snapshot, since))
        by_words = await index.run(partial(snapshot.ranking.best, args.query, CANDIDATES))
        embed = partial(self._embed, ctx._run.secrets, ctx._run.config.retries.http)
        [query] = await embed([args.query], is_query=True)
        by_meaning = await vectors_of(index, self._embeddings).nearest(index, snapshot, query, embed)
        return merged(by_words, by_meaning)[: self._results]

    async def prepare(self, deps: object, retries: int) -> "Snapshot":
        """Does what a first search would wait for, with no run. The template of `files` reads only deps."""
        self.load()
        index = await self.index(RunContext(cast("RunView[DepsT_contra]", SimpleNamespace(deps=deps))))
        snapshot = await index.run(partial(index.snapshot, time.monotonic()))
        if self._embeddings:
            from agentc_runtime._tools.search.meaning import vectors_of

            embed = partial(self._embed, NO_SECRETS.including(deps), retries)
            await vectors_of(index, self._embeddings).table(index, snapshot, embed)
        return snapshot

    def _first_search(self, run_id: str, now: float) -> float:
        if len(self._started) > _REMEMBERED_RUNS:
            self._started.clear()
        return self._started.setdefault(run_id, now)

    async def _embed(
        self, secrets: Secrets, retries: int, texts: Sequence[str], *, is_query: bool = False
    ) -> list[list[float]]:
        from agentc_runtime._providers.embeddings import embed

        assert self._embeddings
        sent = [secrets.hidden(text)[:_LONGEST_EMBEDDED] for text in texts]
        return await embed(self._embeddings, sent, is_query=is_query, retries=retries)


def searches_of(agent: Any) -> "dict[str, Search[Any]]":
    """Those of an agent or a workflow, by the name of the tool."""
    return {name: tool.run for name, tool in agent._config.tools.items() if isinstance(tool.run, Search)}
