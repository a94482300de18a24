"""One run of one test."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.running.agents import LoadedAgent
from agentc_compiler.running.placeholders import live_fields
from agentc_compiler.testing.expectations import unmet
from agentc_compiler.testing.failure import Failure, Unplayable
from agentc_compiler.testing.stage import Stage
from agentc_runtime import Agent, ModelError, ModelMessage, Paused, Result, RunContext
from agentc_runtime._agent import with_effects
from agentc_runtime._as_json import parse_deps, parse_input
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._preview import without_live_deps


@dataclass(frozen=True)
class Attempt:
    failures: list[Failure]
    messages: list[ModelMessage]
    is_whole: bool = True
    """Whether the model had all its say, so that the run is worth recording."""


async def attempt(root: Path, loaded: LoadedAgent, test: SpecTest, stage: Stage, model: str | None) -> Attempt:
    source = loaded.source
    live = [field.python_name for field in live_fields(source.deps.type, source.types)]
    agent = with_effects(without_live_deps(loaded.agent, live), stage, loads_tools=False)
    try:
        result = await _run(agent, (root / test.span.file.path).parent, test, stage, model)
        stage.replies.finish()
    except Unplayable as stop:
        failures, is_whole = [stop.failure], False
    except Exception as error:  # A hook's own exceptions too.
        failures = [Failure(f"The run failed: {str(error) or type(error).__name__}")]
        is_whole = stage.run is not None and not isinstance(error, ModelError)
    else:
        assert stage.run
        failures, is_whole = list(unmet(test.expectations, loaded, RunContext(stage.run), result.output)), True
    return Attempt(failures, list(stage.run.state.messages) if stage.run else [], is_whole)


async def _run(agent: Agent[Any, Any], folder: Path, test: SpecTest, stage: Stage, model: str | None) -> Result[object]:
    try:
        deps = parse_deps(agent, test.deps_json)
        with chdir(folder):
            prompt = parse_input(agent, test.input_json, paths=True) if test.prompt is None else test.prompt
    except InvalidValue as error:
        raise Unplayable(f"The run cannot start: {error}") from None
    ending: Result[object] | Paused = await agent.run(prompt, deps=deps, model=model)
    while isinstance(ending, Paused):
        decisions = {call.tool_call_id: stage.decision(call) for call in ending.pending}
        ending = await agent.resume(ending, decisions, deps=deps, model=model)
    return ending
