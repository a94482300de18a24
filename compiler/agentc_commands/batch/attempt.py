"""One row's run, with each finished request and tool call in the journal."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import JsonValue

from agentc_commands.batch.cost_cap import CostCap
from agentc_commands.batch.journal import Journal, StartedRun
from agentc_commands.batch.rows import BatchError, Outcome, Row
from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Agent, Paused
from agentc_runtime.for_commands import (
    Driver,
    Halt,
    InvalidValue,
    Replay,
    RunFailure,
    Start,
    json_text,
    parse_deps,
    parse_input,
    takes_input,
)

_LONGEST_SHOWN = 60

Step: TypeAlias = Callable[[str, Callable[[], Awaitable[str]]], Awaitable[str]]
"""Does a piece of work, and stores its text under a name."""
SavePause: TypeAlias = Callable[[Row, Paused, JsonObject], str]
"""Keeps a pause with its deps, and says in which file."""


@dataclass(frozen=True)
class Job:
    """What all rows have in common."""

    loaded: LoadedAgent
    deps: JsonObject
    model: str | None
    save_pause: SavePause
    cap: CostCap | None = None


async def attempt(job: Job, row: Row, number: int, run: StartedRun, journal: Journal) -> Outcome:
    """Raises `BatchError` for a failure that every other row would meet too."""
    agent, all_deps = job.loaded.agent, job.deps | row.deps
    try:
        start = start_of(agent, row, job.deps)
    except ValueError as error:
        return Outcome(error=f"Line {row.line}: {error}")
    with stored_steps(journal, number) as step:
        replay = Replay(run.id, run.day, run.steps, step)
        replay.cost_cap = "--max-cost" if job.cap else None
        outcome = await Driver(agent, start, model=job.model, effects=replay).run()
    if isinstance(ending := outcome.ending, RunFailure):
        if ending.kind == "setup":
            raise BatchError(ending.message)
        return Outcome(error=ending.message, usage=outcome.usage, got_no_reply=ending.kind == "no_reply")
    if isinstance(ending, Paused):
        return Outcome(pause_file=job.save_pause(row, ending, all_deps), usage=outcome.usage)
    return Outcome(output=outcome.output, usage=outcome.usage)


@contextmanager
def stored_steps(journal: Journal, number: int) -> Iterator[Step]:
    """Once a step cannot be stored no other starts, and the journal's failure is raised."""
    under_way: set[asyncio.Event] = set()

    async def step(name: str, work: Callable[[], Awaitable[str]]) -> str:
        if journal.failure:
            for other in [*under_way]:  # A call that was cut off would be repeated.
                await other.wait()
            raise Halt
        under_way.add(done := asyncio.Event())
        try:
            journal.add_step(number, name, text := await work())
        finally:
            under_way.remove(done)
            done.set()
        return text

    try:
        yield step
    finally:
        if journal.failure:
            raise journal.failure


def start_of(agent: Agent[Any, Any], row: Row, shared: JsonObject) -> Start:
    """Raises `ValueError` for a row that does not fit the agent."""
    prompt = _prompt(agent, row)
    return Start(prompt, _parsed("deps", row.deps, lambda: parse_deps(agent, json_text.write(shared | row.deps))))


def _prompt(agent: Agent[Any, Any], row: Row) -> object:
    if row.problem:
        raise ValueError(row.problem)
    if takes_input(agent):
        return _parsed("input", row.request, lambda: parse_input(agent, json_text.write(row.request), paths=True))
    if not isinstance(row.request, str) or not row.request.strip():
        raise ValueError("The prompt is empty.")
    return row.request


def _parsed(what: str, own: JsonValue, parse: Callable[[], object]) -> object:
    try:
        return parse()
    except InvalidValue as error:
        problems = (f"{each}{_found(own, each.location, each.message)}" for each in error.problems)
        raise ValueError(f"Invalid {what}: {'; '.join(problems)}") from None
    except RecursionError:
        raise ValueError(f"Invalid {what}: it is nested too deeply") from None


def _found(value: JsonValue, location: tuple[str | int, ...], message: str) -> str:
    """The value is taken from the row, which holds no secret. The deps that all rows share may hold one."""
    for step in location:
        if isinstance(value, list) and isinstance(step, int):
            value = value[step]
        else:
            value = value.get(str(step)) if isinstance(value, dict) else None
    if value is None or isinstance(value, dict | list):
        return ""
    text = value if isinstance(value, str) else json_text.write(value)
    if len(text) > _LONGEST_SHOWN:
        return "" if text in message else f" (the row has '{text[:_LONGEST_SHOWN]}…')"
    return f" (the row has '{text}')"
