"""Which models, settings and built-ins meet: those of the agent alone, with each bundle, and with each two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from agentc_compiler.check.capabilities.flatten import Flattened, flatten
from agentc_compiler.check.checked import CheckedAgent, CheckedBundle
from agentc_compiler.check.fit.entry import Entry, entries
from agentc_compiler.ir.capabilities import BuiltIn

_MOST_PAIRS = 500


@dataclass(frozen=True)
class Combination:
    models: list[Entry]
    built_ins: list[tuple[BuiltIn, bool]]
    """Each with whether it applies only at times."""
    tools: frozenset[str]
    may_never_arise: bool
    """It takes the `when` of two bundles to hold at once."""


def combinations(agent: CheckedAgent) -> Iterator[Combination]:
    found = list(flatten(agent.capabilities))
    options = list(dict.fromkeys(each.needs for each in found if each.needs))
    for needs in [frozenset[int](), *options]:
        yield _combination(agent, found, needs, may_never_arise=False)
    bundles = [(each.needs, each.capability) for each in found if isinstance(each.capability, CheckedBundle)]
    choosing = {needs for needs, bundle in bundles if bundle.models}
    setting = choosing | {needs for needs, bundle in bundles if bundle.spec.model_settings}
    judged = {id(bundle) for _, bundle in bundles if bundle.when}
    pairs = ((a, b) for a in options if a in setting for b in options if not (a <= b or b <= a))
    for a, b in islice(pairs, _MOST_PAIRS):
        both_judged = bool((a - b) & judged and (b - a) & judged)
        if not (both_judged and a in choosing and b in choosing):  # Such two are most likely meant as alternatives.
            yield _combination(agent, found, a | b, may_never_arise=both_judged)


def _combination(
    agent: CheckedAgent, found: Sequence[Flattened], applying: frozenset[int], *, may_never_arise: bool
) -> Combination:
    models, settings, built_ins = list(agent.models), [agent.spec.model_settings], []
    tools = {tool.signature.name for tool in agent.all_tools if tool.signature.bundle is None}
    for each in found:
        match each.capability if each.needs <= applying else None:
            case BuiltIn() as built_in:
                built_ins.append((built_in, bool(each.needs)))
            case CheckedBundle() as bundle:
                always_replaces = any(model.when is None for model in bundle.models)
                models = bundle.models if always_replaces else [*bundle.models, *models]
                settings.append(bundle.spec.model_settings)
                tools.update(bundle.tools)
    return Combination(entries(models, settings), built_ins, frozenset(tools), may_never_arise)
