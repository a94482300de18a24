"""The graph that every agent runs on. Each node does one step and returns the next.

UserPromptNode → ModelRequestNode → CallToolsNode → (ModelRequestNode | End | Paused)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias

from agentc_runtime._core.calls import ToolStep
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.context import DepsT, RunContext, render
from agentc_runtime._core.errors import AgentError, ModelRetry, UnexpectedModelBehavior
from agentc_runtime._core.feedback import retry_for
from agentc_runtime._core.history import has_system_prompt, repair_history
from agentc_runtime._core.messages import (
    ModelRequest,
    ModelResponse,
    RequestPart,
    RetryPromptPart,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._core.model import OutputMode
from agentc_runtime._core.offer import restore_offer
from agentc_runtime._core.output import OutputT
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.requests import RequestStep
from agentc_runtime._core.run import OutputT_co, Run
from agentc_runtime._core.state import StepProgress
from agentc_runtime._core.validation import validated_output

_CUT_OFF = "The model's reply was cut off by the token limit before it held anything usable. Raise max_tokens."
_REFUSED = "This call was skipped, because the reply was refused."


@dataclass(frozen=True, slots=True)
class End(Generic[OutputT_co]):
    """The run is over."""

    output: OutputT_co


@dataclass(frozen=True, slots=True)
class UserPromptNode:
    """Turns the prompt, which is text or the agent's `Input`, into the first request."""

    prompt: object

    async def run(self, run: Run[DepsT, OutputT]) -> "ModelRequestNode":
        config, state, ctx = run.config, run.state, RunContext(run)
        config.load()
        text = str(self.prompt) if config.prompt is None else render([config.prompt], ctx, "prompt")
        parts: list[RequestPart] = [UserPromptPart(run.secrets.hidden(_unicode(text, "prompt"))), *run.files]
        if config.system_prompt and not has_system_prompt(state.messages):
            system_prompt = _unicode(render(config.system_prompt, ctx, "system_prompt"), "system prompt")
            if system_prompt and state.messages:
                # Many models take a system prompt only at the very start.
                state.messages = repair_history([ModelRequest([SystemPromptPart(system_prompt)]), *state.messages])
                state.first_new_message = len(state.messages)
            elif system_prompt:
                parts.insert(0, SystemPromptPart(system_prompt))
        return _ask(run, ModelRequest(parts))


@dataclass(frozen=True, slots=True)
class ModelRequestNode:
    """Sends the history, which ends with `request`, to each model in turn until one replies."""

    request: ModelRequest

    async def run(self, run: Run[DepsT, OutputT]) -> "CallToolsNode | ModelRequestNode":
        step = RequestStep(run)
        try:
            return CallToolsNode(await step.response(), step.mode)
        except ModelRetry as retry:
            skipped = [
                ToolReturnPart(call.tool_name, _REFUSED, call.tool_call_id, outcome="skipped")
                for call in run.state.open_calls
            ]
            return _retry_output(run, retry, skipped)


@dataclass(frozen=True, slots=True)
class CallToolsNode:
    """Acts on a response: runs its tool calls, and looks for the output. An `output_mode` of None is plain text."""

    response: ModelResponse
    output_mode: OutputMode | None

    async def run(self, run: Run[DepsT, OutputT]) -> ModelRequestNode | End[OutputT] | Paused:
        if self.response.finish_reason == "content_filter":
            raise UnexpectedModelBehavior(f"The reply was blocked by a content filter. {self.response.text}".strip())
        if calls := self.response.tool_calls:
            return await self._answer_calls(run, calls)
        ctx = RunContext(run, retry=run.state.output_retries)
        try:
            output = await validated_output(run, ctx, self.response.text, lambda text: self._read_text(run, text))
        except ModelRetry as retry:
            return _retry_output(run, retry)
        return _ask(run, ModelRequest(run.take_queued())) if run.state.queued else End(output)

    async def _answer_calls(
        self, run: Run[DepsT, OutputT], calls: list[ToolCallPart]
    ) -> ModelRequestNode | End[OutputT] | Paused:
        state = run.state
        progress = state.progress or StepProgress(output_mode=self.output_mode)
        if progress.offered is not None:
            await restore_offer(run, progress.offered)
        elif not run.config.has_fixed_tools:
            progress.offered, progress.applied = list(run.offered), run.applied
        step = ToolStep(run, calls, progress)
        if self.response.finish_reason == "length" and not step.has_valid_call():
            raise UnexpectedModelBehavior(_CUT_OFF)
        run.config.load()
        state.progress = progress  # If the step fails, the history is completed from it.
        winner = await step.run()
        if progress.waiting:
            return Paused(run.snapshot())
        state.progress, run.verdicts = None, {}
        following = _ask(run, progress.request(calls))
        return _announce_retry(run, following) if winner is None or state.queued else End(winner.output)

    def _read_text(self, run: Run[DepsT, OutputT], text: str) -> OutputT:
        output = run.config.output
        if self.output_mode == "tool":
            retry = ModelRetry(f"The final result has to be given by calling {' or '.join(output.tools)}.")
        elif not text.strip():
            retry = ModelRetry("The reply was empty.")
        else:
            try:
                return output.read_text(text)
            except InvalidValue as error:
                retry = retry_for(error, "The output is not valid")
        raise UnexpectedModelBehavior(_CUT_OFF) if self.response.finish_reason == "length" else retry


Node: TypeAlias = UserPromptNode | ModelRequestNode | CallToolsNode
NextNode: TypeAlias = Node | End[object] | Paused


def first_node(run: Run[DepsT, OutputT]) -> Node:
    """A resumed run carries on with the calls that it paused for."""
    if run.state.progress and isinstance(response := run.state.messages[-1], ModelResponse):
        return CallToolsNode(response, run.state.progress.output_mode)
    return UserPromptNode(run.prompt)


def _retry_output(run: Run[DepsT, OutputT], retry: ModelRetry, answers: Sequence[RequestPart] = ()) -> ModelRequestNode:
    message = run.secrets.hidden(retry.message)
    run.allow_output_retry(message)
    run.state.output_retries += 1
    return _announce_retry(run, _ask(run, ModelRequest([*answers, RetryPromptPart(message)])))


def _unicode(text: str, what: str) -> str:
    """Half a surrogate pair would make a history that can be neither sent nor stored."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise AgentError(f"The {what} is not valid text at character {error.start + 1}. Give it as UTF-8.") from None
    return text


def _announce_retry(run: Run[DepsT, OutputT], following: ModelRequestNode) -> ModelRequestNode:
    if run.events and (reasons := [p.content for p in following.request.parts if isinstance(p, RetryPromptPart)]):
        run.events.retry("model", "\n".join(reasons))
    return following


def _ask(run: Run[DepsT, OutputT], request: ModelRequest) -> ModelRequestNode:
    """A request joins the history at once, so that a run which stops between two nodes loses nothing."""
    run.state.messages.append(request)
    return ModelRequestNode(request)
