"""One row's run, with each finished request and tool call in the journal."""

import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.batch.journal import Journal, StartedRun
from agentc_compiler.batch.rows import BatchError, Outcome, Row
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.running.agents import LoadedAgent
from agentc_runtime import AgentError, Paused
from agentc_runtime._agent import with_effects
from agentc_runtime._as_json import dump_output, parse_deps, parse_input, takes_input
from agentc_runtime._core import json_text
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.errors import _model_error_behind
from agentc_runtime._replay import Replay

SavePause: TypeAlias = Callable[[Row, Paused, JsonObject], str]
"""Keeps a pause with its deps, and says in which file."""


@dataclass(frozen=True)
class Job:
    """What all rows have in common."""

    loaded: LoadedAgent
    deps: JsonObject
    model: str | None
    save_pause: SavePause


async def attempt(job: Job, row: Row, number: int, run: StartedRun, journal: Journal) -> Outcome:
    """Raises `BatchError` for a failure that every other row would meet too."""
    agent, all_deps = job.loaded.agent, job.deps | row.deps
    try:
        prompt = _prompt(job, row)
        deps = _parsed("deps", lambda: parse_deps(agent, json_text.write(all_deps)))
    except ValueError as error:
        return Outcome(error=f"Line {row.line}: {error}")
    unstored: list[sqlite3.Error] = []

    async def step(name: str, work: Callable[[], Awaitable[str]]) -> str:
        text = await work()
        try:
            journal.add_step(number, name, text)
        except sqlite3.Error as error:
            unstored.append(error)
            raise
        return text

    replay = Replay(run.id, run.day, run.steps, step)
    try:
        ending = await with_effects(agent, replay).run(prompt, deps=deps, model=job.model)
        replay.finish()
    except AgentError as error:
        if (unanswered := _model_error_behind(error)) and unanswered._is_setup:
            raise BatchError(str(error)) from None
        return Outcome(error=str(error), usage=error.usage, got_no_reply=unanswered is not None)
    finally:
        if unstored:  # The run may have taken it for a tool's failure.
            raise unstored[0]
    if isinstance(ending, Paused):
        return Outcome(pause_file=job.save_pause(row, ending, all_deps), usage=ending.usage)
    return Outcome(output=dump_output(agent, ending.output), usage=ending.usage)


def _prompt(job: Job, row: Row) -> object:
    if row.problem:
        raise ValueError(row.problem)
    if takes_input(agent := job.loaded.agent):
        return _parsed("input", lambda: parse_input(agent, json_text.write(row.request), paths=True))
    if not isinstance(row.request, str) or not row.request.strip():
        raise ValueError("The prompt is empty.")
    return row.request


def _parsed(what: str, parse: Callable[[], object]) -> object:
    try:
        return parse()
    except InvalidValue as error:
        raise ValueError(f"Invalid {what}: {error}") from None
    except RecursionError:
        raise ValueError(f"Invalid {what}: it is nested too deeply") from None
