"""The graph of an agent that has handoffs: the same nodes, each run by the agent that holds the conversation."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from agentc_runtime._agent.definition.context import RunContext, render
from agentc_runtime._agent.definition.drift import is_met
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._agent.definition.handoffs import OutputReader, route_in
from agentc_runtime._agent.definition.hooks import HookChain
from agentc_runtime._agent.definition.observer import UNOBSERVED, Observer
from agentc_runtime._agent.loop.graph import AgentGraph
from agentc_runtime._agent.loop.input_output import validate_hook_output
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.loop.transfer import Transfer, check_prompt, route_of, transfers_of
from agentc_runtime._agent.pause import Paused
from agentc_runtime._graph import nodes as engine
from agentc_runtime._graph.nodes import End, Next, Stop
from agentc_runtime._messages.errors import AgentError, ToolError
from agentc_runtime._messages.events import HandoffEvent


class HandoffGraph(AgentGraph):
    def __init__(self, run: Run[Any, Any], observe: Callable[[str, Run[Any, Any]], Observer | None]) -> None:
        super().__init__(run)
        assert run.config.handoffs
        self._first = run
        self._handoffs = run.config.handoffs
        self._observe = observe
        self._route: tuple[str, ...] = (run.config.name,)
        self._has_read_history = run.state.progress is not None
        self._run_hooks: HookChain | None = None
        """Those of an agent that has just taken over. They enclose the rest of the run."""
        self._author = run
        """Whose type the output is of."""

    async def start(self) -> Next:
        if route := self.run.state.route:
            self._hand_to(self._along(route, is_trusted=True))
        return await super().start()

    async def visit(self, node: engine.Node) -> Next:
        following = await self._step(node)
        reader = self._reader(self._author)
        return End(reader.whole(following.output)) if reader and isinstance(following, End) else following

    def close(self, ending: Stop | BaseException | None) -> None:
        super().close(ending)
        if self._first.observer:
            self._first.observer.end(ending if isinstance(ending, BaseException) else None)

    def _paused_run(self) -> Run[Any, Any]:
        run = self._along(self.run.state.route, is_trusted=True)
        run.verdicts = self.run.verdicts
        return run

    def _hook_output(self, result: object) -> object:
        return validate_hook_output(self._first.config.run_output, result)

    async def _step(self, node: engine.Node) -> Next:
        if stage := self._run_hooks:
            self._run_hooks = None
            return await self._rest_through(stage, node)
        with self._first.observer.node() if self._first.observer else UNOBSERVED:
            following = await super().visit(node)
        if isinstance(following, Stop):
            return following
        if not self._has_read_history:  # The first agent has checked the prompt, and put it into words.
            self._has_read_history = True
            holder = self._along(route_in(self.run.state.messages, self._route[0]), is_trusted=False)
            if holder is not self.run:
                await check_prompt(holder)
                self._take_over(holder)
        elif (route := self.run.state.route) and route != self._route:
            self._take_over(self._transfer(self.run, route[-1]).follow(self.run))
        return following

    async def _rest_through(self, stage: HookChain, node: engine.Node) -> Stop:
        owner = self.run

        async def work() -> object:
            following: Next = node
            while not isinstance(following, Stop):
                following = await self._step(following)
            return following.output if isinstance(following, End) else following

        if isinstance(result := await stage(RunContext(owner), work), Paused):
            return result
        try:
            return End(validate_hook_output(self._author.config.output, result))
        except ToolError:  # The hook has given an output of its own agent.
            self._author = owner
            return End(validate_hook_output(owner.config.output, result))

    def _along(self, route: Sequence[str], *, is_trusted: bool) -> Run[Any, Any]:
        """A route from a history is followed only as far as the spec allows now."""
        run = self._first
        for name in route[1:]:
            if not is_trusted and not _is_open(run, name):
                break
            run = self._transfer(run, name).follow(run)
        return run

    def _transfer(self, run: Run[Any, Any], agent: str) -> Transfer[Any]:
        if (tool := transfers_of(run).get(agent)) is None:
            raise AgentError(f"'{run.config.name}' no longer hands off to '{agent}'. Resume with the earlier spec.")
        return cast("Transfer[Any]", run.config.tools[tool].run)

    def _take_over(self, holder: Run[Any, Any]) -> None:
        previous, state = self.run, self.run.state
        for records in (state.finished_calls, state.denied_calls, state.uncertain_calls, state.tool_retries):
            self._handoffs.exchange(records, previous.config, holder.config)
        state.output_retries = state.unknown_tool_retries = 0
        self._hand_to(holder)
        if events := holder.events:
            events.put(HandoffEvent(step=state.step, agent=holder.config.name, previous=previous.config.name))

    def _hand_to(self, holder: Run[Any, Any]) -> None:
        previous, config = self.run, holder.config
        if holder is not previous:
            holder.carry_on_from(previous)
            previous.verdicts = {}
        if previous.observer and previous is not self._first:
            previous.observer.end(None)
        self.run = self._author = holder
        self._route = holder.state.route = route_of(holder)
        if holder is not self._first:
            holder.system_prompt = render(config.system_prompt, RunContext(holder), "system_prompt")
            holder.observer = self._observe(config.name, holder)
        holder.choose_hooks()
        self._run_hooks = None if holder is self._first else holder.hooks.run
        if events := holder.events:
            reader = self._reader(holder)
            events.output, events.convert_partial = config.output, reader.partial if reader else None

    def _reader(self, holder: Run[Any, Any]) -> OutputReader | None:
        forms = self._handoffs.outputs.get(holder.config.name)
        return OutputReader(holder.config.output, forms) if forms else None


def _is_open(run: Run[Any, Any], agent: str) -> bool:
    if (name := transfers_of(run).get(agent)) is None:
        return False
    try:
        return (when := run.config.tools[name].when) is None or is_met(when, RunContext(run))
    except Exception as error:
        raise tool_error(f"The 'when' of the handoff to '{agent}' failed", error) from error
