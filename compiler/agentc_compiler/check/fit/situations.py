"""Which models, settings and built-ins meet: those of the agent alone, and those of each bundle that applies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedAgent, CheckedBundle, CheckedCapability, CheckedModel, CheckedShared
from agentc_compiler.check.fit.entry import Entry, entries
from agentc_compiler.ir.capabilities import BuiltIn
from agentc_compiler.load.model_spec import SettingsSpec


@dataclass(frozen=True)
class Situation:
    models: list[Entry]
    built_ins: list[tuple[BuiltIn, bool]]
    """Each with whether it applies only at times."""
    tools: frozenset[str]


@dataclass(frozen=True)
class _Level:
    models: Sequence[CheckedModel]
    settings: Sequence[SettingsSpec | None]
    built_ins: list[tuple[BuiltIn, bool]]
    tools: frozenset[str]


def situations(agent: CheckedAgent) -> Iterator[Situation]:
    tools = frozenset(tool.signature.name for tool in agent.all_tools if tool.signature.bundle is None)
    start = _Level(agent.models, [agent.spec.model_settings], [], tools)
    for level in _levels(start, agent.capabilities, conditional=False):
        yield Situation(entries(level.models, level.settings), level.built_ins, level.tools)


def _levels(level: _Level, capabilities: Sequence[CheckedCapability], *, conditional: bool) -> Iterator[_Level]:
    pending, optional = list(reversed(capabilities)), []
    while pending:
        match capability := pending.pop():
            case BuiltIn():
                level = _Level(level.models, level.settings, [*level.built_ins, (capability, conditional)], level.tools)
            case CheckedBundle() if capability.when or capability.spec.defer_loading:
                optional.append(capability)
            case CheckedBundle() | CheckedShared():
                level = _with(capability, level) if isinstance(capability, CheckedBundle) else level
                pending += reversed(capability.capabilities)
    yield level
    for bundle in optional:
        yield from _levels(_with(bundle, level), bundle.capabilities, conditional=True)


def _with(bundle: CheckedBundle, level: _Level) -> _Level:
    always_replaces = any(model.when is None for model in bundle.models)
    models = bundle.models if always_replaces else [*bundle.models, *level.models]
    return _Level(models, [*level.settings, bundle.spec.model_settings], level.built_ins, level.tools | {*bundle.tools})
