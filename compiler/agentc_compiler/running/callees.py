"""The variables that sub-agents need, whose absence would otherwise show only when one is called."""

from collections.abc import Callable, Sequence

from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.running.agents import LoadedAgent
from agentc_runtime._as_json import parse_deps
from agentc_runtime._core.codec import InvalidValue


def check_callees(callers: Sequence[LoadedAgent], load: Callable[[Sequence[str]], list[LoadedAgent]]) -> None:
    """Raises `ValueError` for an `env` dep that its caller does not pass and the environment does not supply."""
    tools = (tool for caller in callers for tool in caller.source.all_tools)
    if not (calls := [tool.implementation for tool in tools if isinstance(tool.implementation, SubAgent)]):
        return
    callees = {callee.source.module: callee for callee in load([call.module for call in calls])}
    for call in calls:
        callee, passed = callees[call.module], dict(call.deps)
        needed = {(f.name,) for f in callee.source.deps_definition.fields if f.env and f.name not in passed}
        try:
            parse_deps(callee.agent, "{}")
        except InvalidValue as error:
            if problems := [problem for problem in error.problems if problem.location[:1] in needed]:
                raise ValueError(f"The sub-agent '{call.name}' lacks a dep. {InvalidValue(problems)}") from None
    check_callees([*callees.values()], load)
