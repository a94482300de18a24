"""Capabilities and models, with their defaults."""

from collections.abc import Iterable

from agentc_compiler.check.checked import CheckedBundle, CheckedCapability, CheckedModel, CheckedShared
from agentc_compiler.ir.capabilities import Bundle, Capability, ImportedBundle, ModelEntry
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.spec.model import SettingsSpec


def lower_capabilities(capabilities: Iterable[CheckedCapability]) -> tuple[Capability, ...]:
    return tuple(map(_capability, capabilities))


def _capability(checked: CheckedCapability) -> Capability:
    if isinstance(checked, CheckedShared):
        return ImportedBundle(checked.module, lower_capabilities(checked.capabilities))
    if not isinstance(checked, CheckedBundle):
        return checked
    return Bundle(
        id=checked.spec.id.text if checked.spec.id else None,
        description=checked.description,
        instructions=tuple(checked.instructions),
        tools=tuple(checked.tools),
        models=tuple(map(lower_model, checked.models)),
        model_settings=lower_settings(checked.spec.model_settings),
        capabilities=lower_capabilities(checked.capabilities),
        when=checked.when,
        defer_loading=bool(checked.spec.defer_loading),
    )


def lower_model(model: CheckedModel) -> ModelEntry:
    spec = model.spec
    assert spec.name
    return ModelEntry(
        id=spec.name.text,
        settings=lower_settings(spec.settings),
        base_url=spec.base_url.text if spec.base_url else None,
        api_key_env=spec.api_key_env.text if spec.api_key_env else None,
        when=model.when,
        price=spec.price.given() if spec.price else None,
        facts=model.facts,
    )


def lower_settings(spec: SettingsSpec | None) -> JsonObject:
    return spec.plain() if spec else {}
