"""The fixed part of an agent, which all its runs share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeAlias

from pydantic import JsonValue

from agentc_runtime._core.codec import Codec
from agentc_runtime._core.context import DepsT, RunContext, Template
from agentc_runtime._core.effects import Effects
from agentc_runtime._core.hooks import Mount
from agentc_runtime._core.model import Model, ModelChoice, ModelSettings, ToolDefinition
from agentc_runtime._core.output import OutputSpec, OutputT
from agentc_runtime._core.tools import Tool
from agentc_runtime._core.usage import Limits, Retries

EndStrategy: TypeAlias = Literal["early", "graceful", "exhaustive"]


@dataclass(kw_only=True)
class AgentConfig(Generic[DepsT, OutputT]):
    name: str
    input: Codec[Any] | None
    description: Template[DepsT] | None
    metadata: Mapping[str, JsonValue]
    choices: Callable[[RunContext[DepsT]], Sequence[ModelChoice]]
    """The spec's models that apply now."""
    choice_of: Callable[[Model | str], ModelChoice]
    model_settings: ModelSettings
    prompt: Template[DepsT] | None
    instructions: Sequence[Template[DepsT]]
    system_prompt: Sequence[Template[DepsT]]
    output: OutputSpec[DepsT, OutputT]
    own_tools: Sequence[Tool[DepsT]]
    capabilities: Sequence[Mount[DepsT]]
    end_strategy: EndStrategy
    retries: Retries
    limits: Limits
    tool_timeout: float | None
    has_secrets: bool
    effects: Effects | None = None
    _loaded: bool = False

    def load(self) -> None:
        """Imports the user's functions, so that a missing one is found before a request is paid for."""
        if not self._loaded:
            for tool in self.tools.values():
                tool.load()
            self.output.load()
            self._loaded = True

    @cached_property
    def tools(self) -> Mapping[str, Tool[DepsT]]:
        """All that the spec declares, in bundles too."""
        return {tool.name: tool for tool in [*self.own_tools, *(t for each in self.capabilities for t in each.tools)]}

    @cached_property
    def has_fixed_tools(self) -> bool:
        """Whether every step offers the same tools."""
        return not self.capabilities and not any(t.when or t.prepare or t.defer_loading for t in self.own_tools)

    @cached_property
    def fixed_instructions(self) -> str | None:
        """If there is nothing in them to fill in."""
        texts = [each.strip() for each in self.instructions if isinstance(each, str)]
        return "\n\n".join(filter(None, texts)) if len(texts) == len(self.instructions) else None

    @cached_property
    def function_definitions(self) -> tuple[ToolDefinition, ...]:
        return tuple(tool.definition for tool in self.own_tools)

    @cached_property
    def output_definitions(self) -> tuple[ToolDefinition, ...]:
        return tuple(option.definition() for option in self.output.tools.values())
