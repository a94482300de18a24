"""Agents over HTTP, for callers in any language."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agentc_runtime._api.agent import Agent
from agentc_runtime._extras import needs_extra
from agentc_runtime._host.runs.memory import MemoryRuns
from agentc_runtime._host.runs.notices import PauseHook
from agentc_runtime._host.runs.runs import Runs
from agentc_runtime._host.runs.served_agent import served_by_name
from agentc_runtime._host.serving.settings import ServeSettings, facts_of
from agentc_runtime._messages.model import Model

with needs_extra("serving"):
    from agentc_runtime._host.serving.app import App
    from agentc_runtime._host.serving.authentication import Callers
    from agentc_runtime._host.serving.guard import Guard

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
    settings: Mapping[str, object] | ServeSettings | None = None,
) -> App:
    """Raises `ValueError` if deps that no caller may set are missing.

    Without a `database`, runs are kept in memory. `settings` is the `[serve]` table. Without a `token` or callers, only
    requests to localhost are answered, unless `public` says that the application around this one decides who may call.

    What its `on_pause` is sent is signed with the variable `AGENTC_WEBHOOK_SECRET`, or else with the token.
    """
    if token is not None and not (token.strip() == token and token.isascii() and token.isprintable() and token):
        raise ValueError("A token is plain ASCII text with no spaces at its ends, and not empty.")
    settings = ServeSettings.of(settings or {})
    hook = None
    if settings.on_pause is not None:
        if not (secret := os.environ.get("AGENTC_WEBHOOK_SECRET", "").strip() or token):
            raise ValueError("What 'on_pause' is sent has to be signed. Set AGENTC_WEBHOOK_SECRET to a long secret.")
        hook = PauseHook(settings.on_pause, secret, settings.public_url)
    served = served_by_name(agents, deps, model)
    settings.check(facts := [facts_of(each.agent, each.deps.withheld) for each in served.values()])
    guard = Guard(Callers(token, settings, facts), settings.origins, not public, max_body)
    runs: Runs
    if database is None:
        runs = MemoryRuns(served, concurrency, keep=settings.keep, on_pause=hook)
    else:
        with needs_extra("durable"):
            from agentc_runtime._host.runs.database import DatabaseRuns

        runs = DatabaseRuns(served, concurrency, database, keep=settings.keep, on_pause=hook)
    return App(runs, guard, mcp=mcp, drain=drain)
