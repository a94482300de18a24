"""One step's request: which model is asked, with what, and what becomes of its reply."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from agentc_runtime._agent.definition.context import RunContext, render
from agentc_runtime._agent.definition.hooks import HookChain
from agentc_runtime._agent.loop.offered_tools import callable_tools, gather_tools, with_visibility
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._messages.errors import AgentError, ModelError, ModelRetry, ToolError
from agentc_runtime._messages.history import compacted, repair_history
from agentc_runtime._messages.model import (
    Model,
    ModelCall,
    ModelChoice,
    ModelSettings,
    OutputMode,
    RequestParameters,
    ToolDefinition,
)
from agentc_runtime._messages.parts import ModelMessage, ModelRequest, ModelResponse, RequestPart
from agentc_runtime._messages.tool_choice import with_tool_choice
from agentc_runtime._messages.usage import Usage

if TYPE_CHECKING:
    from agentc_runtime._agent.loop.emitter import Reply


class RequestStep:
    def __init__(self, run: Run[Any, Any]) -> None:
        self._run = run
        self._ctx = RunContext(run)
        self._instructions = ""
        self._settings: ModelSettings = run.config.model_settings
        self._definitions: Sequence[ToolDefinition] = ()
        self._received: ModelResponse | None = None
        self._reply: Reply | None = None
        self._queued_late: list[RequestPart] = []
        """Since the hooks were given the call, which they may send more than once."""
        self.mode: OutputMode | None = None

    async def response(self) -> ModelResponse:
        """From the first model that replies. It is in the history, as is one that a hook refuses with `ModelRetry`."""
        run = self._run
        run.allow_request()  # Before any hook works for it.
        run.state.step += 1
        choices = self._prepare_unhooked() if run.config.has_fixed_tools else await self._prepare()
        failures: list[str] = []
        for choice in choices[:-1]:
            try:
                return await self._ask(choice)
            except ModelError as error:
                failures.append(_failure(choice, error))
            if run.events:
                run.events.retry("fallback", failures[-1])
                await run.events.flush()
        try:
            return await self._ask(choices[-1])
        except ModelError as error:
            if failures:  # The last error keeps its class and status, and speaks for all.
                failures.append(_failure(choices[-1], error))
                error.args = ("\n- ".join([f"All {len(failures)} models failed:", *failures]),)
            raise

    def _prepare_unhooked(self) -> Sequence[ModelChoice]:
        run = self._run
        choices = self._own_choices()
        run.model, self._definitions = choices[0].model, run.config.function_definitions
        fixed = None if run.secrets.values else run.config.fixed_instructions
        self._instructions = fixed or render(run.config.instructions, self._ctx, "instructions")
        return choices

    async def _prepare(self) -> Sequence[ModelChoice]:
        run, ctx = self._run, self._ctx
        run.choose_hooks()
        choices = await self._choices()
        run.model = choices[0].model
        for hook in run.hooks.model_settings:
            self._settings = self._settings | await hook(ctx)
        added = [await hook(ctx) or "" for hook in run.hooks.instructions]
        self._instructions = render([*run.config.instructions, *added], ctx, "instructions")
        run.tools, self._definitions = await gather_tools(run)
        return choices

    async def _choices(self) -> Sequence[ModelChoice]:
        run = self._run
        for hook in () if run.model_override else reversed(run.hooks.select_model):
            if selected := await hook(self._ctx):
                return [run.config.choice_of(selected)] if isinstance(selected, Model | str) else list(selected)
        return self._own_choices()

    def _own_choices(self) -> Sequence[ModelChoice]:
        run = self._run
        if run.model_override:
            return [run.model_override]
        if choices := run.config.choices(self._ctx):
            return choices
        raise AgentError("No entry of 'model' applies to this request. Add one without 'when'.")

    async def _ask(self, choice: ModelChoice) -> ModelResponse:
        run, model = self._run, choice.model
        run.model, self._received, self._reply, self._queued_late = model, None, None, []
        run.deliver_queued()
        messages, parameters = run.messages_to_send(), self._parameters(choice)
        if not run.config.has_fixed_tools:
            parameters = replace(parameters, tools=with_visibility(parameters.tools, model, run, messages))
            run.offered = callable_tools(self._definitions, run)
        else:
            run.tools = run.config.tools  # An earlier request may have ruled them out.
        if (stage := run.hooks.model_request) is None:
            return self._keep(await self._send(model, messages, parameters))
        return await self._ask_through(stage, ModelCall(model=model, messages=list(messages), parameters=parameters))

    async def _ask_through(self, stage: HookChain, call: ModelCall) -> ModelResponse:
        try:
            response: object = await stage(self._ctx, lambda c: self._send(c.model, c.messages, c.parameters), call)
        except ModelRetry:
            if self._received:
                self._keep(self._received)
            raise
        if not isinstance(response, ModelResponse):
            raise ToolError(f"A hook of model_request has to return a ModelResponse, not {type(response).__name__}.")
        if self._received is None:  # Counted even so, or a hook that always replies could keep a run going for ever.
            self._run.spend(Usage(requests=1, cost=Decimal(0)))
        return self._keep(response)

    def _parameters(self, choice: ModelChoice) -> RequestParameters:
        config, instructions = self._run.config, self._instructions
        mode = self.mode = config.output.mode_for(choice.model, has_tools=bool(config.tools or self._definitions))
        if mode == "prompted":
            instructions = f"{instructions}\n\n{config.output.instruction(self._ctx)}".strip()
        source = (instructions, mode, self._definitions, self._settings, choice.settings)
        if config.has_fixed_tools and (last := self._run.last_parameters) and last[0] == source:
            return last[1]
        parameters = RequestParameters(
            instructions=instructions or None,
            tools=(*self._definitions, *config.output_definitions) if mode == "tool" else self._definitions,
            require_tool_call=mode == "tool" and not config.output.or_text,
            output_schema=config.output.schema if mode == "native" else None,
            settings=self._settings | choice.settings,
            http_retries=config.retries.http,
            http_client=self._run.http_client,
        )
        self._run.last_parameters = source, parameters
        return parameters

    async def _send(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters
    ) -> ModelResponse:
        run = self._run
        if run.hooks.model_request:
            self._queued_late += run.deliver_queued()
            messages = repair_history([*messages, ModelRequest(self._queued_late)])
            messages = run.secrets.hidden_in_messages(messages) if run.secrets else messages
        if run.hooks.model_request or run.is_compacted:
            messages = compacted(messages)
        if not run.config.has_fixed_tools:
            tools = with_visibility(parameters.tools, model, run, messages)
            run.offered = callable_tools((tool for tool in tools if tool.name in run.tools), run)
            parameters = replace(parameters, tools=[tool for tool in tools if tool.visibility != "withheld"])
            parameters = run.secrets.hidden_in_parameters(parameters) if run.secrets else parameters
        if "tool_choice" in parameters.settings:
            parameters = self._apply_tool_choice(parameters)
        if self._reply:
            self._reply.restart("A capability sent the request again.")
        elif run.events:
            self._reply = run.events.reply(self.mode)
        run.model = model
        self._received = await run.request(model, messages, parameters, self._reply)
        return self._received

    def _apply_tool_choice(self, parameters: RequestParameters) -> RequestParameters:
        run = self._run
        functions = run.config.tools if run.config.has_fixed_tools else run.offered
        if parameters.settings["tool_choice"] == "none":  # Some servers ignore it, and such a call must not run.
            run.offered = {}
            run.tools = {} if run.config.has_fixed_tools else run.tools
        return with_tool_choice(parameters, functions, run.state.messages[run.state.first_new_message :])

    def _keep(self, response: ModelResponse) -> ModelResponse:
        run = self._run
        if self._reply and response is not self._received:
            self._reply.restart("A capability replaced the reply.")
        response = run.add_response(response)
        if run.events:
            (self._reply or run.events.reply(self.mode)).finish(response)
        return response


def _failure(choice: ModelChoice, error: ModelError) -> str:
    return str(error) if choice.model.id in str(error) else f"{choice.model.id}: {error}"
