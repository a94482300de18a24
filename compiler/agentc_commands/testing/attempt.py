"""One run of one test."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentc_commands.running.agents import LoadedAgent
from agentc_commands.running.placeholders import offline_agent
from agentc_commands.testing.effects import SpecTestEffects
from agentc_commands.testing.expectations import unmet
from agentc_commands.testing.failure import Failure, IncompleteTest
from agentc_compiler.ir.tests import SpecTest
from agentc_runtime import Agent, ModelMessage, Paused, Result, RunContext
from agentc_runtime.for_commands import (
    Driver,
    InvalidValue,
    Resume,
    RunFailure,
    RunOutcome,
    Start,
    parse_deps,
    parse_input,
)

_NOT_REFUSED = "Expected the run to be refused, but it passed the input checks."


@dataclass(frozen=True)
class Attempt:
    failures: list[Failure]
    messages: list[ModelMessage]
    is_whole: bool = True
    """Whether the model had all its say, so that the run is worth recording."""


async def attempt(
    root: Path, loaded: LoadedAgent, test: SpecTest, effects: SpecTestEffects, model: str | None
) -> Attempt:
    agent = offline_agent(loaded)
    try:
        ending = await _run(agent, (root / test.span.file.path).parent, test, effects, model)
        if isinstance(ending, Result):
            effects.replies.finish()
    except IncompleteTest as stop:
        is_let_through = test.refusal is not None and effects.run is not None
        failures, is_whole = [Failure(_NOT_REFUSED) if is_let_through else stop.failure], False
    else:
        if isinstance(ending, Result):
            assert effects.run
            ctx, is_whole = RunContext(effects.run), True
            failures = list(unmet(test.expectations, loaded, ctx, ending.output, effects.ended))
            if test.failure is not None:
                failures.append(Failure("Expected the run to fail, but it reached its output."))
        else:
            failures = _unexpected(ending, test)
            is_whole = effects.run is not None and ending.kind not in ("refused_input", "setup", "no_reply")
    return Attempt(failures, effects.messages, is_whole)


def _unexpected(failure: RunFailure, test: SpecTest) -> list[Failure]:
    if test.failure is not None:
        message = f"The run failed without the words '{test.failure}': {failure.message}"
        return [] if test.failure in failure.message else [Failure(message)]
    if failure.kind != "refused_input":
        return [Failure(f"The run failed: {failure.message or failure.type_name}")]
    if test.refusal is not None and test.refusal in failure.message:
        return []
    wanted = "" if test.refusal is None else f" without the words '{test.refusal}'"
    return [Failure(f"The run was refused{wanted}: {failure.message}")]


async def _run(
    agent: Agent[Any, Any], folder: Path, test: SpecTest, effects: SpecTestEffects, model: str | None
) -> Result[object] | RunFailure:
    try:
        deps = parse_deps(agent, test.deps_json)
        with chdir(folder):
            prompt = parse_input(agent, test.input_json, paths=True) if test.prompt is None else test.prompt
    except (InvalidValue, RecursionError) as error:
        raise IncompleteTest(f"The run cannot start: {error}") from None
    ending = (await to_the_end(agent, Start(prompt, deps), effects, model)).ending
    assert not isinstance(ending, Paused)
    return ending


async def to_the_end(agent: Agent[Any, Any], start: Start, effects: SpecTestEffects, model: str | None) -> RunOutcome:
    """The effects answer each pause."""
    arguments: Start | Resume = start
    while True:
        outcome = await Driver(agent, arguments, model=model, effects=effects, loads_tools=False).run()
        if not isinstance(paused := outcome.ending, Paused):
            return outcome
        arguments = Resume(paused, {call.tool_call_id: effects.decision(call) for call in paused.pending}, start.deps)
