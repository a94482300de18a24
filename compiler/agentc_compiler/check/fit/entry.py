"""One model of a spec, with the settings that apply to it and where they were written."""

from dataclasses import dataclass

from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.model_spec import ModelSpec, SettingsSpec
from agentc_compiler.source import Span
from agentc_runtime._catalog import ModelFacts, facts_for


@dataclass(frozen=True)
class Entry:
    id: str
    facts: ModelFacts
    settings: JsonObject
    """Its own over the shared ones."""
    written: ModelSpec
    shared: SettingsSpec | None

    def inherits(self, setting: str) -> bool:
        return not (self.written.settings and self.written.settings.has(setting))

    def span(self, setting: str) -> Span:
        section = self.shared if self.inherits(setting) else self.written.settings
        assert section
        return section.key_span(setting)


def entries(agent: Agent, spec: AgentSpec) -> list[Entry]:
    found = []
    for model, written in zip(agent.models, spec.model or (), strict=True):
        provider, _, name = model.id.partition(":")
        settings = agent.model_settings | model.settings
        found.append(Entry(model.id, facts_for(provider, name), settings, written, spec.model_settings))
    return found
