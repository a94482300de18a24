"""The rules of a tool that read `calls` or `denied`, and so are judged when a call's turn comes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel

from agentc_runtime._agent.definition.checks import Assertion
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.drift import is_met
from agentc_runtime._agent.definition.earlier_calls import PessimisticContext
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._agent.definition.hooks import Mount
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.errors import ToolFailed

FunctionT = TypeVar("FunctionT", bound=Callable[..., object])
Condition = Callable[[RunContext[Any]], bool]


def reads_calls(*tool_names: str) -> Callable[[FunctionT], FunctionT]:
    """Marks a compiled expression with the tools whose calls it reads."""

    def mark(function: FunctionT) -> FunctionT:
        vars(function)["reads_calls"] = tool_names
        return function

    return mark


@dataclass(frozen=True, slots=True)
class Guard:
    """A call whose outcome is unknown is not in `calls`, so the rules have to hold both without it and with it."""

    tool: Tool[Any]
    watched: frozenset[str]
    """The tools whose earlier calls a call of this one waits for."""
    conditions: Sequence[Condition]
    """Its own `when`, and those of the bundles around it."""
    assertions: Sequence[Assertion[Any, Any]]

    def is_offered(self, ctx: RunContext[Any]) -> bool:
        try:
            if not all(is_met(condition, ctx) for condition in self.conditions):
                return False
        except Exception as error:
            raise tool_error(f"Tool '{self.tool.name}' could not be prepared", error) from error
        return all(self._holds_with_uncertain_calls(ctx, holds) for holds in self.conditions)

    def check_with_uncertain_calls(self, ctx: RunContext[Any], args: BaseModel) -> None:
        if not all(self._holds_with_uncertain_calls(ctx, partial(_passes, each, args)) for each in self.assertions):
            raise ToolFailed("This call did not run. An earlier call may have taken effect, and may rule this one out.")

    def needs_approval_with_uncertain_calls(self, ctx: RunContext[Any], args: BaseModel) -> bool:
        return not self._holds_with_uncertain_calls(
            ctx, lambda pessimistic: not self.tool.needs_approval(pessimistic, args)
        )

    def _holds_with_uncertain_calls(self, ctx: RunContext[Any], holds: Condition) -> bool:
        if not (uncertain := self.watched.intersection(ctx._run.state.uncertain_calls)):
            return True
        try:
            return holds(PessimisticContext(ctx._run))
        except Exception:
            # It needs a result that nobody has. That matters to a cap, but a look-up that timed out must not block it.
            return uncertain.isdisjoint(ctx._run.config.guards)


def _passes(assertion: Assertion[Any, Any], args: BaseModel, ctx: RunContext[Any]) -> bool:
    return assertion.failure(ctx, args) is None


def guards_of(tools: Collection[Tool[Any]], mounts: Iterable[Mount[Any]]) -> dict[str, Guard]:
    """By name, for those tools that have such rules."""
    names = [tool.name for tool in tools]
    around = {tool.name: mount.conditions for mount in mounts for tool in mount.tools}
    guards = {}
    for tool in tools:
        conditions = [each for each in (tool.when, *around.get(tool.name, ())) if each and _read_by(each, names)]
        assertions = [each for each in tool.checks if isinstance(each, Assertion) and _read_by(each.failure, names)]
        rules = [*conditions, *(each.failure for each in assertions), tool.approval, tool.run.template]
        if watched := frozenset(name for rule in rules for name in _read_by(rule, names)):
            guards[tool.name] = Guard(tool, watched, conditions, assertions)
    return guards


def _read_by(rule: object, all_names: Sequence[str]) -> Sequence[str]:
    """Code from the first release has no marks. It shows only whether it fetches the calls, so all of them count."""
    marked: Sequence[str] | None = getattr(rule, "reads_calls", None)
    if marked is not None:
        return marked
    code = getattr(rule, "__code__", None)
    return all_names if code and not {"_calls", "finished_calls"}.isdisjoint(code.co_names) else ()
