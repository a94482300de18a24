"""Runs an agent up to its first request, and keeps the request instead of sending it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from agentc_runtime._agent import Agent
from agentc_runtime._core.codec import Codec
from agentc_runtime._core.messages import ModelMessage, ModelResponse, SystemPromptPart, UserPromptPart
from agentc_runtime._core.model import Model, ModelSettings, OutputMode, RequestParameters, ToolDefinition

__all__ = ["FirstRequest", "first_request", "without_live_deps"]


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
    """Needs no key, no network and none of the user's functions."""
    choice = agent._choose_models(model)[0]
    stand_in = copy(agent)
    stand_in._models = [replace(choice, model=_Capturing(choice.model))]
    stand_in._config = config = replace(agent._config, _loaded=True)
    try:
        await stand_in.run(prompt, deps=deps)
    except _Captured as captured:
        parts, parameters = captured.messages[0].parts, captured.parameters
    return FirstRequest(
        model=choice.model.id,
        settings=parameters.settings,
        output_mode=config.output.mode_for(choice.model, has_tools=bool(config.tools)) or "text",
        instructions=parameters.instructions,
        system_prompt=next((part.content for part in parts if isinstance(part, SystemPromptPart)), None),
        user_message=next(part.content for part in parts if isinstance(part, UserPromptPart)),
        tools=[tool for tool in parameters.tools if tool.name in config.tools],
        output_tools=[tool for tool in parameters.tools if tool.name not in config.tools],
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


@dataclass
class _Captured(Exception):
    messages: Sequence[ModelMessage]
    parameters: RequestParameters


class _Capturing(Model):
    def __init__(self, real: Model) -> None:
        self.provider, self.name, self.context_window = real.provider, real.name, real.context_window
        self._real = real

    def default_output_mode(self, *, has_tools: bool) -> OutputMode:
        return self._real.default_output_mode(has_tools=has_tools)

    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        raise _Captured(list(messages), parameters)
