"""The graph that every agent runs on. Each node does one step and returns the next.

UserPromptNode → ModelRequestNode → CallToolsNode → (ModelRequestNode | End | Paused)
"""

from dataclasses import dataclass
from typing import Generic, TypeAlias

from agentc_runtime._core.calls import ToolStep
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.config import ModelChoice
from agentc_runtime._core.context import DepsT, RunContext, render
from agentc_runtime._core.errors import AgentError, ModelError, ModelRetry, UnexpectedModelBehavior
from agentc_runtime._core.feedback import retry_for
from agentc_runtime._core.history import has_system_prompt, repair_history
from agentc_runtime._core.messages import (
    ModelRequest,
    ModelResponse,
    RequestPart,
    RetryPromptPart,
    SystemPromptPart,
    ToolCallPart,
    UserPromptPart,
)
from agentc_runtime._core.model import OutputMode, RequestParameters
from agentc_runtime._core.observer import UNOBSERVED
from agentc_runtime._core.output import OutputT
from agentc_runtime._core.pause import Paused
from agentc_runtime._core.run import OutputT_co, Run
from agentc_runtime._core.state import StepProgress

_CUT_OFF = "The model's reply was cut off by the token limit before it held anything usable. Raise max_tokens."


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

    async def run(self, run: Run[DepsT, OutputT]) -> "CallToolsNode":
        with run.requesting():
            return await self._ask_each(run)

    async def _ask_each(self, run: Run[DepsT, OutputT]) -> "CallToolsNode":
        run.state.step += 1
        instructions = render(run.config.instructions, RunContext(run), "instructions")
        failures: list[str] = []
        for choice in run.models[:-1]:
            try:
                return await self._send(run, choice, instructions)
            except ModelError as error:
                failures.append(_failure(choice, error))
            if run.events:
                run.events.retry("fallback", failures[-1])
                await run.events.flush()
        try:
            return await self._send(run, run.models[-1], instructions)
        except ModelError as error:
            if failures:  # The last error keeps its class and status, and speaks for all.
                failures.append(_failure(run.models[-1], error))
                error.args = ("\n- ".join([f"All {len(failures)} models failed:", *failures]),)
            raise

    async def _send(self, run: Run[DepsT, OutputT], choice: ModelChoice, instructions: str) -> "CallToolsNode":
        config, run.model = run.config, choice.model
        mode = config.output.mode_for(choice.model, has_tools=bool(config.tools))
        if mode == "prompted":
            instructions = f"{instructions}\n\n{config.output.instruction(RunContext(run))}".strip()
        parameters = RequestParameters(
            instructions=instructions or None,
            tools=config.all_definitions if mode == "tool" else config.function_definitions,
            require_tool_call=mode == "tool",
            output_schema=config.output.schema if mode == "native" else None,
            settings=choice.settings,
            http_retries=config.retries.http,
            http_client=run.http_client,
        )
        model, messages, reply = choice.model, run.messages_to_send(), run.events and run.events.reply(mode)
        observed = run.observer and run.observer.request(model, messages, parameters, streamed=bool(reply))
        with observed or UNOBSERVED as record:
            response = await (
                model.stream(messages, parameters, reply) if reply else model.request(messages, parameters)
            )
            record(response)
        response = run.add_response(response)
        if reply:
            reply.finish(response)
        return CallToolsNode(response, mode)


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
            output = self._read_text(run)
            await run.config.output.check(ctx, output)
        except ModelRetry as retry:
            message = run.secrets.hidden(retry.message)
            run.allow_output_retry(message)
            run.state.output_retries += 1
            return _announce_retry(run, _ask(run, ModelRequest([RetryPromptPart(message)])))
        return End(output)

    async def _answer_calls(
        self, run: Run[DepsT, OutputT], calls: list[ToolCallPart]
    ) -> ModelRequestNode | End[OutputT] | Paused:
        state = run.state
        progress = state.progress or StepProgress(output_mode=self.output_mode)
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
        return _announce_retry(run, following) if winner is None else End(winner.output)

    def _read_text(self, run: Run[DepsT, OutputT]) -> OutputT:
        output, text = run.config.output, self.response.text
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


def first_node(run: Run[DepsT, OutputT]) -> Node:
    """A resumed run carries on with the calls that it paused for."""
    if run.state.progress and isinstance(response := run.state.messages[-1], ModelResponse):
        return CallToolsNode(response, run.state.progress.output_mode)
    return UserPromptNode(run.prompt)


def _failure(choice: ModelChoice, error: ModelError) -> str:
    return str(error) if choice.model.id in str(error) else f"{choice.model.id}: {error}"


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
