"""Agents over HTTP, for callers in any language."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agentc_runtime._agent import Agent
from agentc_runtime._core.model import Model
from agentc_runtime._runs.hosted import hosted_by_name
from agentc_runtime._runs.memory import MemoryRuns
from agentc_runtime._runs.runs import Runs
from agentc_runtime._serving.app import App
from agentc_runtime._serving.guard import Guard

__all__ = ["App", "create_app"]


def create_app(
    agents: Iterable[Agent[Any, Any]],
    *,
    deps: Mapping[str, object] | None = None,
    model: Model | str | None = None,
    database: str | Path | None = None,
    token: str | None = None,
    public: bool = False,
    mcp: bool = False,
    concurrency: int = 100,
    max_body: int = 10 * 2**20,
    drain: float = 30,
) -> App:
    """Raises `ValueError` if deps that no caller may set are missing.

    Without a `database`, runs are kept in memory. Without a `token`, only requests to localhost are answered, unless
    `public` says that the application around this one decides who may call.
    """
    if token is not None and not (token.strip() == token and token.isascii() and token.isprintable() and token):
        raise ValueError("A token is plain ASCII text with no spaces at its ends, and not empty.")
    hosted = hosted_by_name(agents, deps, model)
    runs: Runs
    if database is None:
        runs = MemoryRuns(hosted, concurrency)
    else:
        from agentc_runtime._runs.database import DatabaseRuns  # It needs an extra.

        runs = DatabaseRuns(hosted, concurrency, database)
    return App(runs, Guard(token, not public, max_body), mcp=mcp, drain=drain)
