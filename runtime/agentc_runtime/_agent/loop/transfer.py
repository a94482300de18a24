"""The tool that hands a conversation to another agent, and the run as that agent has it."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import Tool, ToolRunner
from agentc_runtime._agent.loop.input_output import check_input
from agentc_runtime._agent.loop.run import Run, run_of
from agentc_runtime._messages.errors import AgentError, InputRefused, ToolFailed
from agentc_runtime._messages.parts import UserPromptPart
from agentc_runtime._values.codec import InvalidValue


class Transfer(ToolRunner[DepsT_contra]):
    """`deps` gives the agent's deps by their names in its spec. With `sets_deps`, the author wrote some of them."""

    def __init__(
        self,
        agent: str,
        deps: Callable[[RunContext[DepsT_contra], Any], Mapping[str, object]] | None = None,
        sets_deps: bool = False,
    ) -> None:
        self.agent = agent
        self._deps = deps
        self._sets_deps = sets_deps

    async def call(self, ctx: RunContext[DepsT_contra], args: BaseModel) -> object:
        try:
            await check_prompt(self.follow(run_of(ctx)))
        except InputRefused as refusal:
            raise ToolFailed(f"The agent refused this request. {refusal}") from None
        return f"Transferred. You are now the agent '{self.agent}'. Carry on with the conversation."

    def follow(self, run: Run[Any, Any]) -> Run[Any, Any]:
        """The run as the other agent has it. One that held it before gets it back with the deps that it had."""
        same = [each for each in run.earlier_holders if each.config.name == self.agent]
        earlier: Run[Any, Any] | None = same[-1] if same else None
        if earlier and not self._sets_deps:
            return earlier
        teams = (each.config.handoffs for each in (*run.earlier_holders, run))  # A host may have adapted the first's.
        agent = next(team.agents[self.agent] for team in teams if team and self.agent in team.agents)()
        given = self._deps(RunContext(run), None) if self._deps else {}
        values = {name: value for name, value in given.items() if value is not None}
        try:
            deps = agent._deps.validate({**_by_name(earlier.deps), **values} if earlier else values)
        except InvalidValue as error:
            raise AgentError(f"Agent '{self.agent}' cannot take over, because of its deps: {error}") from None
        other: Run[Any, Any] = copy(run)
        # The first agent has loaded all that it can reach, or has been told not to.
        other.start_as(replace(agent._config, limits=run.config.limits, _loaded=True), deps)
        other.earlier_holders = (*run.earlier_holders, run)
        return other


def route_of(run: Run[Any, Any]) -> tuple[str, ...]:
    return tuple(each.config.name for each in (*run.earlier_holders, run))


def transfers_of(run: Run[Any, Any]) -> dict[str, str]:
    """The names of its tools that hand off, by their agents."""
    return {tool.run.agent: tool.name for tool in run.config.own_tools if isinstance(tool.run, Transfer)}


def all_tools_of(run: Run[Any, Any]) -> dict[str, Tool[Any]]:
    """Of all agents that a finished run could reach. Their calls then stand under their names, for a test to read.

    Of several tools with one name, the first counts, with the calls of those that take the same arguments.
    """
    team = run.config.handoffs
    assert team
    configs, state = [run.config, *team.configs], run.state
    tools = {name: tool for config in reversed(configs) for name, tool in config.tools.items()}
    holder = run.config.reached(state.route[-1]) if state.route else run.config
    finished_and_denied: list[dict[str, Any]] = [state.finished_calls, state.denied_calls]
    for records in finished_and_denied:
        team.set_aside(records, holder or run.config)
        for config in configs:
            for name, tool in config.tools.items():
                if tool.args.schema == tools[name].args.schema:
                    records.setdefault(name, []).extend(records.pop(team.record_key(config, name), ()))
    run.parsed_calls.clear()
    return tools


async def check_prompt(run: Run[Any, Any]) -> None:
    """An agent's input checks see what the user said last, however the conversation came to it."""
    if run.config.input_checks:
        parts = (part for message in reversed(run.state.messages) for part in message.parts)
        await check_input(RunContext(run), next((p.content for p in parts if isinstance(p, UserPromptPart)), ""))


def _by_name(deps: BaseModel) -> dict[str, object]:
    fields = type(deps).__pydantic_fields__
    names = [name for name in fields if name in deps.model_fields_set]
    return {fields[name].serialization_alias or name: getattr(deps, name) for name in names}
