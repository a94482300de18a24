"""Where a cursor is among a file's nodes, and how YAML has to be written there."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from agentc_compiler.analysis import spelling
from agentc_compiler.analysis.completion.item import escaped
from agentc_compiler.analysis.keys import Place
from agentc_compiler.syntax.cursor import CURSOR
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.syntax.yaml import plain_value


@dataclass(frozen=True)
class Cursor:
    place: Place
    """The value that has the cursor, or the group in one of whose keys it is."""
    scalar: Scalar
    """That value, or that key."""

    @classmethod
    def within(cls, top: Place) -> "Cursor | None":
        """None in a comment. What an alias repeats counts where it is used last, since that says what it is."""
        found = None
        for place in top.within():
            if place.parent and place.name and CURSOR in place.name.text:
                found = cls(place.parent, place.name)
            elif isinstance(place.node, Scalar) and CURSOR in place.node.text:
                found = cls(place, place.node)
        return found

    @property
    def top(self) -> Place:
        return [*self.place.outwards()][-1]

    @property
    def before(self) -> str:
        """The scalar's text up to the cursor."""
        return self.scalar.text.partition(CURSOR)[0]

    @property
    def is_value(self) -> bool:
        return self.place.node is self.scalar

    @property
    def may_be_key(self) -> bool:
        """A lone word below a key or after a dash is read as a value, but may be a key that has no colon yet."""
        if not re.fullmatch(r"(\w[\w -]*)?", self.before):
            return False
        return not self.is_value or (self.scalar.style == "plain" and not self.in_flow and not self.follows_key)

    @property
    def has_colon(self) -> bool:
        return not self.is_value and bool(re.compile(" *:").match(self.scalar.span.file.text, self.scalar.span.end))

    @property
    def takes_colon(self) -> bool:
        """Whether a key that is written here needs one after it. Between quotes it would become a part of the key."""
        return not self.has_colon and self.scalar.style == "plain"

    @property
    def follows_key(self) -> bool:
        """Whether it is a value on the line of its key."""
        return self.is_value and self.place.name is not None and self.place.name.span.line == self.scalar.span.line

    @cached_property
    def in_flow(self) -> bool:
        """Whether it is between brackets."""
        groups = (place.node for place in self.place.outwards() if not isinstance(place.node, Scalar))
        return any(node.span.file.text.startswith(("[", "{"), node.span.start) for node in groups)

    @property
    def follows_dash(self) -> bool:
        return self._line_before.rstrip().endswith("-")

    @property
    def lacks_dash(self) -> bool:
        """Whether it stands among the items of a list, without being one yet."""
        is_item = self.is_value and self.place.parent is not None and self.place.name is None
        return is_item and not self.in_flow and not self._line_before.strip()

    @property
    def margin(self) -> str:
        """What lines up a further line with the key on the cursor's line, past any dashes before that."""
        if self.in_flow:
            return ""
        return " " * (len(self._line_before.lstrip(" ")) - len(self._line_before.lstrip(" -")))

    @property
    def sibling_names(self) -> set[str]:
        """The other keys of the group."""
        keys = self.place.node.keys if isinstance(self.place.node, Mapping) else {}
        return {*keys} - {self.scalar.text}

    def spelled(self, value: object) -> str:
        """A snippet that YAML reads as this value."""
        if not isinstance(value, str):
            return json.dumps(value)
        is_misread = self.scalar.style == "plain" and plain_value(value) != value
        return escaped(spelling.quoted(value)) if is_misread else self.worded(value)

    def worded(self, text: str) -> str:
        """A snippet that YAML reads as this text, or as the number or constant that the text spells."""
        style = self.scalar.style
        return escaped(spelling.whole(text) if style == "plain" else spelling.within(style, text))

    def group(self, inside: str) -> str:
        """A snippet for the keys that stand under a key, to follow its colon."""
        return f" {{{inside}}}" if self.in_flow else "\n  " + inside.replace("\n", "\n  ")

    def root_with_text(self, text: str) -> Node:
        return self._root_with(replace(self.scalar, value=text, text=text))

    def root_with_key(self) -> Node:
        """As if the word at the cursor had its colon."""
        if not self.is_value:
            return self.top.node
        empty = Scalar(None, "", self.scalar.span)
        return self._root_with(Mapping({self.scalar.text: empty}, {self.scalar.text: self.scalar}, self.scalar.span))

    def _root_with(self, new: Node) -> Node:
        return _rebuilt(self.top.node, lambda node: new if node is self.scalar else node)

    @property
    def _line_before(self) -> str:
        span = self.scalar.span
        return span.file.text[span.start - span.column + 1 : span.start]


def _rebuilt(node: Node, change: Callable[[Scalar], Node]) -> Node:
    if isinstance(node, Mapping):
        return replace(node, values={name: _rebuilt(value, change) for name, value in node.values.items()})
    if isinstance(node, Sequence):
        return replace(node, items=tuple(_rebuilt(item, change) for item in node.items))
    return change(node)
