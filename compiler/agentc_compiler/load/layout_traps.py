"""Valid YAML that is not laid out as its author meant."""

import re
from collections.abc import Callable, Collection

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load import codes
from agentc_compiler.nodes import Mapping, Node, Scalar, Sequence

_KEY_LINE = re.compile(r"([\w-]+):(?: +(.*))?")
_ALSO_IN_PROSE = {"name", "description", "input", "output", "prompt", "type", "default", "examples", "message"}


def is_empty(node: Node) -> bool:
    return isinstance(node, Scalar) and node.value is None and not node.text


def refuse_joined_keys(group: Mapping) -> None:
    """`{tools:2}` is one key without a value."""
    for name, key in group.keys.items():
        if is_empty(group.values[name]) and re.fullmatch(r"\w+:\S.*", name):
            help = f"write '{name.replace(':', ': ', 1)}'"
            raise Mistake(codes.YAML_SYNTAX, key.span, "a key's colon needs a space after it", help)


def with_strays_indented(group: Mapping, is_known: Callable[[str], bool], report: Report) -> Mapping:
    """Unknown keys that follow a key without a value were meant to stand below it."""
    mended = Mapping({}, {}, group.span)
    parent: str | None = None
    for name, key in group.keys.items():
        if parent is None or is_known(name) or is_empty(group.values[name]):
            mended.keys[name], mended.values[name] = key, group.values[name]
            parent = name if is_known(name) and is_empty(group.values[name]) else None
            continue
        below = mended.values[parent]
        if not isinstance(below, Mapping):
            below = mended.values[parent] = Mapping({}, {}, key.span)
            message = f"'{name}' stands beside '{parent}', which has nothing below it"
            help = f"indent what belongs to '{parent}' by two more spaces"
            if name != name.lstrip():
                help = "the line starts with a character that only looks like a space: type its indentation again"
            report.error(codes.UNKNOWN_KEY, key.span, message, help)
        below.keys[name], below.values[name] = key, group.values[name]
    return mended


def warn_of_key_in_text(value: Node, absent: Collection[str], report: Report) -> None:
    """A block of text that ends in keys of the group around it."""
    text = value.items[-1] if isinstance(value, Sequence) and value.items else value
    if not isinstance(text, Scalar) or text.style != "block":
        return
    written = text.span.file.text[text.span.start : text.span.end]
    lines = list(re.finditer(r"\n( *)(\S.*)", written))
    margin = min((len(line[1]) for line in lines), default=0)
    first = None
    for line in reversed([line for line in lines if len(line[1]) == margin]):
        if not (key := _KEY_LINE.fullmatch(line[2].rstrip())):
            break
        first = key, text.span.start + line.start(2)
    if first is None:
        return
    key, start = first
    if key[1] in absent and not (key[2] and key[1] in _ALSO_IN_PROSE):
        message = f"'{key[1]}' is indented like the text above, so it is part of that text and has no effect"
        help = "move it left, to line up with the other keys; if it is text, reword it"
        report.warning(codes.KEY_IN_TEXT, text.span.file.span(start, start + len(key[1])), message, help)
