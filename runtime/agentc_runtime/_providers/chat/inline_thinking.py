"""Reasoning that a model writes into its text. Only a `<think>` that opens the reply marks it."""

from typing import Literal

from agentc_runtime._core.messages import ResponsePart, TextPart, ThinkingPart
from agentc_runtime._core.model import ReplySink

_OPEN, _CLOSE = "<think>", "</think>"


def split_thinking(text: str) -> list[ResponsePart]:
    parts: list[ResponsePart] = []
    if (opening := text.lstrip()).startswith(_OPEN):
        thinking, _, text = opening.removeprefix(_OPEN).partition(_CLOSE)
        parts.append(ThinkingPart(thinking.strip()))
        text = text.lstrip()
    return [*parts, TextPart(text)] if text else parts


class InlineThinking:
    """Tells a sink what `split_thinking` will find, holding back only white space and what may be half a tag."""

    def __init__(self, sink: ReplySink) -> None:
        self._sink = sink
        self._stage: Literal["start", "thinking", "after", "text"] = "start"
        self._space: list[str] = []
        self._held = ""
        self._has_thought = False

    def add(self, delta: str) -> None:
        text, self._held = self._held + delta, ""
        if self._stage == "start":
            text = self._open(text)
        if self._stage == "thinking":
            text = self._think(text)
        if self._stage == "after" and (text := text.lstrip()):
            self._stage = "text"
        if self._stage == "text" and text:
            self._sink.text("text", text)

    def close(self) -> None:
        """The text is over, so what was held back is no tag."""
        if self._stage == "thinking":
            self._tell_thought(self._held)
        elif self._stage == "start" and (text := "".join(self._space) + self._held):
            self._sink.text("text", text)
            self._stage = "text"
        self._held = ""

    def _open(self, text: str) -> str:
        opening = text.lstrip()
        if opening.startswith(_OPEN):
            self._stage = "thinking"
            self._space.clear()
            return opening.removeprefix(_OPEN)
        if _OPEN.startswith(opening):
            self._space.append(text.removesuffix(opening))
            self._held = opening
            return ""
        self._stage = "text"
        return "".join(self._space) + text

    def _think(self, text: str) -> str:
        thought, closed, rest = text.partition(_CLOSE)
        if closed:
            self._stage = "after"
        elif (start := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[start:]):
            thought, self._held = thought[:start], thought[start:]
        self._tell_thought(thought)
        return rest

    def _tell_thought(self, thought: str) -> None:
        thought = thought if self._has_thought else thought.lstrip()
        if words := thought.rstrip():
            self._sink.thinking("inline", "".join(self._space) + words)
            self._space.clear()
            self._has_thought = True
        self._space.append(thought[len(words) :])
