"""One execution of a tool: its turn among the calls of a run, and what its runner knows of how far it got."""

import asyncio
from collections import defaultdict
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._values.codec import Codec

MAX_CONCURRENT_CALLS = 32


@dataclass(slots=True)
class Attempt:
    may_have_acted: bool = True
    """What a time-out would leave behind. A runner that knows better keeps it up to date."""
    note: str = ""
    """For the model to read after the result."""
    returns: Codec[Any] | None = None
    """The tool's, for a runner that can undo a change whose result does not fit."""


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")
"""Set while a `ToolRunner` is called."""

_semaphores: WeakKeyDictionary[object, defaultdict[int, asyncio.Semaphore]] = WeakKeyDictionary()


def semaphore_for(ctx: RunContext[object], *, is_agent: bool) -> asyncio.Semaphore:
    """A run shares them with its sub-agents. Each depth of agents has its own, so none waits for its caller's place."""
    runs = ctx._run.lineage
    by_depth = _semaphores.setdefault(runs[-1], defaultdict(lambda: asyncio.Semaphore(MAX_CONCURRENT_CALLS)))
    return by_depth[len(runs) if is_agent else 0]
