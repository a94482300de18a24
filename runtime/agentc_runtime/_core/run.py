"""One run of an agent: its configuration, its state, and the live objects beside them."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from agentc_runtime._core.capability import Capability, ModelCall
from agentc_runtime._core.config import AgentConfig
from agentc_runtime._core.context import Call, DepsT_co, RunContext
from agentc_runtime._core.decisions import Verdicts
from agentc_runtime._core.effects import Effects
from agentc_runtime._core.errors import RetriesExhausted, UsageLimitExceeded
from agentc_runtime._core.feedback import broken
from agentc_runtime._core.history import repair_history, revealed_in
from agentc_runtime._core.hooks import NO_HOOKS, Hooks
from agentc_runtime._core.messages import (
    CompactionPart,
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RequestPart,
    ResponsePart,
    ToolCallPart,
)
from agentc_runtime._core.model import Model, ModelChoice, ReplySink, RequestParameters, ToolDefinition
from agentc_runtime._core.observer import Observer
from agentc_runtime._core.secrets import NO_SECRETS, Secrets
from agentc_runtime._core.state import RunState, Snapshot
from agentc_runtime._core.tools import Tool
from agentc_runtime._core.usage import Usage

if TYPE_CHECKING:
    from agentc_runtime._core.announcer import Announcer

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
        self.http_client = http_client
        self.files: Sequence[FilePart] = ()
        self.hooks = NO_HOOKS
        self._capabilities: list[Capability[Any]] = []
        self.applied: list[bool] = []
        self.tools: Mapping[str, Tool[Any]] = config.tools
        self.offered: dict[str, ToolDefinition] = {}
        """What the last request let the model call, unless the tools are fixed."""
        self.revealing: dict[str, list[str]] = {}
        """What the running tools reveal if they succeed, by call id."""
        self.verdicts: Verdicts = {}
        """On the calls that the run was resumed for. They are never stored, so no stored run holds an approval."""
        self.secrets: Secrets = caller.secrets if caller else NO_SECRETS
        if config.has_secrets:
            self.secrets = self.secrets.including(deps)
        self.effects: Effects | None = caller.effects if caller else config.effects
        self.observer: Observer | None = None
        """Set in a traced run only."""
        self.events: Announcer | None = None
        """Set in a streamed run only."""
        self._payers: tuple[Run[object, object], ...] = (self, *caller._payers) if caller else (self,)
        self.limits_tool_calls: bool = config.limits.tool_calls is not None or bool(caller and caller.limits_tool_calls)
        self._requests_under_way = 0
        messages = state.messages
        # These can be worked out from the state, and are kept so that no step has to read all of it.
        self.revealed = set() if config.has_fixed_tools else revealed_in(state.history())
        self.is_compacted = any(isinstance(part, CompactionPart) for message in messages for part in message.parts)
        self.parsed_calls: dict[str, list[Call[Any, Any]]] = {}
        self._call_ids = {part.tool_call_id for m in messages for part in m.parts if isinstance(part, ToolCallPart)}

    def choose_hooks(self) -> None:
        """Those of the capabilities whose conditions hold now, or held for the calls that a resumed run answers."""
        if not (mounts := self.config.capabilities):
            return
        try:
            self._capabilities = self._capabilities or [mount.make() for mount in mounts]
            ctx = RunContext(self)
            self.applied = [all(holds(ctx) for holds in mount.conditions) for mount in mounts]
        except Exception as error:
            raise broken("A capability could not be set up", error) from error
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
        if self.config.capabilities:  # A hook may have ended a turn early.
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
        parts = [self._with_unique_id(part) for part in response.parts]
        if parts != response.parts:
            response = replace(response, parts=parts)
        self.state.messages.append(response)
        for run in self._payers:
            limits, usage = run.config.limits, run.state.usage
            if limits.input_tokens or limits.output_tokens or limits.total_tokens:
                _enforce("input_tokens", limits.input_tokens, usage.input_tokens)
                _enforce("output_tokens", limits.output_tokens, usage.output_tokens)
                _enforce("total_tokens", limits.total_tokens, usage.total_tokens)
        return response

    def spend(self, usage: Usage, requests: int = 0) -> None:
        """A sub-agent's usage is that of its callers too."""
        for run in self._payers:
            run.state.usage = run.state.usage._plus(usage, requests)

    async def request(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        """While it is under way it holds a place under `limits.requests`, for which sub-agents may be competing."""
        self.allow_request()
        for run in self._payers:
            run._requests_under_way += 1
        try:
            if self.observer is None:
                response = await self._ask(model, messages, parameters, sink)
            else:
                with self.observer.request(model, messages, parameters, streamed=bool(sink)) as record:
                    record(response := await self._ask(model, messages, parameters, sink))
        finally:
            for run in self._payers:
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
        for run in self._payers:
            _enforce("requests", run.config.limits.requests, run.state.usage.requests + run._requests_under_way + 1)

    def allow_tool_calls(self, count: int) -> None:
        for run in self._payers:
            _enforce("tool_calls", run.config.limits.tool_calls, run.state.usage.tool_calls + count)

    def snapshot(self) -> Snapshot:
        """Of a run that has paused, and so changes no more."""
        config, waiting = self.config, self.state.progress.waiting if self.state.progress else {}
        names = (call.tool_name for call in self.state.open_calls if call.tool_call_id in waiting)
        return Snapshot(
            agent=config.name,
            prompt=self.secrets.hidden_in(config.input.dump(self.prompt)) if config.input else None,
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


def _send(
    model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
) -> Awaitable[ModelResponse]:
    return model.stream(messages, parameters, sink) if sink else model.request(messages, parameters)


def _enforce(name: str, limit: int | None, needed: int) -> None:
    if limit is not None and needed > limit:
        raise UsageLimitExceeded(f"The run needs {needed} {name.replace('_', ' ')}, but limits.{name} is {limit}.")
