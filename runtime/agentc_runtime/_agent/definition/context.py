"""What tools, checks and templates can see of a run."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Generic, Protocol, TypeAlias, TypeVar
from uuid import NAMESPACE_OID, uuid5

from pydantic import JsonValue

from agentc_runtime._agent.state import RunState
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.errors import AgentError
from agentc_runtime._messages.model import Model, ReplySink, RequestParameters
from agentc_runtime._messages.parts import CompactionPart, ModelMessage, ModelResponse, UserPromptPart
from agentc_runtime._messages.secrets import Secrets
from agentc_runtime._messages.usage import Retries, Usage

DepsT = TypeVar("DepsT")
DepsT_co = TypeVar("DepsT_co", covariant=True)
InputT = TypeVar("InputT")
ArgsT = TypeVar("ArgsT")
ResultT = TypeVar("ResultT")


class ConfigView(Protocol):
    @property
    def description(self) -> "Template[Any] | None": ...

    @property
    def retries(self) -> Retries: ...

    @property
    def guards(self) -> Collection[str]: ...


class RunView(Protocol[DepsT_co]):
    """As much of a run as tools, checks and templates need. `Run` in the loop is the whole of it, and says more."""

    state: RunState
    model: Model
    prompt: object
    secrets: Secrets
    revealed: set[str]
    revealing: dict[str, list[str]]
    notes: dict[str, tuple[JsonValue, str]]
    parsed_calls: "dict[str, list[Call[Any, Any]]]"

    @property
    def deps(self) -> DepsT_co: ...

    @property
    def config(self) -> ConfigView: ...

    @property
    def lineage(self) -> Sequence[object]: ...

    async def request(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse: ...


class RunContext(Generic[DepsT_co]):
    """A live view of the run that a tool, check or hook is part of."""

    __slots__ = ("_run", "retry", "tool_call_id")

    def __init__(self, run: RunView[DepsT_co], *, retry: int = 0, tool_call_id: str | None = None) -> None:
        self._run = run
        self.retry = retry
        """How many retries this tool, or the output, has used."""
        self.tool_call_id = tool_call_id

    @property
    def deps(self) -> DepsT_co:
        return self._run.deps

    @property
    def model(self) -> Model:
        """The model that was asked last, or before any request the one that will be asked first."""
        return self._run.model

    @property
    def usage(self) -> Usage:
        return self._run.state.usage

    @property
    def messages(self) -> Sequence[ModelMessage]:
        return self._run.state.messages

    @property
    def step(self) -> int:
        """The number of the current request, from 1."""
        return self._run.state.step

    @property
    def run_id(self) -> str:
        return self._run.state.run_id

    @property
    def idempotency_key(self) -> str:
        """In a tool: a UUID that is the same whenever this call is repeated, as after a crash, and in no other."""
        return str(uuid5(NAMESPACE_OID, f"{self.run_id}/{self.tool_call_id}"))

    @property
    def conversation_id(self) -> str:
        return self._run.state.conversation_id

    @property
    def metadata(self) -> Mapping[str, JsonValue]:
        """The spec's metadata, with the run's on top."""
        return self._run.state.metadata

    @property
    def description(self) -> str | None:
        """The spec's description, rendered now."""
        template = self._run.config.description
        return None if template is None else render([template], self, "description")

    @property
    def revealed(self) -> frozenset[str]:
        """The deferred tools that this run, or its history, has revealed."""
        return frozenset(self._run.revealed)

    def reveal(self, *tool_names: str) -> None:
        """In a tool: if this call succeeds, these deferred tools can be called from the next request on."""
        if self.tool_call_id is None:
            raise RuntimeError("Only a tool can reveal other tools.")
        self._run.revealing.setdefault(self.tool_call_id, []).extend(tool_names)

    def enqueue(self, message: str | CompactionPart) -> None:
        """Adds a user's message to the next request, and so to the history. The run does not end before it is sent."""
        part = UserPromptPart(message) if isinstance(message, str) else message
        self._run.state.queued.append(replace(part, content=self._run.secrets.hidden(part.content)))

    async def ask_model(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters
    ) -> ModelResponse:
        """A request on the side. It counts towards usage and limits, passes no hook and joins no history."""
        if secrets := self._run.secrets:
            messages, parameters = secrets.hidden_in_messages(messages), secrets.hidden_in_parameters(parameters)
        return await self._run.request(model, messages, parameters, None)


Template: TypeAlias = str | Callable[[RunContext[DepsT]], str]


def render(templates: Iterable[Template[DepsT]], ctx: RunContext[DepsT], key: str) -> str:
    """The templates under one key of the spec, as paragraphs."""
    try:
        texts = [template if isinstance(template, str) else template(ctx) for template in templates]
    except Exception as error:
        raise AgentError(f"The agent's {key} could not be rendered: {type(error).__name__}: {error}") from error
    return ctx._run.secrets.hidden("\n\n".join(filter(None, map(str.strip, texts))))


@dataclass(frozen=True, slots=True)
class RunInfo:
    """`run` in a template."""

    step: int
    usage: Usage
    today: date


@dataclass(frozen=True, slots=True)
class Call(Generic[ArgsT, ResultT]):
    """An item of `calls.TOOL` in a template."""

    args: ArgsT
    result: ResultT


def input_of(ctx: RunContext[object], type_: type[InputT]) -> InputT:
    prompt = ctx._run.prompt
    if not isinstance(prompt, type_):
        raise TypeError(f"This run's input is not of type {type_.__name__}.")
    return prompt


def run_info(ctx: RunContext[object]) -> RunInfo:
    state = ctx._run.state
    return RunInfo(state.step, state.usage, state.today)
