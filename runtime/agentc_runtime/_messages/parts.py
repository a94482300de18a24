"""The messages of a conversation, in a form that belongs to no provider."""

from dataclasses import KW_ONLY, field
from typing import Annotated, Literal, TypeAlias

from pydantic import Discriminator, Field, JsonValue
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import to_json

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.usage import NO_USAGE, Usage

FinishReason: TypeAlias = Literal["stop", "tool_calls", "length", "content_filter"]
ToolOutcome: TypeAlias = Literal["success", "failed", "denied", "skipped", "interrupted"]
ProviderData: TypeAlias = dict[str, JsonValue]
"""Signatures, item ids and the like. Only the provider named by the response may be sent them again."""

DO_NOT_REPEAT = (
    "The call may or may not have taken effect, so do not repeat it. "
    "Find out whether it did, or report that its outcome is unknown."
)
"""Ends the answer to a call whose outcome is unknown."""
CARRIED_OUT = "The request itself was carried out, so do not repeat it."
"""In what version 0.1 has stored, ends the answer to a call whose reply could not be used."""


@dataclass(frozen=True, slots=True)
class SystemPromptPart:
    """The agent's system prompt, which unlike its instructions stays in the history."""

    content: str
    kind: Literal["system-prompt"] = field(default="system-prompt", kw_only=True, repr=False)


@dataclass(frozen=True, slots=True)
class UserPromptPart:
    """What the user said."""

    content: str
    input_json: Annotated[str | None, Field(exclude_if=lambda text: text is None)] = field(
        default=None, kw_only=True, repr=False, compare=False
    )
    """The input that it was made from, if later turns need that. No model is sent it."""
    kind: Literal["user-prompt"] = field(default="user-prompt", kw_only=True, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class FilePart:
    """An image or a document that goes with the user's prompt. It has either `data` or a `url`."""

    media_type: str
    data: str | None = field(default=None, repr=False)
    """The content, in base64."""
    url: str | None = None
    name: str | None = None
    kind: Literal["file"] = field(default="file", repr=False)


@dataclass(frozen=True, slots=True)
class ToolReturnPart:
    """The answer to a tool call. Unless the outcome is a success, the content says what happened instead."""

    tool_name: str
    content: JsonValue
    tool_call_id: str
    _: KW_ONLY
    outcome: ToolOutcome = "success"
    reveals: tuple[str, ...] = ()
    """The names of deferred tools that can be called from here on."""
    note: str = field(default="", repr=False)
    """What the tool said beside its result, as an MCP server may. The model reads it after the content."""
    handoff: Annotated[tuple[str, ...], Field(exclude_if=lambda route: not route)] = field(default=(), repr=False)
    """If the call handed the conversation on: the agents from the first to the one that holds it from here on."""
    kind: Literal["tool-return"] = field(default="tool-return", repr=False)

    def model_response(self) -> str:
        """The text that the model reads."""
        text = self.content if isinstance(self.content, str) else to_json(self.content).decode()
        if self.note:
            text = f"{text}\n\n{self.note}"
        if self.outcome == "denied":
            return f"The call was denied and did not run. {text}".strip()
        return f"The tool failed: {text}" if self.outcome == "failed" else text


@dataclass(frozen=True, slots=True)
class RetryPromptPart:
    """Why the model has to try again. With a `tool_call_id` it answers that call; without, it is a user message."""

    content: str
    tool_name: str | None = None
    tool_call_id: str | None = None
    kind: Literal["retry-prompt"] = field(default="retry-prompt", kw_only=True, repr=False)

    def model_response(self) -> str:
        """The text that the model reads."""
        return self.content if self.content.endswith(DO_NOT_REPEAT) else f"{self.content}\n\nFix this and try again."


@dataclass(frozen=True, slots=True)
class CompactionPart:
    """A summary that is sent in place of all earlier messages, except the last `keeps` responses and their answers."""

    content: str
    keeps: int = 0
    kind: Literal["compaction"] = field(default="compaction", kw_only=True, repr=False)


@dataclass(frozen=True, slots=True)
class WebCitation:
    """A page that the provider's own search gives as a source. What the provider does not say is empty."""

    url: str
    _: KW_ONLY
    title: str = ""
    text: str = ""
    """The words of the answer that it is attached to."""
    quote: str = ""
    """Words from the page."""


@dataclass(frozen=True, slots=True)
class TextPart:
    """Text that the model wrote."""

    content: str
    _: KW_ONLY
    citations: Annotated[tuple[WebCitation, ...], Field(exclude_if=lambda cited: not cited)] = field(
        default=(), repr=False
    )
    provider_data: ProviderData | None = field(default=None, repr=False)
    kind: Literal["text"] = field(default="text", repr=False)


@dataclass(frozen=True, slots=True)
class ThinkingPart:
    """The model's reasoning, which is never output."""

    content: str
    _: KW_ONLY
    provider_data: ProviderData | None = field(default=None, repr=False)
    kind: Literal["thinking"] = field(default="thinking", repr=False)


@dataclass(frozen=True, slots=True)
class ToolCallPart:
    """A call that the model asks for. The run replaces an id that is empty or already taken."""

    tool_name: str
    args: str | dict[str, JsonValue] = "{}"
    tool_call_id: str = ""
    _: KW_ONLY
    provider_data: ProviderData | None = field(default=None, repr=False)
    kind: Literal["tool-call"] = field(default="tool-call", repr=False)

    def args_as_json(self) -> str:
        """The arguments as the model wrote them, valid or not. No arguments at all count as an empty object."""
        if isinstance(self.args, str):
            return self.args.strip() or "{}"
        return to_json(self.args).decode()


RequestPart: TypeAlias = (
    SystemPromptPart | UserPromptPart | FilePart | ToolReturnPart | RetryPromptPart | CompactionPart
)
ResponsePart: TypeAlias = TextPart | ThinkingPart | ToolCallPart


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """A message to the model. Answers to tool calls come before its other parts."""

    parts: list[Annotated[RequestPart, Discriminator("kind")]]
    kind: Literal["request"] = field(default="request", kw_only=True, repr=False)


@dataclass(slots=True)
class Receipt:
    """What the host said about a reply, for traces and error messages. It is no part of a stored history."""

    id: str | None = None
    model: str | None = None
    context_is_full: bool = False
    fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class ModelResponse:
    """A message from the model. Its usage holds tokens only: the run counts requests and tool calls."""

    parts: list[Annotated[ResponsePart, Discriminator("kind")]]
    _: KW_ONLY
    usage: Usage = NO_USAGE
    finish_reason: FinishReason | None = None
    provider: str | None = None
    model_name: str | None = None
    provider_data: ProviderData | None = field(default=None, repr=False)
    _receipt: Annotated[SkipJsonSchema[Receipt | None], Field(exclude=True)] = field(
        default=None, repr=False, compare=False
    )
    kind: Literal["response"] = field(default="response", repr=False)

    @property
    def text(self) -> str:
        """All the text parts, joined."""
        return "".join([part.content for part in self.parts if isinstance(part, TextPart)])

    @property
    def tool_calls(self) -> list[ToolCallPart]:
        return [part for part in self.parts if isinstance(part, ToolCallPart)]

    def _billed(self, usage: Usage, receipt: Receipt) -> "ModelResponse":
        """`replace` takes three times as long."""
        return ModelResponse(
            self.parts,
            usage=usage,
            finish_reason=self.finish_reason,
            provider=self.provider,
            model_name=self.model_name,
            provider_data=self.provider_data,
            _receipt=receipt,
        )


ModelMessage: TypeAlias = ModelRequest | ModelResponse
