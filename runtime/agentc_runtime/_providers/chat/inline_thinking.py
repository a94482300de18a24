"""Reasoning that a model writes into its text.

A `<think>` that opens the reply marks it. Some chat templates write that tag themselves, which leaves only `</think>`.
"""

import re
from typing import Literal

from agentc_runtime._messages.model import ReplySink
from agentc_runtime._messages.parts import ResponsePart, TextPart, ThinkingPart

_OPEN, _CLOSE = "<think>", "</think>"
_ESCAPE = re.compile(r"\\.")
_SENTENCE_GOES_ON = re.compile(r"[.,;:!?)]| +[a-z]")
_SENTENCE_ENDS = tuple(".!?\u3002\uff01\uff1f")
_QUOTES = tuple("'(*_[\u2018\u201c\u00ab\u300c")


def split_thinking(text: str, *, has_reasoning: bool) -> list[ResponsePart]:
    """`has_reasoning` is whether the host has sent reasoning in a field of its own."""
    is_opened = text.lstrip().startswith(_OPEN)
    before, tag, after = text.partition(_CLOSE)
    parts: list[ResponsePart] = []
    if is_opened or (tag and _ends_thinking(before, after, has_reasoning=has_reasoning)):
        thinking, text = before.lstrip().removeprefix(_OPEN).strip(), after.lstrip()
        parts += [ThinkingPart(thinking)] if thinking or is_opened else []
    return [*parts, TextPart(text)] if text else parts


def _ends_thinking(before: str, after: str, *, has_reasoning: bool) -> bool:
    """Whether a lone closing tag is no mere mention. Of `after`, nothing past the first visible character counts."""
    if _OPEN in before or (has_reasoning and before.strip()) or _SENTENCE_GOES_ON.match(after):
        return False
    line = before.rpartition("\n")[2]
    quotable = before if before.lstrip().startswith(("{", "[")) else line
    if before.count("```") % 2 or line.count("`") % 2 or _ESCAPE.sub("", quotable).count('"') % 2:
        return False
    if after.lstrip().startswith(("{", "[")):
        return True
    if before.rstrip().endswith(":") or line.endswith(_QUOTES):
        return False
    return not line.strip() or not line.endswith(" ") or line.rstrip().endswith(_SENTENCE_ENDS)


def _split_half_tag(text: str) -> tuple[str, str]:
    start = text.rfind("<")
    return (text[:start], text[start:]) if start >= 0 and _CLOSE.startswith(text[start:]) else (text, "")


class InlineThinking:
    """Tells a sink what `split_thinking` will find, holding back only white space and what may be half a tag.

    Reasoning with no opening tag looks like text until it ends. The sink is then restarted, and told of it again.
    """

    def __init__(self, sink: ReplySink) -> None:
        self._sink = sink
        self._stage: Literal["start", "thinking", "unmarked", "at tag", "after", "text"] = "start"
        self.has_reasoning = False
        self._unmarked: list[str] = []
        self._has_spoken = False
        self._space: list[str] = []
        self._held = ""
        self._has_thought = False

    def add(self, delta: str) -> None:
        text, self._held = self._held + delta, ""
        if self._stage == "start":
            text = self._open(text)
        if self._stage == "thinking":
            text = self._think(text)
        if self._stage == "unmarked":
            text = self._watch(text)
        if self._stage == "at tag":
            self._space.append(text)
            text = self._judge() if text.strip() else ""
        if self._stage == "after" and (text := text.lstrip()):
            self._stage = "text"
        if self._stage == "text" and text:
            self._sink.text("text", text)

    def close(self) -> None:
        """The text is over, so what was held back is no tag."""
        if self._stage == "thinking":
            self._tell_thought(self._held)
        elif self._stage == "at tag":
            self.add(self._judge())
        elif self._stage in ("start", "unmarked") and (self._has_spoken or self._held or any(self._space)):
            self._stage = "text"
            self._held = "".join(self._space) + self._held
            self.add("")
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
        self._stage = "unmarked"
        return text

    def _watch(self, text: str) -> str:
        said, closed, rest = text.partition(_CLOSE)
        if not closed:
            said, self._held = _split_half_tag(said)
        self._space.append(said)
        if said.strip() or self._has_spoken or closed:
            self._unmarked.append(said := "".join(self._space))
            self._space.clear()
            self._has_spoken = self._has_spoken or bool(said.strip())
            if said and self._has_spoken:
                self._sink.text("text", said)
        if closed:
            self._stage = "at tag"
        return rest

    def _judge(self) -> str:
        """Decides what the tag was, and gives the text that is still untold."""
        before, after = "".join(self._unmarked), "".join(self._space)
        self._space.clear()
        if not _ends_thinking(before, after, has_reasoning=self.has_reasoning):
            self._stage = "text"
            return ("" if self._has_spoken else before) + _CLOSE + after
        self._stage = "after"
        if self._has_spoken:
            self._sink.restart("The text so far was the model's reasoning.")
            self._sink.thinking("inline", before.strip())
        return after

    def _think(self, text: str) -> str:
        thought, closed, rest = text.partition(_CLOSE)
        if closed:
            self._stage = "after"
        else:
            thought, self._held = _split_half_tag(thought)
        self._tell_thought(thought)
        return rest

    def _tell_thought(self, thought: str) -> None:
        thought = thought if self._has_thought else thought.lstrip()
        if words := thought.rstrip():
            self._sink.thinking("inline", "".join(self._space) + words)
            self._space.clear()
            self._has_thought = True
        self._space.append(thought[len(words) :])
