"""YAML 1.2 to nodes."""

import math
import re
import warnings
from dataclasses import replace

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError, YAMLWarning

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.syntax import codes
from agentc_compiler.syntax.nodes import Node, Scalar, Style
from agentc_compiler.syntax.separators import Disguised
from agentc_compiler.syntax.tree import TreeBuilder
from agentc_compiler.syntax.yaml_errors import explain_yaml_error, unquoted_template

STYLES: dict[str | None, Style] = {"'": "single", '"': "double", "|": "block", ">": "block"}
_WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in {"null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,400}|(?P<prefixed>0o[0-7]{1,400}|0x[0-9a-fA-F]{1,400})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def parse_yaml(file: SourceFile, report: Report, shifts: dict[int, int] | None = None) -> Node | None:
    """The file's value, or None once the reason is reported. `shifts` has lines to read as if moved by some columns."""
    tree, moved = TreeBuilder(report), shifted(file, shifts) if shifts else file

    def place(start: int, end: int) -> Span:
        return file.span(offset(start), offset(end)) if shifts else file.span(start, end)

    def offset(at: int) -> int:
        span = moved.span(at)
        return file.line_starts[span.line - 1] + max(span.column - 1 - (shifts or {}).get(span.line, 0), 0)

    disguised = Disguised.of(moved.text)
    try:
        with warnings.catch_warnings(action="ignore", category=YAMLWarning):
            for event in YAML(typ="safe", pure=True).parse(disguised.text):
                if isinstance(event, events.ScalarEvent):
                    event.value = disguised.restored(event.value)
                _handle(event, place(event.start_mark.index, event.end_mark.index), tree)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
    # ruamel.yaml asserts on an unknown %YAML version, and lets chr() fail on an escape past the last code point.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        found = explain_yaml_error(error, moved).diagnostic
        report.add(replace(found, span=place(found.span.start, found.span.end)))
    else:
        tree.warn_of_unused_anchors()
        return tree.root or Scalar(None, "", file.span())
    return None


def shifted(file: SourceFile, shifts: dict[int, int]) -> SourceFile:
    """With the lines of these numbers moved to the right, or to the left if the shift is negative."""
    lines = file.text.split("\n")
    for number, by in shifts.items():
        lines[number - 1] = " " * by + lines[number - 1][max(-by, 0) :]
    return SourceFile(file.path, "\n".join(lines))


def whole_characters(text: str, span: Span) -> str:
    """`text` with its escaped surrogate pairs joined."""
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        message = "this text has a \\u escape that is only half of a character"
        raise Mistake(codes.YAML_SYNTAX, span, message, "type the character itself") from None


def _handle(event: events.Event, span: Span, tree: TreeBuilder) -> None:
    if isinstance(event, events.ScalarEvent):
        tree.scalar(_scalar(event, span), event.anchor)
    elif isinstance(event, events.CollectionStartEvent):
        if event.flow_style and span.file.text.startswith(("{{", "{%"), span.end - 1):
            raise unquoted_template(span.file.span(span.end - 1, span.end + 1))
        if event.tag:
            raise _unknown_tag(span)
        tree.open(isinstance(event, events.MappingStartEvent), span, event.anchor)
    elif isinstance(event, events.CollectionEndEvent):
        tree.close(span.end)
    elif isinstance(event, events.AliasEvent):
        tree.alias(event.anchor, span)
    elif isinstance(event, events.DocumentStartEvent) and tree.root:
        message = "a second document starts here, but a file holds one"
        raise Mistake(codes.YAML_SYNTAX, span, message, "remove this line, or move what follows to a file of its own")


def _scalar(event: events.ScalarEvent, span: Span) -> Scalar:
    if event.tag not in (None, "tag:yaml.org,2002:str"):
        raise _unknown_tag(span)
    style = STYLES.get(event.style, "plain")
    text = whole_characters(event.value, span) if style == "double" else event.value
    return Scalar(plain_value(text) if style == "plain" and not event.tag else text, text, span, style)


def plain_value(text: str) -> str | int | float | bool | None:
    """YAML 1.2's core schema, less what JSON cannot hold."""
    if text in _WORDS:
        return _WORDS[text]
    if match := _INTEGER.fullmatch(text):
        return int(text, 0 if match["prefixed"] else 10)
    if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return text


def _unknown_tag(span: Span) -> Mistake:
    if span.file.text.startswith("!include", span.start):
        help = "for text write {file: PATH}; for types and tools, list the file under 'imports'"
        return Mistake(codes.YAML_SYNTAX, span, "specs do not use !include", help)
    message = "a leading ! is a YAML tag, which specs do not use"
    return Mistake(codes.YAML_SYNTAX, span, message, "if this is text, put it in quotes; to negate, write 'not'")
