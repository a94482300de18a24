"""One model of a spec, with the settings that apply to it and where they were written."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedModel
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.spec.model import ModelSpec, SettingsSpec
from agentc_runtime.for_compiler import ModelFacts, corrected, facts_for


@dataclass(frozen=True)
class Entry:
    id: str
    facts: ModelFacts
    settings: JsonObject
    written: ModelSpec
    layers: Sequence[SettingsSpec]
    """The agent's settings, then those of bundles, then its own."""

    def inherits(self, setting: str) -> bool:
        return not (self.written.settings and self.written.settings.has(setting))

    def span(self, setting: str) -> Span:
        return next(layer for layer in reversed(self.layers) if layer.has(setting)).key_span(setting)


def entries(models: Sequence[CheckedModel], shared: Sequence[SettingsSpec | None]) -> list[Entry]:
    found = []
    for model in models:
        assert model.spec.name
        provider, _, name = model.spec.name.text.partition(":")
        layers = [layer for layer in [*shared, model.spec.settings] if layer]
        settings = {key: value for layer in layers for key, value in layer.plain().items()}
        found.append(
            Entry(model.spec.name.text, corrected(facts_for(provider, name), model.facts), settings, model.spec, layers)
        )
    return found
