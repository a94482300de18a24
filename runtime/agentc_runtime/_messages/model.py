"""What the run asks of a language model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field
from typing import Literal, Protocol, TypeAlias, TypedDict

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.parts import ModelMessage, ModelResponse

OutputMode: TypeAlias = Literal["tool", "native", "prompted"]
Visibility: TypeAlias = Literal["visible", "deferred", "withheld", "via_history"]
NativeTool: TypeAlias = Literal["web_search"]


class ModelSettings(TypedDict, total=False):
    """Settings for a request. What is left out is the provider's choice; `timeout` is in seconds."""

    temperature: float
    top_p: float
    max_tokens: int
    stop: list[str]
    seed: int
    timeout: float
    thinking: Literal["off", "low", "medium", "high"]
    parallel_tool_calls: bool
    tool_choice: str
    """`auto`, `required`, `none` or a tool's name. A run passes it to a model only in the requests that it binds."""
    cache: bool
    extra_body: Mapping[str, object]


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolDefinition:
    """A tool as the model sees it. `parameters` is a JSON Schema of an object, shared between runs."""

    name: str
    description: str | None
    parameters: Mapping[str, object]
    strict: bool | None = None
    """Whether the provider holds arguments to the schema. None leaves it to the adapter."""
    metadata: Mapping[str, object] = field(default_factory=dict)
    """For hooks. It is never sent."""
    defer_loading: bool = False
    """It cannot be called until a `ToolReturnPart` reveals it."""
    visibility: Visibility = "visible"
    """Set by the run for each request. A model is never handed a withheld tool."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RequestParameters:
    """Everything that goes with the messages. A model reads these and never changes them."""

    instructions: str | None = None
    """Sent before the messages. In prompted mode they already describe the output."""
    tools: Sequence[ToolDefinition] = ()
    """The function tools, then in tool mode the output tools."""
    native_tools: Sequence[NativeTool] = ()
    """Those that the provider runs itself. A model without one of them raises `ModelError`."""
    require_tool_call: bool = False
    """Text cannot end the run, so force some tool call where the model allows that."""
    output_schema: Mapping[str, object] | None = None
    """In native mode, the JSON Schema that the text of the final reply must satisfy."""
    settings: ModelSettings = field(default_factory=ModelSettings)
    http_retries: int = 2
    """How often a request that failed in transport may be sent again."""
    http_client: object | None = None
    """The caller's own `httpx.AsyncClient`, to send with."""


class ReplySink(Protocol):
    """Takes a reply as it arrives. Pieces with the same key belong to one part, and parts start in order."""

    def text(self, key: Hashable, delta: str) -> None: ...

    def thinking(self, key: Hashable, delta: str) -> None: ...

    def tool_call(self, key: Hashable, delta: str, *, name: str = "", call_id: str = "") -> None:
        """`delta` is more of the arguments' JSON. The name and id come with the first piece that knows them."""

    def restart(self, reason: str) -> None:
        """The attempt failed and the request is sent again, so all pieces so far are void."""

    async def flush(self) -> None:
        """Waits until the reader has taken the pieces so far."""


class Model(ABC):
    """A language model. One object serves any number of runs, from any thread and event loop."""

    provider: str
    name: str
    context_window: int | None = None
    hides_tools: Literal["deferred", "via_history"] | None = None
    """Its provider's own way to bring a tool in late, if it has one.

    `deferred` tools are declared from the start, and shown by the result that reveals them. A `via_history` tool is
    declared only at that result.
    """
    reports_cost: bool = False
    """Whether the usage of each of its responses has a `cost`. A limit on cost refuses a model whose does not."""
    _is_scripted = False

    @property
    def id(self) -> str:
        """The model as a spec names it."""
        return f"{self.provider}:{self.name}"

    def default_output_mode(self, *, has_tools: bool) -> OutputMode:
        """What `output_mode: auto` means here, for an agent with or without function tools."""
        return "tool"

    def _why_unpriced(self, *, searches: bool) -> str | None:
        return None if self.reports_cost else "it reports none. Give its usage a cost, and set reports_cost"

    @abstractmethod
    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        """Send one request, with its transport retries, and raise `ModelError` if no reply comes.

        Every tool call in `messages` is answered in the request after it. The sequence is the run's own and grows
        after this call, so copy it to keep it.
        """

    async def stream(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink
    ) -> ModelResponse:
        """Like `request`, telling `sink` of the reply as it arrives. The run announces the parts left untold."""
        return await self.request(messages, parameters)


@dataclass(frozen=True, slots=True)
class ModelChoice:
    """A model that a run may ask, with the settings that apply to it alone."""

    model: Model
    settings: ModelSettings = field(default_factory=ModelSettings)


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelCall:
    """One request to one model. A hook that gives a changed copy changes this request, and not the history."""

    model: Model
    messages: Sequence[ModelMessage]
    parameters: RequestParameters
