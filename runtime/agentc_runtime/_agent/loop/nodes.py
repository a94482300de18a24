"""The graph that every agent runs on. Each node does one step and returns the next.

UserPromptNode → ModelRequestNode → CallToolsNode → (ModelRequestNode | End | Paused)
"""

from collections.abc import Sequence
from typing import TypeAlias

from agentc_runtime._agent.definition.context import DepsT, RunContext, render
from agentc_runtime._agent.definition.feedback import retry_for
from agentc_runtime._agent.definition.output import OutputT
from agentc_runtime._agent.loop.input_output import check_input, validated_output
from agentc_runtime._agent.loop.model_request import RequestStep
from agentc_runtime._agent.loop.offered_tools import restore_offer
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.loop.tool_calls import ToolStep
from agentc_runtime._agent.pause import Paused
from agentc_runtime._agent.state import StepProgress
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._graph.nodes import End
from agentc_runtime._messages.errors import AgentError, ModelRetry, UnexpectedModelBehavior
from agentc_runtime._messages.history import has_system_prompt, repair_history
from agentc_runtime._messages.model import OutputMode
from agentc_runtime._messages.parts import (
    ModelRequest,
    ModelResponse,
    RequestPart,
    RetryPromptPart,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import InvalidValue

_CUT_OFF = "The model's reply was cut off by the token limit before it held anything usable. Raise max_tokens."
_CONTEXT_FULL = (
    "The model's reply was cut off because its context window is full. "
    "Send it less, add the 'compaction' capability, or use a model that reads more."
)
_REFUSED = "This call was skipped, because the reply was refused."


@dataclass(frozen=True, slots=True)
class UserPromptNode:
    """Turns the prompt, which is text or the agent's `Input`, into the first request."""

    prompt: object

    async def run(self, run: Run[DepsT, OutputT]) -> "ModelRequestNode":
        config, state, ctx = run.config, run.state, RunContext(run)
        config.load()
        template = config.prompt if run.follow_up is None else None
        text = str(self.prompt) if template is None else render([template], ctx, "prompt")
        text = run.secrets.hidden(_unicode(text, "prompt"))
        if config.input_checks:
            await check_input(ctx, text)
        kept = _unicode(json_text.write(run.stored_input()), "input") if template and config.keeps_input else None
        parts: list[RequestPart] = [UserPromptPart(text, input_json=kept), *run.files] if run.has_prompt else []
        if config.system_prompt and not has_system_prompt(state.messages):
            system_prompt = _unicode(render(config.system_prompt, ctx, "system_prompt"), "system prompt")
            if system_prompt and state.messages:
                # Many models take a system prompt only at the very start.
                state.messages = repair_history([ModelRequest([SystemPromptPart(system_prompt)]), *state.messages])
                state.first_new_message = len(state.messages)
            elif system_prompt:
                parts.insert(0, SystemPromptPart(system_prompt))
        return _ask(run, ModelRequest(parts)) if parts else ModelRequestNode(ModelRequest(parts))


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
            raise _cut_off(self.response)
        run.config.load()
        state.progress = progress  # If the step fails, the history is completed from it.
        winner = await step.run()
        if progress.waiting:
            return Paused(run.snapshot())
        state.progress, run.verdicts, run.edited_args = None, {}, {}
        following = _ask(run, progress.request(calls))
        return _announce_retry(run, following) if winner is None or state.queued else End(winner.output)

    def _read_text(self, run: Run[DepsT, OutputT], text: str) -> OutputT:
        output = run.config.output
        if self.output_mode == "tool" and not output.or_text:
            retry = ModelRetry(f"The final result has to be given by calling {' or '.join(output.tools)}.")
        elif not text.strip():
            retry = ModelRetry("The reply was empty.")
        else:
            try:
                return output.read_text(text)
            except InvalidValue as error:
                retry = retry_for(error, "The output is not valid")
        raise _cut_off(self.response) if self.response.finish_reason == "length" else retry


def _cut_off(response: ModelResponse) -> UnexpectedModelBehavior:
    is_full = response._receipt and response._receipt.context_is_full
    return UnexpectedModelBehavior(_CONTEXT_FULL if is_full else _CUT_OFF)


Node: TypeAlias = UserPromptNode | ModelRequestNode | CallToolsNode
NextNode: TypeAlias = Node | End[object] | Paused


def first_node(run: Run[DepsT, OutputT]) -> Node:
    """A resumed run carries on with the calls that it paused for."""
    if run.state.progress and isinstance(response := run.state.messages[-1], ModelResponse):
        return CallToolsNode(response, run.state.progress.output_mode)
    return UserPromptNode(run.prompt if run.follow_up is None else run.follow_up)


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
