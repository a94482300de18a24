"""Valid YAML that is not laid out as its author meant."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise

from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.spec import codes
from agentc_compiler.syntax.codes import INDENTATION, YAML_SYNTAX
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence

_KEY_LINE = re.compile(r"([\w-]+):(?: +(.*))?")
_DASHED_LINE = re.compile(r"\n( *)(- .*)")
_ALSO_IN_PROSE = {"name", "description", "input", "output", "prompt", "type", "default", "examples", "message"}


def is_empty(node: Node) -> bool:
    return isinstance(node, Scalar) and node.value is None and not node.text


def is_on_own_lines(group: Mapping) -> bool:
    return not group.span.line_text[: group.span.column - 1].strip()


def refuse_joined_keys(group: Mapping) -> None:
    """`{tools:2}` is one key without a value."""
    for name, key in group.keys.items():
        if is_empty(group.values[name]) and re.fullmatch(r"\w+:\S.*", name):
            help = f"write '{name.replace(':', ': ', 1)}'"
            raise Mistake(YAML_SYNTAX, key.span, "a key's colon needs a space after it", help)


def with_orphan_keys_indented(group: Mapping, is_known: Callable[[str], bool], report: Report) -> Mapping:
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
    for line, below in pairwise(lines):
        opener = re.fullmatch(r"(\w+): [|>]-?", line[2].rstrip())
        if opener and opener[1] in absent and len(line[1]) == len(below[1]) == margin:
            _warn_of_swallowed(opener[1], text.span.file, text.span.start + line.start(2), report)
    first = None
    for line in reversed([line for line in lines if len(line[1]) == margin]):
        if not (key := _KEY_LINE.fullmatch(line[2].rstrip())):
            break
        first = key, text.span.start + line.start(2)
    if first is None:
        return
    key, start = first
    if key[1] in absent and not (key[2] and key[1] in _ALSO_IN_PROSE):
        _warn_of_swallowed(key[1], text.span.file, start, report)


def _warn_of_swallowed(name: str, file: SourceFile, start: int, report: Report) -> None:
    message = f"'{name}' is indented like the text above, so it is part of that text and has no effect"
    help = "move it left, to line up with the other keys; if it is text, reword it"
    report.warning(codes.KEY_IN_TEXT, file.span(start, start + len(name)), message, help)


def warn_of_key_in_group(owner: str, group: Node, absent: Collection[str], report: Report) -> None:
    """A group of the author's own names that ends in a key of the group around it."""
    if not isinstance(group, Mapping) or not group.keys or not is_on_own_lines(group):
        return
    name, key = next(reversed(group.keys.items()))
    value = group.values[name]
    if name not in absent or key.style != "plain":
        return
    if (owner, name) == ("params", "returns"):
        # A number or a list may well be a shop's or a fund's returns.
        misindented = isinstance(value, Scalar) and bool(re.fullmatch(r"string|[A-Z]\w*", value.text))
    elif (owner, name) == ("types", "output"):
        misindented = not re.search(r"(?::|of|or|optional) +output *(?:[,}#]|or |$)", key.span.file.text, re.MULTILINE)
    else:
        misindented = name == "expect" and isinstance(value, Sequence)
    if misindented:
        message = f"'{name}' is indented like the entries of '{owner}', so it is one of them"
        help = f"move it left, to line up with '{owner}'; if it is meant as an entry, put its name in quotes"
        report.warning(INDENTATION, key.span, message, help)


def joined_items(item: Node) -> Diagnostic | None:
    """An unquoted item of a list that runs on into the next one."""
    if not isinstance(item, Scalar) or item.style != "plain":
        return None
    file = item.span.file
    if not (dash := _DASHED_LINE.search(file.text, item.span.start, item.span.end)):
        return None
    above = file.line_span(item.span.line - 1).line_text
    if above.rstrip().endswith(":") and len(dash[1]) - (len(above) - len(above.lstrip())) == 2:
        span, message = item.span, "this line is indented less than the dash below, so the two are read as one item"
    else:
        span = file.span(*dash.span(2))
        message = "this line is indented further than the dash above, so the two are read as one item"
    help = "line the dashes up; if it is all one text, put it in quotes"
    return Diagnostic("warning", INDENTATION, span, message, help)
