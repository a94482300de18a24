"""YAML 1.2 to nodes."""

import math
import re
import warnings

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError, YAMLWarning

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load import codes
from agentc_compiler.load.tree import TreeBuilder
from agentc_compiler.load.yaml_traps import explain_yaml_error, unquoted_template
from agentc_compiler.nodes import Node, Scalar, Style
from agentc_compiler.source import SourceFile, Span

_STYLES: dict[str | None, Style] = {"'": "single", '"': "double", "|": "block", ">": "block"}
_WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in {"null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,400}|(?P<prefixed>0o[0-7]{1,400}|0x[0-9a-fA-F]{1,400})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def parse_yaml(file: SourceFile, report: Report) -> Node | None:
    """The file's value, or None once the reason is reported."""
    tree = TreeBuilder(report)
    try:
        with warnings.catch_warnings(action="ignore", category=YAMLWarning):
            for event in YAML(typ="safe", pure=True).parse(file.text):
                _handle(event, file.span(event.start_mark.index, event.end_mark.index), tree)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
    # ruamel.yaml asserts on an unknown %YAML version, and lets chr() fail on an escape past the last code point.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        report.add(explain_yaml_error(error, file).diagnostic)
    else:
        return tree.root or Scalar(None, "", file.span())
    return None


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
    style = _STYLES.get(event.style, "plain")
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
