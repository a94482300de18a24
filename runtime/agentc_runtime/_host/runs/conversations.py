"""Histories that the server keeps for a caller. One run at a time holds a conversation, and adds to it as it ends."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from agentc_runtime._host.runs.records import RunRecord
from agentc_runtime._messages.history import dump_messages, load_messages
from agentc_runtime._messages.parts import ModelMessage, ToolCallPart


class UnknownConversation(LookupError):
    def __str__(self) -> str:
        return "There is no conversation with this id."


class ConversationBusy(Exception):
    def __str__(self) -> str:
        return "Another run of this conversation is under way or paused. Wait for its end, or cancel it."


@dataclass(frozen=True, kw_only=True)
class Conversation:
    id: str
    agent: str
    caller: str | None
    created_at: datetime
    updated_at: datetime
    run: str | None = None
    """The latest run."""
    is_busy: bool = False
    revision: int = 0
    """Counts the changes, so that no run starts from a history that has grown since it was read."""
    history: str | None = None

    @property
    def messages(self) -> list[ModelMessage]:
        return load_messages(self.history) if self.history else []


def history_after(run: RunRecord, history: str | None) -> str | None:
    """A run that did not complete is left out, unless it called a tool: the model must know what may have happened."""
    if not (messages := run.messages):
        return history
    if run.status == "completed" or run.usage.tool_calls:
        return dump_messages(messages)
    return dump_messages(messages) if _calls(messages) > _calls(load_messages(history) if history else []) else history


def _calls(messages: Iterable[ModelMessage]) -> int:
    return sum(isinstance(part, ToolCallPart) for message in messages for part in message.parts)
