"""What holds on one way through the steps, and where several ways meet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from agentc_compiler.expressions.facts import Facts
from agentc_compiler.ir.types import NULL, Type
from agentc_compiler.types import kinds


@dataclass(frozen=True)
class Way:
    facts: Facts = field(default_factory=Facts)
    threads: frozenset[str] = frozenset()
    """Those that can have messages."""
    defined: dict[str, Type] = field(default_factory=dict)
    """The variables that got a value since the start of a step, or of a list of steps."""

    def given(self, facts: Facts) -> "Way":
        """At the start of a branch."""
        return Way(self.facts & facts, self.threads)

    def defining(self, variable: str | None, type_: Type | None) -> "Way":
        return replace(self, defined={**self.defined, variable: type_}) if variable and type_ else self


def joined(ways: Sequence[Way | None]) -> tuple[Way | None, list[str]]:
    """None is a way that has ended. Also gives the variables that only some of the ways define."""
    going_on = [way for way in ways if way]
    if len(going_on) < 2:
        return next(iter(going_on), None), []
    found: dict[str, list[Type]] = {}
    for way in going_on:
        for name, type_ in way.defined.items():
            found.setdefault(name, []).append(way.facts.types.get(name, type_))
    optional = [name for name, own in found.items() if len(own) < len(going_on)]
    defined = {name: kinds.either(*own, *[NULL] * (len(own) < len(going_on))) for name, own in found.items()}
    facts = reduce(or_, (way.facts for way in going_on))
    # mypy may keep what one branch proved of a variable that the others do not define.
    kept = {code for way in going_on for code in way.facts.types if code.partition(".")[0] in found}
    facts = replace(facts, mypy_narrowed=facts.mypy_narrowed | kept)
    return Way(facts, frozenset().union(*(way.threads for way in going_on)), defined), optional
