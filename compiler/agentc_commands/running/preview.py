"""An agent's first request, from arguments that may be incomplete. Nothing here prints."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from agentc_commands.running.agents import LoadedAgent
from agentc_commands.running.placeholders import missing_values, offline_agent, with_values
from agentc_commands.running.step_preview import StepPreview, agent_steps
from agentc_compiler.ir.placeholders import whole_placeholder
from agentc_compiler.ir.types import JsonObject, Type, sole_object
from agentc_runtime import AgentError, ToolDefinition
from agentc_runtime.compiled.workflow import Workflow
from agentc_runtime.for_commands import (
    FirstRequest,
    InvalidValue,
    failure_of,
    first_request,
    parse_deps,
    parse_input,
    step_request,
)

_PROMPT = "<prompt>"


@dataclass(frozen=True)
class Preview:
    request: FirstRequest | None
    """None for a workflow that has no agent step."""
    placeholders: JsonObject
    """What stood in for each value that was not given, by a name such as `deps.team`."""
    step: str | None = None
    """The step of a workflow that the request is from."""


class UnfitArgument(ValueError):
    def __init__(self, argument: str, reason: str) -> None:
        super().__init__(reason)
        self.argument = argument
        """`deps` or `input`."""


async def preview(
    loaded: LoadedAgent,
    prompt: str | None,
    *,
    input_json: str = "{}",
    deps_json: str = "{}",
    model: str | None = None,
    paths: bool = False,
    step: str | None = None,
) -> Preview:
    """Raises `UnfitArgument` or `AgentError`. With `paths`, the input may name files on this machine.

    `step` names an agent step of a workflow. The default is the first that does not run another workflow.
    """
    source, placeholders = loaded.source, JsonObject()
    agent = offline_agent(loaded)

    def completed(name: str, type_: Type, given: str, parse: Callable[[str], object]) -> object:
        values = missing_values(name, type_, source.types, given)
        placeholders.update({f"{name}.{field}": value for field, value in values.items()})
        try:
            return parse(with_values(given, values))
        except InvalidValue as error:
            raise UnfitArgument(name, _reason(error, values)) from None

    deps = completed("deps", source.deps.type, deps_json, lambda text: parse_deps(agent, text))
    message: object = prompt
    if source.input:
        if input_json == "{}" and not sole_object(source.input.type, source.types):  # As when none is given.
            placeholders["input"] = whole_placeholder(source.input.type, "input", source.types)
            input_json = json.dumps(placeholders["input"])
        message = completed("input", source.input.type, input_json, lambda text: parse_input(agent, text, paths=paths))
    elif prompt is None:
        message = placeholders["prompt"] = _PROMPT
    try:
        if (workflow := source.workflow) is None:
            return Preview(await first_request(agent, message, deps=deps, model=model), placeholders)
        steps = (
            name
            for name in agent_steps(workflow)
            if not isinstance(StepPreview(loaded, workflow, name).agent, Workflow)
        )
        if (step := step or next(steps, None)) is None:
            return Preview(None, {})
        one = StepPreview(loaded, workflow, step)
        request = await step_request(
            agent,
            message,
            deps=deps,
            model=model,
            name=step,
            agent=one.agent,
            thread=one.action.thread,
            arguments=one.arguments,
        )
        return Preview(request, placeholders | one.placeholders, step)
    except BaseException as error:
        raise AgentError(failure_of(error).message) from None


def request_as_json(request: FirstRequest) -> dict[str, object]:
    """Of each tool, only what the model reads."""

    def shown(tools: list[ToolDefinition]) -> list[dict[str, object]]:
        return [{"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools]

    return {**vars(request), "tools": shown(request.tools), "output_tools": shown(request.output_tools)}


def _reason(error: InvalidValue, placeholders: JsonObject) -> str:
    return "; ".join(
        f"'{problem.location[0]}' has to be given, because no placeholder fits it ({problem})"
        if problem.location and problem.location[0] in placeholders
        else str(problem)
        for problem in error.problems
    )
