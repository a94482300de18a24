"""One run of an agent: its configuration, its state, and the live objects beside them."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import JsonValue

from agentc_runtime._agent.definition.config import AgentConfig
from agentc_runtime._agent.definition.context import Call, DepsT_co, RunContext
from agentc_runtime._agent.definition.drift import is_met
from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._agent.definition.hooks import NO_HOOKS, BaseCapability, Hooks
from agentc_runtime._agent.definition.observer import Observer
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.cost_limit import enforce_cost, reachable_models, require_price
from agentc_runtime._agent.loop.decisions import Approved, Returned, Verdicts
from agentc_runtime._agent.state import RunState, Snapshot
from agentc_runtime._messages.errors import RetriesExhausted, UsageLimitExceeded
from agentc_runtime._messages.history import repair_history, revealed_in, with_system_prompt
from agentc_runtime._messages.model import Model, ModelCall, ModelChoice, ReplySink, RequestParameters, ToolDefinition
from agentc_runtime._messages.parts import (
    CompactionPart,
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RequestPart,
    ResponsePart,
    ToolCallPart,
)
from agentc_runtime._messages.secrets import NO_SECRETS, Secrets
from agentc_runtime._messages.usage import Usage

if TYPE_CHECKING:
    from agentc_runtime._agent.loop.emitter import EventEmitter

OutputT_co = TypeVar("OutputT_co", covariant=True)


class Run(Generic[DepsT_co, OutputT_co]):
    def __init__(
        self,
        config: AgentConfig[DepsT_co, OutputT_co],
        model: Model,
        state: RunState,
        *,
        deps: DepsT_co,
        prompt: object,
        model_override: ModelChoice | None = None,
        http_client: object | None = None,
        caller: "Run[object, object] | None" = None,
    ) -> None:
        self.config = config
        self.model = model
        self.model_override = model_override
        self.last_parameters: tuple[object, RequestParameters] | None = None
        """With what they were made from. Most steps can use them again."""
        self.state = state
        self.deps = deps
        self.prompt = prompt
        """The text or the input. In a follow-up it is the earlier input, or None if nothing reads that."""
        self.has_prompt = True
        """Not so for a step that only goes on with its thread."""
        self.follow_up: str | None = None
        """The text that an agent with an input was given in its place."""
        self.http_client = http_client
        self.files: Sequence[FilePart] = ()
        self.hooks = NO_HOOKS
        self._capabilities: list[BaseCapability[Any]] = []
        self.applied: list[bool] = []
        self.tools: Mapping[str, Tool[Any]] = config.tools
        self.offered: dict[str, ToolDefinition] = {}
        """What the last request let the model call, unless the tools are fixed."""
        self.revealing: dict[str, list[str]] = {}
        """What the running tools reveal if they succeed, by call id."""
        self.notes: dict[str, tuple[JsonValue, str]] = {}
        """By call id, a result and what its tool said beside it."""
        self.edited_args: dict[str, str] = {}
        """What a check or a hook has made of the arguments of the running calls, by call id."""
        self.verdicts: Verdicts = {}
        """On the calls that the run was resumed for. They are never stored, so no stored run holds an approval."""
        self.secrets: Secrets = caller.secrets if caller else NO_SECRETS
        if config.has_secrets:
            self.secrets = self.secrets.including(deps)
        self.effects: Effects | None = caller.effects if caller else config.effects
        self.observer: Observer | None = None
        """Set in a traced run only."""
        self.events: EventEmitter | None = None
        """Set in a streamed run only."""
        self._callers: tuple[Run[object, object], ...] = caller.lineage if caller else ()
        self.limits_tool_calls: bool = config.limits.tool_calls is not None or bool(caller and caller.limits_tool_calls)
        self._requests_under_way = 0
        self._has_prices = False
        self.earlier_holders: tuple[Run[Any, Any], ...] = ()
        """After a handoff, this run as each of the agents before had it."""
        self.system_prompt: str | None = None
        """Of an agent that has taken over. It is sent in place of the one in the history."""
        messages = state.messages
        # These can be worked out from the state, and are kept so that no step has to read all of it.
        self.revealed = set() if config.has_fixed_tools else revealed_in(state.history())
        self.is_compacted = any(isinstance(part, CompactionPart) for message in messages for part in message.parts)
        self.parsed_calls: dict[str, list[Call[Any, Any]]] = {}
        self._call_ids = {part.tool_call_id for m in messages for part in m.parts if isinstance(part, ToolCallPart)}

    @property
    def lineage(self) -> "tuple[Run[object, object], ...]":
        """It and its callers. Not stored: a run that refers to itself stays in memory until garbage is collected."""
        return (self, *self._callers)

    def start_as(self, config: AgentConfig[Any, Any], deps: Any) -> None:
        """Makes a copy of a run that of another agent, which has no input."""
        self.config, self.deps, self.tools = config, deps, config.tools
        self.hooks, self._capabilities, self.applied = NO_HOOKS, [], []
        self.last_parameters, self.offered, self.parsed_calls = None, {}, {}
        if config.has_secrets:
            self.secrets = self.secrets.including(deps)

    def carry_on_from(self, previous: "Run[Any, Any]") -> None:
        """Takes over what has changed while another agent held the conversation."""
        self.model, self.verdicts, self.is_compacted = previous.model, previous.verdicts, previous.is_compacted
        self.secrets = previous.secrets.including(self.deps) if self.config.has_secrets else previous.secrets
        self.revealed = revealed_in(self.state.history())

    def choose_hooks(self) -> None:
        """Those of the capabilities whose conditions hold now, or held for the calls that a resumed run answers."""
        if not (mounts := self.config.capabilities):
            return
        try:
            self._capabilities = self._capabilities or [mount.make() for mount in mounts]
            ctx = RunContext(self)
            self.applied = [all(is_met(condition, ctx) for condition in mount.conditions) for mount in mounts]
        except Exception as error:
            raise tool_error("A capability could not be set up", error) from error
        if (progress := self.state.progress) and len(progress.applied) == len(mounts):
            self.applied = [now or then for now, then in zip(self.applied, progress.applied, strict=True)]
        active = list(compress(self._capabilities, self.applied))
        if list(map(id, active)) != list(map(id, self.hooks.capabilities)):
            self.hooks = Hooks(active)

    def take_queued(self) -> list[RequestPart]:
        parts: list[RequestPart] = [*self.state.queued]
        self.state.queued = []
        self.is_compacted |= any(isinstance(part, CompactionPart) for part in parts)
        return parts

    def deliver_queued(self) -> list[RequestPart]:
        """Adds them to the request that is about to be sent."""
        if not self.state.queued or not isinstance(last := self.state.messages[-1], ModelRequest):
            return []
        parts = self.take_queued()
        self.state.messages[-1] = ModelRequest([*last.parts, *parts])
        return parts

    def messages_to_send(self) -> Sequence[ModelMessage]:
        """The history was repaired at the start and a run adds whole turns, so only the seam may need a merge."""
        if self.system_prompt is not None:
            return with_system_prompt(self.state.messages, self.system_prompt)
        if self.config.capabilities or self.state.route:  # A hook may have ended a turn early.
            return repair_history(self.state.messages)
        messages, seam = self.state.messages, self.state.first_new_message
        if not seam:
            return messages
        match messages[seam - 1 : seam + 1]:
            case [ModelRequest(old_parts), ModelRequest(new_parts)]:
                return [*messages[: seam - 1], ModelRequest(old_parts + new_parts), *messages[seam + 1 :]]
        return messages

    def add_response(self, response: ModelResponse) -> ModelResponse:
        """Records a response, in which every call then has an id of its own, and holds the run to its token limits."""
        parts = [*map(self._with_unique_id, response.parts)]
        if parts != response.parts:
            response = replace(response, parts=parts)
        self.state.messages.append(response)
        for run in self.lineage:
            limits, usage = run.config.limits, run.state.usage
            if limits.input_tokens or limits.output_tokens or limits.total_tokens:
                _enforce(run, "input_tokens", limits.input_tokens, usage.input_tokens)
                _enforce(run, "output_tokens", limits.output_tokens, usage.output_tokens)
                _enforce(run, "total_tokens", limits.total_tokens, usage.total_tokens)
        return response

    def spend(self, usage: Usage, requests: int = 0) -> None:
        """A sub-agent's usage is that of its callers too."""
        self.state.usage = self.state.usage._plus(usage, requests)
        for run in self._callers:
            run.state.usage = run.state.usage._plus(usage, requests)

    def count_call(self) -> None:
        self.state.usage = self.state.usage._with_call()
        for run in self._callers:
            run.state.usage = run.state.usage._with_call()

    async def request(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        """While it is under way it holds a place under `limits.requests`, for which sub-agents may be competing."""
        self.allow_request()
        if not model._is_scripted:
            self._allow_cost(model, parameters)
        for run in (lineage := self.lineage):
            run._requests_under_way += 1
        try:
            if self.observer is None:
                response = await self._ask(model, messages, parameters, sink)
            else:
                with self.observer.request(model, messages, parameters, streamed=bool(sink)) as record:
                    record(response := await self._ask(model, messages, parameters, sink))
        finally:
            for run in lineage:
                run._requests_under_way -= 1
        self.spend(response.usage, requests=1)
        return response

    def _ask(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> Awaitable[ModelResponse]:
        if self.effects is None:
            return _send(model, messages, parameters, sink)
        call = ModelCall(model=model, messages=messages, parameters=parameters)
        return self.effects.request(self, call, partial(_send, model, messages, parameters, sink))

    def allow_request(self) -> None:
        for run in (self, *self._callers):
            limit, needed = run.config.limits.requests, run.state.usage.requests + run._requests_under_way + 1
            if limit is not None and needed > limit:
                raise _exceeded(run, "requests", limit, needed)

    def _allow_cost(self, model: Model, parameters: RequestParameters) -> None:
        cap = self.effects and self.effects.cost_cap
        for run in self.lineage:
            limit = run.config.limits.cost
            if not (name := cap if limit is None else "limits.cost"):
                continue
            require_price(model, name, searches="web_search" in parameters.native_tools)
            if not (run._has_prices or run.model_override):  # Before the first request is paid for.
                for other in reachable_models(run.config):
                    require_price(other, name)
                run._has_prices = True
            if limit is not None:
                enforce_cost(run.state, limit)

    def allow_tool_calls(self, count: int) -> None:
        for run in self.lineage:
            _enforce(run, "tool_calls", run.config.limits.tool_calls, run.state.usage.tool_calls + count)

    def given_args(self, call: ToolCallPart) -> str:
        """After a decision, exactly those that were decided on."""
        verdict = self.verdicts.get(call.tool_call_id)
        return verdict.args_json if isinstance(verdict, (Approved, Returned)) else call.args_as_json()

    def final_args(self, call: ToolCallPart) -> str:
        """Those that its tool gets."""
        return self.edited_args.get(call.tool_call_id) or self.given_args(call)

    def stored_input(self) -> JsonValue:
        codec = self.config.input
        return None if codec is None or self.prompt is None else self.secrets.hidden_in(codec.dump(self.prompt))

    def snapshot(self) -> Snapshot:
        """Of a run that has paused, and so changes no more."""
        config, names = self.config, (call.key for call in self.state.waiting_calls.values())
        first = (*self.earlier_holders, self)[0]
        return Snapshot(
            agent=first.config.name,
            prompt=first.stored_input(),
            state=self.state,
            fingerprints={name: config.tools[name].fingerprint for name in names},
        )

    def allow_output_retry(self, reason: str) -> None:
        if self.state.output_retries >= (budget := self.config.retries.output):
            raise RetriesExhausted(f"The model gave no valid output, and retries.output is {budget}. {reason}")

    def _with_unique_id(self, part: ResponsePart) -> ResponsePart:
        if not isinstance(part, ToolCallPart):
            return part
        call_id, number = part.tool_call_id, len(self._call_ids)
        while not call_id or call_id in self._call_ids:
            number += 1
            call_id = f"call{number:05}"  # Nine letters and digits suit the strictest provider.
        self._call_ids.add(call_id)
        return part if call_id == part.tool_call_id else replace(part, tool_call_id=call_id)


def run_of(ctx: RunContext[Any]) -> Run[Any, Any]:
    """The whole run, of which the context sees a part."""
    return ctx._run  # type: ignore[return-value]


def _send(
    model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
) -> Awaitable[ModelResponse]:
    return model.stream(messages, parameters, sink) if sink else model.request(messages, parameters)


def _enforce(run: Run[object, object], name: str, limit: int | None, needed: int) -> None:
    if limit is not None and needed > limit:
        raise _exceeded(run, name, limit, needed)


def _exceeded(run: Run[object, object], name: str, limit: int, needed: int) -> UsageLimitExceeded:
    error = UsageLimitExceeded(f"The run needs {needed} {name.replace('_', ' ')}, but limits.{name} is {limit}.")
    error._ends = run.state.run_id
    return error
