"""The messages of a conversation, in a form that belongs to no provider."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Literal, TypeAlias

from pydantic import Discriminator, JsonValue
from pydantic_core import to_json

from agentc_runtime._core.usage import NO_USAGE, Usage

FinishReason: TypeAlias = Literal["stop", "tool_calls", "length", "content_filter"]
ToolOutcome: TypeAlias = Literal["success", "failed", "denied", "skipped", "interrupted"]
ProviderData: TypeAlias = dict[str, JsonValue]
"""Signatures, item ids and the like. Only the provider named by the response may be sent them again."""


@dataclass(frozen=True, slots=True)
class SystemPromptPart:
    """The agent's system prompt, which unlike its instructions stays in the history."""

    content: str
    kind: Literal["system-prompt"] = field(default="system-prompt", kw_only=True, repr=False)


@dataclass(frozen=True, slots=True)
class UserPromptPart:
    """What the user said."""

    content: str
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
    kind: Literal["tool-return"] = field(default="tool-return", repr=False)

    def model_response(self) -> str:
        """The text that the model reads."""
        text = self.content if isinstance(self.content, str) else to_json(self.content).decode()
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
        return f"{self.content}\n\nFix this and try again."


@dataclass(frozen=True, slots=True)
class CompactionPart:
    """A summary that is sent in place of all earlier messages, except the last `keeps` responses and their answers."""

    content: str
    keeps: int = 0
    kind: Literal["compaction"] = field(default="compaction", kw_only=True, repr=False)


@dataclass(frozen=True, slots=True)
class TextPart:
    """Text that the model wrote."""

    content: str
    _: KW_ONLY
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
    kind: Literal["response"] = field(default="response", repr=False)

    @property
    def text(self) -> str:
        """All the text parts, joined."""
        return "".join(part.content for part in self.parts if isinstance(part, TextPart))

    @property
    def tool_calls(self) -> list[ToolCallPart]:
        return [part for part in self.parts if isinstance(part, ToolCallPart)]


ModelMessage: TypeAlias = ModelRequest | ModelResponse
