"""Runs an agent up to its first request, and keeps the request instead of sending it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, cast

from pydantic import BaseModel, Field, create_model

from agentc_runtime._agent.definition.checks import Assertion
from agentc_runtime._agent.definition.config import AgentConfig, HandoffTarget
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.definition.hooks import Mount
from agentc_runtime._agent.loop.capability import Capability
from agentc_runtime._api.agent import Agent
from agentc_runtime._api.workflow import Workflow
from agentc_runtime._messages.errors import AgentError
from agentc_runtime._messages.model import ModelCall, ModelSettings, OutputMode, ToolDefinition
from agentc_runtime._messages.parts import SystemPromptPart, UserPromptPart
from agentc_runtime._values.codec import Codec, is_model
from agentc_runtime._workflow.steps import Flow


@dataclass(frozen=True, kw_only=True)
class FirstRequest:
    """What the model's adapter is handed."""

    model: str
    settings: ModelSettings
    output_mode: OutputMode | Literal["text"]
    instructions: str | None
    system_prompt: str | None
    user_message: str
    tools: list[ToolDefinition]
    output_tools: list[ToolDefinition]
    output_schema: Mapping[str, object] | None
    """In native mode. In the others, the output tools or the instructions hold it."""


async def first_request(agent: Agent[Any, Any], prompt: object, *, deps: object, model: str | None) -> FirstRequest:
    """Needs no key and no network, and of the user's Python only capabilities and `prepare` functions."""
    stand_in = _capturing(agent)
    return await _captured(stand_in.run(prompt, deps=deps, model=model), stand_in._config)


async def step_request(
    workflow: Agent[Any, Any],
    prompt: object,
    *,
    deps: object,
    model: str | None,
    name: str,
    agent: Agent[Any, Any],
    thread: str | None,
    arguments: Callable[[RunContext[Any], object], tuple[object, Mapping[str, object]]],
) -> FirstRequest:
    """Of one agent step, run as if it were the only one. `arguments` gives its prompt and deps."""
    if isinstance(agent, Workflow):
        raise AgentError(f"The step '{name}' runs the workflow '{agent.name}'. Look at that one's steps.")
    inner = _capturing(cast("Agent[Any, Any]", _target_without_live_deps(lambda: agent)))

    async def only_step(flow: Flow[Any], start: object) -> object:
        given, its_deps = arguments(flow.ctx, start)
        async with flow.step(name, "agent") as step:
            return await step.agent(inner, given, deps=its_deps, thread=thread)

    stand_in = cast("Workflow[Any, Any]", copy(workflow))
    stand_in._steps, stand_in._config = only_step, replace(workflow._config, _loaded=True)
    return await _captured(stand_in.run(prompt, deps=deps, model=model), inner._config)


def _capturing(agent: Agent[Any, Any]) -> Agent[Any, Any]:
    stand_in = copy(agent)
    mounts = [*agent._config.capabilities, Mount(_Capture)]
    checks = [check for check in agent._config.input_checks if isinstance(check, Assertion)]
    stand_in._config = replace(agent._config, capabilities=mounts, input_checks=checks, _loaded=True)
    return stand_in


async def _captured(run: Awaitable[object], config: AgentConfig[Any, Any]) -> FirstRequest:
    try:
        await run
    except _Captured as captured:
        call = captured.call
    else:
        raise AgentError("A capability ended the run before its first request.")
    parts, parameters = call.messages[0].parts, call.parameters
    tools = [tool for tool in parameters.tools if tool.visibility != "withheld"]
    functions = [tool for tool in tools if tool.name not in config.output.tools]
    return FirstRequest(
        model=call.model.id,
        settings=parameters.settings,
        output_mode=config.output.mode_for(call.model, has_tools=bool(config.tools or functions)) or "text",
        instructions=parameters.instructions,
        system_prompt=next((part.content for part in parts if isinstance(part, SystemPromptPart)), None),
        user_message="\n\n".join(part.content for part in parts if isinstance(part, UserPromptPart)),
        tools=functions,
        output_tools=[tool for tool in tools if tool.name in config.output.tools],
        output_schema=parameters.output_schema,
    )


def without_live_deps(agent: Agent[Any, Any], names: Sequence[str]) -> Agent[Any, Any]:
    """A copy whose deps may lack these attributes. They hold Python objects, which only tools and checks can use."""
    if team := agent._config.handoffs:
        agent = copy(agent)
        agents = {name: partial(_target_without_live_deps, load) for name, load in team.agents.items()}
        agent._config = replace(agent._config, handoffs=replace(team, agents=agents))
    return _without(agent, names)


def _target_without_live_deps(load: Callable[[], HandoffTarget]) -> HandoffTarget:
    agent = cast("Agent[Any, Any]", load())
    return _without(agent, _live_deps(agent))


def as_tested_step(agent: Agent[Any, Any], effects: Effects) -> Agent[Any, Any]:
    """A copy that needs neither its Python deps nor the code of its tools, like the workflow under test itself."""
    return without_live_deps(agent, _live_deps(agent))._with_effects(effects, loads_tools=False)


def _live_deps(agent: Agent[Any, Any]) -> list[str]:
    fields, withheld = cast("type[BaseModel]", agent._deps.type).__pydantic_fields__, agent._interface.withheld
    return [n for n, field in fields.items() if withheld.get(field.serialization_alias or n) == "python"]


def _without(agent: Agent[Any, Any], names: Sequence[str]) -> Agent[Any, Any]:
    deps = agent._deps.type
    if not names or not is_model(deps):
        return agent
    fields: dict[str, Any] = {name: (None, Field(None, exclude=True)) for name in names}
    relaxed = create_model(deps.__name__, __base__=deps, __module__=deps.__module__, **fields)
    stand_in = copy(agent)
    stand_in._deps = Codec(relaxed, extra="forbid")
    return stand_in


class _Captured(BaseException):
    """Not an `Exception`, from which a capability might recover."""

    def __init__(self, call: ModelCall) -> None:
        self.call = call


class _Capture(Capability):
    async def before_model_request(self, ctx: RunContext[object], call: ModelCall) -> ModelCall:
        raise _Captured(call)
