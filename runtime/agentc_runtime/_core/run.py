"""One run of an agent: its configuration, its state, and the live objects beside them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from agentc_runtime._core.config import AgentConfig, ModelChoice
from agentc_runtime._core.context import Call, DepsT_co
from agentc_runtime._core.decisions import Verdicts
from agentc_runtime._core.errors import RetriesExhausted, UsageLimitExceeded
from agentc_runtime._core.messages import (
    FilePart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ResponsePart,
    ToolCallPart,
)
from agentc_runtime._core.model import Model
from agentc_runtime._core.observer import Observer
from agentc_runtime._core.secrets import NO_SECRETS, Secrets
from agentc_runtime._core.state import RunState, Snapshot
from agentc_runtime._core.usage import Usage

if TYPE_CHECKING:
    from agentc_runtime._core.announcer import Announcer

OutputT_co = TypeVar("OutputT_co", covariant=True)

_ONE_REQUEST = Usage(requests=1)


class Run(Generic[DepsT_co, OutputT_co]):
    def __init__(
        self,
        config: AgentConfig[DepsT_co, OutputT_co],
        models: Sequence[ModelChoice],
        state: RunState,
        *,
        deps: DepsT_co,
        prompt: object,
        model_override: Model | str | None = None,
        http_client: object | None = None,
        caller: "Run[object, object] | None" = None,
    ) -> None:
        self.config = config
        self.models = models
        self.model = models[0].model
        self.model_override = model_override
        self.state = state
        self.deps = deps
        self.prompt = prompt
        self.http_client = http_client
        self.files: Sequence[FilePart] = ()
        self.verdicts: Verdicts = {}
        """On the calls that the run was resumed for. They are never stored, so no stored run holds an approval."""
        self.secrets: Secrets = caller.secrets if caller else NO_SECRETS
        if config.has_secrets:
            self.secrets = self.secrets.including(deps)
        self.observer: Observer | None = None
        """Set in a traced run only."""
        self.events: Announcer | None = None
        """Set in a streamed run only."""
        self._payers: tuple[Run[object, object], ...] = (self, *caller._payers) if caller else (self,)
        self._requests_under_way = 0
        messages = state.messages
        # Both can be worked out from the state, and are kept so that no step has to read all of it.
        self.parsed_calls: dict[str, list[Call[Any, Any]]] = {}
        self._call_ids = {part.tool_call_id for m in messages for part in m.parts if isinstance(part, ToolCallPart)}

    def messages_to_send(self) -> Sequence[ModelMessage]:
        """The history was repaired at the start and a run adds whole turns, so only the seam may need a merge."""
        messages, seam = self.state.messages, self.state.first_new_message
        match messages[seam - 1 : seam + 1] if seam else []:
            case [ModelRequest(old_parts), ModelRequest(new_parts)]:
                return [*messages[: seam - 1], ModelRequest(old_parts + new_parts), *messages[seam + 1 :]]
        return messages

    def add_response(self, response: ModelResponse) -> ModelResponse:
        """Records a response, in which every call then has an id of its own, and holds the run to its token limits."""
        parts = [self._with_unique_id(part) for part in response.parts]
        if parts != response.parts:
            response = replace(response, parts=parts)
        self.state.messages.append(response)
        self.spend(response.usage + _ONE_REQUEST)
        for run in self._payers:
            limits, usage = run.config.limits, run.state.usage
            _enforce("input_tokens", limits.input_tokens, usage.input_tokens)
            _enforce("output_tokens", limits.output_tokens, usage.output_tokens)
            _enforce("total_tokens", limits.total_tokens, usage.total_tokens)
        return response

    def spend(self, usage: Usage) -> None:
        """A sub-agent's usage is that of its callers too."""
        for run in self._payers:
            run.state.usage += usage

    @contextmanager
    def requesting(self) -> Iterator[None]:
        """Holds a place under `limits.requests`, for which sub-agents may be competing."""
        for run in self._payers:
            _enforce("requests", run.config.limits.requests, run.state.usage.requests + run._requests_under_way + 1)
        for run in self._payers:
            run._requests_under_way += 1
        try:
            yield
        finally:
            for run in self._payers:
                run._requests_under_way -= 1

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


def _enforce(name: str, limit: int | None, needed: int) -> None:
    if limit is not None and needed > limit:
        raise UsageLimitExceeded(f"The run needs {needed} {name.replace('_', ' ')}, but limits.{name} is {limit}.")
