"""An agent's capabilities as one list, in the order in which a run asks them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedBundle, CheckedCapability, CheckedShared


@dataclass(frozen=True)
class Flattened:
    capability: CheckedCapability
    needs: frozenset[int]
    """The identities of the bundles that apply only at times, and have to for this to apply."""


def flatten(capabilities: Iterable[CheckedCapability], outer: frozenset[int] = frozenset()) -> Iterator[Flattened]:
    for capability in capabilities:
        at_times = isinstance(capability, CheckedBundle) and (capability.when or capability.spec.defer_loading)
        needs = outer | {id(capability)} if at_times else outer
        yield Flattened(capability, needs)
        if isinstance(capability, CheckedBundle | CheckedShared):
            yield from flatten(capability.capabilities, needs)
