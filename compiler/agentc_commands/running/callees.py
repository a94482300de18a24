"""The variables that sub-agents need, whose absence would otherwise show only when one is called."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from importlib import import_module

from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.ir.agent import Agent
from agentc_runtime.for_commands import CalleeNeeds


def check_callees(callers: Sequence[LoadedAgent], load: Callable[[Sequence[str]], list[LoadedAgent]]) -> None:
    """Raises `ValueError` for an `env` dep that its caller does not pass and the environment does not supply."""
    sources = [caller.source for caller in callers]
    for needs in callee_needs(sources, lambda modules: (callee.source for callee in load(modules))):
        needs.check(import_module(callers[0].sibling(needs.module)).agent)


def callee_needs(
    callers: Sequence[Agent], load: Callable[[Sequence[str]], Iterable[Agent]], seen: Set[str] = frozenset()
) -> Iterator[CalleeNeeds]:
    """At every depth. `load` gives agents by their modules' names."""
    sources = [source for caller in callers for source in (caller, *caller.local_agents)]
    if not (calls := [call for source in sources for call, _ in source.callees]):
        return
    callees = {local.module: local for caller in callers for local in caller.local_agents}
    if others := [call.module for call in calls if call.module not in callees]:
        callees |= {callee.module: callee for callee in load(others)}
    for call in calls:
        fields, passed = callees[call.module].deps_definition.fields, dict(call.deps)
        if needed := [field.name for field in fields if field.env and field.name not in passed]:
            yield CalleeNeeds(name=call.name, module=call.module, deps=needed)
    seen = {*seen, *(source.module for source in sources)}  # Handoffs may form circles.
    yield from callee_needs([callee for module, callee in callees.items() if module not in seen], load, seen)
