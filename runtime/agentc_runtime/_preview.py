"""Runs an agent up to its first request, and keeps the request instead of sending it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from agentc_runtime._agent import Agent
from agentc_runtime._core.capability import Capability, ModelCall
from agentc_runtime._core.codec import Codec
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import AgentError
from agentc_runtime._core.hooks import Mount
from agentc_runtime._core.messages import SystemPromptPart, UserPromptPart
from agentc_runtime._core.model import ModelSettings, OutputMode, ToolDefinition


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
    stand_in = copy(agent)
    mounts = [*agent._config.capabilities, Mount(_Capture)]
    stand_in._config = config = replace(agent._config, capabilities=mounts, _loaded=True)
    try:
        await stand_in.run(prompt, deps=deps, model=model)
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
    deps = agent._deps.type
    if not names or not (isinstance(deps, type) and issubclass(deps, BaseModel)):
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
