"""The fixed part of an agent, which all its runs share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeAlias

from pydantic import JsonValue

from agentc_runtime._core.codec import Codec
from agentc_runtime._core.context import DepsT, Template
from agentc_runtime._core.model import Model, ModelSettings, ToolDefinition
from agentc_runtime._core.output import OutputSpec, OutputT
from agentc_runtime._core.tools import Tool
from agentc_runtime._core.usage import Limits, Retries

EndStrategy: TypeAlias = Literal["early", "graceful", "exhaustive"]


@dataclass(frozen=True, slots=True)
class ModelChoice:
    """A model that a run may ask, with all the settings that apply to it."""

    model: Model
    settings: ModelSettings


@dataclass(kw_only=True)
class AgentConfig(Generic[DepsT, OutputT]):
    name: str
    input: Codec[Any] | None
    description: Template[DepsT] | None
    metadata: Mapping[str, JsonValue]
    prompt: Template[DepsT] | None
    instructions: Sequence[Template[DepsT]]
    system_prompt: Sequence[Template[DepsT]]
    output: OutputSpec[DepsT, OutputT]
    tools: Mapping[str, Tool[DepsT]]
    end_strategy: EndStrategy
    retries: Retries
    limits: Limits
    tool_timeout: float | None
    has_secrets: bool
    _loaded: bool = False

    def load(self) -> None:
        """Imports the user's functions, so that a missing one is found before a request is paid for."""
        if not self._loaded:
            for tool in self.tools.values():
                tool.load()
            self.output.load()
            self._loaded = True

    @cached_property
    def function_definitions(self) -> tuple[ToolDefinition, ...]:
        return tuple(tool.definition() for tool in self.tools.values())

    @cached_property
    def all_definitions(self) -> tuple[ToolDefinition, ...]:
        """What is offered in tool mode."""
        return (*self.function_definitions, *(option.definition() for option in self.output.tools.values()))
