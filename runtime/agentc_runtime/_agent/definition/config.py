"""The fixed part of an agent, which all its runs share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any, Generic, Literal, Protocol, TypeAlias

from pydantic import JsonValue

from agentc_runtime._agent.definition.checks import Check
from agentc_runtime._agent.definition.context import DepsT, RunContext, Template
from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._agent.definition.guards import Guard, guards_of
from agentc_runtime._agent.definition.handoffs import OutputForm
from agentc_runtime._agent.definition.hooks import Mount
from agentc_runtime._agent.definition.output import OutputSpec, OutputT
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.model import Model, ModelChoice, ModelSettings, ToolDefinition
from agentc_runtime._messages.usage import Limits, Retries
from agentc_runtime._values.codec import Codec

EndStrategy: TypeAlias = Literal["early", "graceful", "exhaustive"]


@dataclass(kw_only=True)
class AgentConfig(Generic[DepsT, OutputT]):
    name: str
    input: Codec[Any] | None
    input_checks: Sequence[Check[DepsT, Any]]
    keeps_input: bool
    """Whether a text follow-up needs the input, which the history then holds."""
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
    handoffs: "Handoffs | None" = None
    union_output: OutputSpec[Any, Any] | None = None
    effects: Effects | None = None
    models: Callable[[], Iterable[Model]] = tuple
    """All the spec's models, whether or not they apply."""
    _loaded: bool = False

    def load(self) -> None:
        """Imports the user's functions, so that a missing one is found before a request is paid for."""
        if not self._loaded:
            for config in [self, *(self.handoffs.configs if self.handoffs else ())]:
                config._load_own()
            self._loaded = True

    def _load_own(self) -> None:
        for tool in self.tools.values():
            tool.load()
        try:
            for check in self.input_checks:
                check.load()
        except Exception as error:
            raise tool_error("An input check could not be loaded", error) from error
        self.output.load()

    @property
    def run_output(self) -> OutputSpec[Any, Any]:
        """What a run can end with, whichever agent holds the conversation by then."""
        return self.union_output or self.output

    def reached(self, name: str) -> "AgentConfig[Any, Any] | None":
        """This agent, or one that handoffs lead to."""
        load = self.handoffs.agents.get(name) if self.handoffs else None
        return load()._config if load else self if name == self.name else None

    @cached_property
    def tools(self) -> Mapping[str, Tool[DepsT]]:
        """All that the spec declares, in bundles too."""
        return {tool.name: tool for tool in [*self.own_tools, *(t for each in self.capabilities for t in each.tools)]}

    @cached_property
    def guards(self) -> Mapping[str, Guard]:
        return guards_of(self.tools.values(), self.capabilities)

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


class HandoffTarget(Protocol):
    """An agent, as far as a handoff needs it."""

    @property
    def _config(self) -> AgentConfig[Any, Any]: ...

    @property
    def _deps(self) -> Codec[Any]: ...


@dataclass(frozen=True, kw_only=True)
class Handoffs:
    """The agents that a run can reach, by name. Each is imported when it is needed, since it may lead back here."""

    agents: Mapping[str, Callable[[], HandoffTarget]]
    own_output: OutputSpec[Any, Any] | None = None
    """What the first agent gives itself, where its `output` is the union of all their outputs."""
    outputs: Mapping[str, Mapping[str | None, OutputForm]] = field(default_factory=dict)

    @cached_property
    def configs(self) -> list[AgentConfig[Any, Any]]:
        return [load()._config for load in self.agents.values()]

    def exchange(self, records: dict[str, Any], giver: AgentConfig[Any, Any], taker: AgentConfig[Any, Any]) -> None:
        """Sets aside what is known of one agent's tools, by their names, and brings back the other's.

        Two tools of one name have nothing in common, unless both agents import the same one.
        """
        self.set_aside(records, giver)
        for key in list(records):
            if key == self.record_key(taker, name := key.rpartition(":")[2]):
                records[name] = records.pop(key)

    def set_aside(self, records: dict[str, Any], user: AgentConfig[Any, Any]) -> None:
        for name in [name for name in records if ":" not in name]:
            records[self.record_key(user, name)] = records.pop(name)

    def record_key(self, user: AgentConfig[Any, Any], name: str) -> str:
        tool = user.tools.get(name)
        owners = (config.name for config in self.configs if tool and config.tools.get(name) is tool)
        return f"{min(owners, default=user.name)}:{name}"
