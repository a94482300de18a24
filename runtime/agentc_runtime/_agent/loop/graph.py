"""A run as the engine walks it: its hooks, its tracer and its time limit, around the nodes."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, cast

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.hooks import HookChain
from agentc_runtime._agent.definition.observer import UNOBSERVED
from agentc_runtime._agent.loop.input_output import validate_hook_output
from agentc_runtime._agent.loop.nodes import CallToolsNode, ModelRequestNode, NextNode, Node, UserPromptNode, first_node
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.pause import Deny, Paused
from agentc_runtime._graph import nodes as engine
from agentc_runtime._graph.cancel import within
from agentc_runtime._graph.nodes import End, Graph, Next, Stop, Wrapper
from agentc_runtime._messages.errors import AgentError, ModelRetry, ToolError, ToolFailed, UsageLimitExceeded
from agentc_runtime._messages.parts import ModelMessage, ModelRequest


class AgentGraph(Graph):
    def __init__(self, run: Run[Any, Any]) -> None:
        self.run = run
        self.is_stepped = False
        """Whether the caller takes the nodes one at a time."""
        self._started = time.monotonic() - run.state.seconds

    @property
    def messages(self) -> list[ModelMessage]:
        allowed = [call_id for call_id, verdict in self.run.verdicts.items() if not isinstance(verdict, Deny)]
        return self.run.state.history(allowed=allowed)

    def rehearse_callees(self) -> None:
        """Raises `ValueError` if the run has paused inside a workflow that cannot go on."""
        for call_id, call in self.run.state.waiting_calls.items():
            if call.waiting.inner and call.waiting.inner.holds_workflow:
                run = self._paused_run()
                run.config.tools[call.key].run.rehearse(RunContext(run, tool_call_id=call_id), call.waiting.args_json)

    def _paused_run(self) -> Run[Any, Any]:
        return self.run

    def wrapper(self) -> Wrapper | None:
        self.run.choose_hooks()
        return partial(self._through_run_hooks, stage) if (stage := self.run.hooks.run) else None

    async def start(self) -> Next:
        with self.run.observer.node() if self.run.observer else UNOBSERVED:
            return first_node(self.run)

    def visit(self, node: engine.Node) -> Awaitable[Next]:
        run = self.run
        if run.observer or run.config.capabilities:
            return self._watched(node)
        return node.run(run) if run.config.limits.duration is None else self._in_time(node)

    def explain(self, error: BaseException) -> BaseException:
        if isinstance(error, ModelRetry | ToolFailed):
            error = ToolError(f"A hook raised {type(error).__name__} where no model can be told: {error.message}")
        if isinstance(error, AgentError):
            error.messages, error.usage = self.messages, self.run.state.usage
        return self.run.secrets.clean(error)

    def close(self, ending: Stop | BaseException | None) -> None:
        run, state = self.run, self.run.state
        if isinstance(ending, Stop):
            state.seconds = time.monotonic() - self._started
        if isinstance(ending, End) and run.config.capabilities:  # A hook may have cut a turn short.
            state.messages[state.first_new_message :] = state.history(since=state.first_new_message)
            state.progress = None
        if run.observer:
            run.observer.end(ending if isinstance(ending, BaseException) else None)

    def _in_time(self, node: engine.Node) -> Awaitable[Next]:
        if (duration := self.run.config.limits.duration) is None:
            return node.run(self.run)
        too_late = partial(UsageLimitExceeded, f"The run took longer than limits.duration, {duration:g} s.")
        return within(self._started + duration - time.monotonic(), partial(node.run, self.run), too_late)

    async def _watched(self, node: engine.Node) -> Next:
        run, stage = self.run, self.run.hooks.node
        try:
            with run.observer.node() if run.observer else UNOBSERVED:
                return await (self._through_node_hooks(stage, cast("Node", node)) if stage else self._in_time(node))
        except AgentError as error:  # Explained before a hook sees it.
            self.explain(error)
            raise

    async def _through_run_hooks(self, stage: HookChain, walk: Callable[[], Awaitable[Stop]]) -> Stop:
        async def work() -> object:
            return stop.output if isinstance(stop := await walk(), End) else stop

        result = await stage(RunContext(self.run), work)
        return result if isinstance(result, Paused) else End(self._hook_output(result))

    def _hook_output(self, result: object) -> object:
        return validate_hook_output(self.run.config.output, result)

    async def _through_node_hooks(self, stage: HookChain, node: Node) -> Next:
        run = self.run
        worked_out: Next | None = None

        async def work(given: Node) -> Next:
            nonlocal worked_out
            if given is not node and type(given) is type(node) and not isinstance(given, UserPromptNode):
                run.state.messages.pop()
            _record(given, run)
            worked_out = await self._in_time(given)
            return worked_out

        following: object = await stage(RunContext(run), work, node)
        if not isinstance(following, Node | End | Paused):
            raise ToolError(f"A hook of node_run has to return the next node, not {type(following).__name__}.")
        if isinstance(following, End) and isinstance(worked_out, End) and run.state.queued:
            following = ModelRequestNode(ModelRequest(run.take_queued()))
        _record(following, run)
        return (
            End(validate_hook_output(run.config.output, following.output)) if isinstance(following, End) else following
        )


def _record(node: NextNode, run: Run[object, object]) -> None:
    """The message of a node that a hook has made joins the history, as that of any other has."""
    if isinstance(node, ModelRequestNode | CallToolsNode):
        state = run.state
        message = node.request if isinstance(node, ModelRequestNode) else node.response
        if not state.messages or not _stands_for(state.messages[-1], message):
            if state.progress and state.open_calls:
                state.messages.append(state.progress.request(state.open_calls))
                state.progress = None
            state.messages.append(message)


def _stands_for(recorded: ModelMessage, message: ModelMessage) -> bool:
    """Queued parts may have joined a request since it was recorded."""
    own = list(map(id, message.parts))
    return recorded is message or (
        bool(own) and list(map(id, recorded.parts[: len(own)])) == own and isinstance(message, ModelRequest)
    )
