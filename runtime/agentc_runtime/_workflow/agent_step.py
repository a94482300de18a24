"""A run of an agent, or of another workflow, as a step."""

from collections.abc import Awaitable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from pydantic import JsonValue

from agentc_runtime._agent.definition.config import AgentConfig
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.loop.agent_run import AgentRun, Result
from agentc_runtime._agent.pause import Paused
from agentc_runtime._agent.state import Waiting, WaitingCall
from agentc_runtime._graph.cancel import within
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._messages.errors import StepFailed, ToolError
from agentc_runtime._messages.history import without_system_prompts
from agentc_runtime._messages.parts import DO_NOT_REPEAT, ModelMessage
from agentc_runtime._workflow.config import agent_key
from agentc_runtime._workflow.progress import Mismatch, Progress

OutputT_co = TypeVar("OutputT_co", covariant=True)

MAIN_THREAD = "main"


class Subgraph(Protocol[OutputT_co]):
    """An `Agent`, as far as a step needs it."""

    name: str

    @property
    def _config(self) -> AgentConfig[Any, Any]: ...

    def parse_output(self, json_text: str) -> OutputT_co: ...

    def _inside(
        self, caller: RunContext[Any], prompt: Any, deps: Mapping[str, object], history: Sequence[ModelMessage] = ()
    ) -> AgentRun[Any, Any]: ...

    def _finish_inside(self, caller: RunContext[Any], inner: AgentRun[Any, Any]) -> Awaitable[Result[Any] | Any]: ...


async def run_agent(
    progress: Progress,
    path: str,
    agent: Subgraph[Any],
    prompt: object,
    deps: Mapping[str, object],
    thread: str | None,
    seconds: float | None,
) -> JsonValue:
    run = progress.run
    messages = run.state.messages if thread == MAIN_THREAD else progress.state.threads.get(thread or "", [])
    if prompt is None and thread == MAIN_THREAD and len(messages) == run.state.first_new_message:
        prompt = run.prompt if run.config.input is None else None  # What the caller said opens the run's own thread.
    ctx = RunContext(run, tool_call_id=path)
    agent = _to_run(progress, agent)
    # Each agent of a thread works under its own system prompt.
    inner = agent._inside(ctx, prompt, deps, without_system_prompts(messages))
    finish = partial(agent._finish_inside, ctx, inner)
    try:
        if seconds is None or progress.only_replays:
            result = await finish()
        else:
            result = await within(seconds, finish, partial(ToolError, f"It timed out after {seconds:g} seconds."))
    except Exception as error:
        if progress.is_final(error):
            raise
        if inner._run.state.has_unknown_outcome and DO_NOT_REPEAT not in str(error):
            raise ToolError(f"{error} One of its tool calls was not confirmed. {DO_NOT_REPEAT}") from error
        if isinstance(error, StepFailed):  # A step of another workflow, which is not one of this.
            raise ToolError(str(error)) from error
        raise
    if isinstance(result, Paused):
        waiting = Waiting("agent", "{}", result._snapshot)
        raise Suspended({path: WaitingCall(agent_key(agent.name), agent.name, waiting)})
    if thread:
        messages += without_system_prompts(result.new_messages)
        if thread != MAIN_THREAD:
            progress.state.threads[thread] = messages
    return run.secrets.hidden_in(agent._config.run_output.dump(result.output))


def rehearse_agent(progress: Progress, path: str, agent: Subgraph[Any], deps: Mapping[str, object]) -> None:
    """If the step has paused inside the agent, sees that the agent's run can go on."""
    if (call := progress.state.waiting.get(path)) and call.key == agent_key(agent.name):
        try:
            _to_run(progress, agent)._inside(RunContext(progress.run, tool_call_id=path), None, deps)
        except ValueError as error:
            raise Mismatch(path, str(error)) from None


def _to_run(progress: Progress, agent: Subgraph[Any]) -> Subgraph[Any]:
    return progress.run.effects.step_agent(progress.run, agent) if progress.run.effects else agent
