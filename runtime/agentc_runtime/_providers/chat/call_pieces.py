"""From the pieces of streamed tool calls to whole calls.

OpenAI gives each call an index and an id. Other hosts give all calls one index or none, leave out the id, repeat the
name in every piece, or send `{}` before or after the arguments. Then only the JSON shows where a call ends.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from agentc_runtime._http.documents import JsonObject, as_object, as_text
from agentc_runtime._providers.chat.reply import arguments_text, signatures

_PLACEHOLDERS = re.compile(r"(?:\s*+\{\s*+\})*+")
_UNDECIDED = re.compile(r"\s{0,64}(?:\{\s{0,64})?")
_PADDING = re.compile(f"{_PLACEHOLDERS.pattern}({_UNDECIDED.pattern})")
_MARKS = re.compile(r'\\.?|["{}\[\]]', re.DOTALL)


@dataclass(slots=True)
class _Nesting:
    """Follows JSON text, to tell when its outermost value has ended."""

    has_ended: bool = False
    depth: int = 0
    in_string: bool = False
    after_backslash: bool = False

    def add(self, text: str, start: int = 0) -> int:
        """Reads from `start` until a value or the text ends, and says where that is."""
        start, self.after_backslash = start + self.after_backslash, False
        for found in _MARKS.finditer(text, start):
            mark = found[0]
            if mark.startswith("\\"):
                self.after_backslash = mark == "\\"
                continue
            if mark == '"':
                self.in_string = not self.in_string
            elif not self.in_string:
                self.depth += 1 if mark in "{[" else -1
            self.has_ended = self.depth <= 0 and not self.in_string
            if self.has_ended:
                return found.end()
        return len(text)


@dataclass(slots=True)
class Call:
    position: int
    index: int | None
    id: str = ""
    name: str = ""
    signed: JsonObject = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    nesting: _Nesting = field(default_factory=_Nesting)
    held: str = ""
    """What may be the start of a placeholder."""
    had_placeholder: bool = False
    named_again: JsonObject | None = None
    """The piece that named the tool after the arguments had ended. It opens another call if more arguments follow."""

    @property
    def is_open(self) -> bool:
        return bool(self.arguments) and not self.nesting.has_ended

    @property
    def may_be_over(self) -> bool:
        return not self.held.strip() and (self.nesting.has_ended if self.arguments else self.had_placeholder)

    def text(self) -> str:
        self.arguments[:] = ["".join(self.arguments)] if self.arguments else []
        return "".join(self.arguments)

    def document(self) -> JsonObject:
        signed = (signatures(self.named_again or {}) or {}) | self.signed
        return {"id": self.id, "function": {"name": self.name, "arguments": self.text()}, **signed}


class CallPieces:
    """`tell` hears of each call, and of each piece of its arguments that is kept."""

    def __init__(self, tell: Callable[[Call, str], None]) -> None:
        self._tell = tell
        self._calls: list[Call] = []
        self._latest: dict[int | None, Call] = {}
        self._by_label: dict[tuple[int | None, str], Call] = {}

    def add(self, piece: JsonObject) -> None:
        function, given = as_object(piece.get("function")), piece.get("index")
        name, call_id, text = as_text(function.get("name")), as_text(piece.get("id")), arguments_text(function)
        call = self._find(given if isinstance(given, int) else None, call_id, name)
        if name and call.name and call.may_be_over:
            call.named_again = (call.named_again or {}) | piece
        else:
            call.signed |= signatures(piece) or {}
        call.id, call.name = call.id or call_id, call.name or name
        self._enter(call)
        if call.is_open:
            self._keep(call, text)
        else:
            self._tell(call, "")
            self._add_between_values(call, text)

    def finish(self) -> list[JsonObject]:
        for call in list(self._calls):
            # Arguments that were cut off after their brace must not pass for none.
            if call.held.strip():
                self._begin_value(call, call.held)
            elif call.had_placeholder and not call.arguments:
                self._keep(call, "{}")
        return [call.document() for call in self._calls]

    def _find(self, index: int | None, call_id: str, name: str) -> Call:
        call = self._latest.get(index)
        earlier = self._by_label.get((index, call_id or name))
        if earlier and name in ("", earlier.name) and (call_id or earlier.is_open or earlier.held):
            return earlier
        if call is None:
            return self._start(index)
        is_another = name != call.name or (call_id and call.id and call_id != call.id)
        return self._start(index) if name and call.name and is_another else call

    def _start(self, index: int | None) -> Call:
        self._calls.append(Call(len(self._calls), index))
        return self._calls[-1]

    def _enter(self, call: Call) -> None:
        for index in (call.index, None):
            self._latest[index] = call
            self._by_label.update({(index, label): call for label in (call.id, call.name) if label})

    def _add_between_values(self, call: Call, text: str) -> None:
        if (call.id or not call.named_again) and text and text == call.text():
            return  # The host has sent the whole call once more.
        text, call.held = call.held + text, ""
        if (placeholders := _PLACEHOLDERS.match(text)) and placeholders.end():
            if call.named_again and not (call.id or call.arguments):
                call = self._successor(call)
            call.had_placeholder, text = True, text[placeholders.end() :]
        if _UNDECIDED.fullmatch(text):
            call.held = text
        else:
            self._begin_value(call, text)

    def _begin_value(self, call: Call, text: str) -> None:
        if call.named_again and call.arguments and text.lstrip().startswith(("{", '"')):
            call = self._successor(call)
        call.signed |= signatures(call.named_again or {}) or {}
        call.named_again = None
        self._keep(call, text)

    def _successor(self, call: Call) -> Call:
        opening, call.named_again = call.named_again or {}, None
        following = self._start(call.index)
        following.id, following.name = as_text(opening.get("id")), call.name
        following.signed = signatures(opening) or {}
        self._enter(following)
        self._tell(following, "")
        return following

    def _keep(self, call: Call, text: str) -> None:
        if text:
            end = call.nesting.add(text)
            if padding := _PADDING.fullmatch(text, end):
                text, call.held = text[:end], padding[1]
            while end < len(text):
                end = call.nesting.add(text, end)
            call.arguments.append(text)
        self._tell(call, text)
