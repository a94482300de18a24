"""A large JSON or YAML file of which a build needs little. A part becomes nodes when it is first looked into.

Looking into a part raises `Mistake` if it has a fault.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeAlias

import yaml

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.syntax import codes
from agentc_compiler.syntax.json import invalid_json, json_scalar
from agentc_compiler.syntax.limits import (
    MAX_DOCUMENT_VALUES,
    MAX_NESTING,
    LimitChecker,
    measure_yaml,
    offset,
    quick_events,
    too_deep,
)
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence, Style
from agentc_compiler.syntax.tree import merge_keys
from agentc_compiler.syntax.yaml import STYLES, plain_value

_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder(parse_int=str)

_Children: TypeAlias = Callable[[], Iterator[Node]]


class _LazySequence(Sequence):
    def __init__(self, children: _Children, span: Span) -> None:
        self._children = children
        vars(self)["span"] = span

    @cached_property
    def items(self) -> tuple[Node, ...]:
        return tuple(self._children())


class _LazyMapping(Mapping):
    def __init__(self, children: _Children, span: Span) -> None:
        self._children = children
        vars(self)["span"] = span

    @cached_property
    def values(self) -> dict[str, Node]:
        return self._opened.values

    @cached_property
    def keys(self) -> dict[str, Scalar]:
        return self._opened.keys

    @cached_property
    def _opened(self) -> Mapping:
        mapping, children = Mapping({}, {}, self.span), self._children()
        written: dict[str, Scalar] = {}
        for key, value in zip(children, children, strict=True):
            if not isinstance(key, Scalar):
                raise Mistake(codes.YAML_SYNTAX, key.span, "a key must be text", "put the key in quotes")
            if written.setdefault(key.text, key) is not key:
                message = f"'{key.text}' is already given on line {written[key.text].span.line}"
                raise Mistake(codes.DUPLICATE_KEY, key.span, message, "keep one of the two")
            if key.text == "<<" and key.style == "plain":
                merge_keys(value, mapping)
            else:
                mapping.keys[key.text], mapping.values[key.text] = key, value
        return mapping


def json_document(file: SourceFile) -> Node:
    try:
        _DECODER.decode(file.text)
    except json.JSONDecodeError as error:
        raise invalid_json(file, error.pos) from None
    except RecursionError:
        raise too_deep(file.span()) from None
    return _json_node(file.span(_skip(file.text, 0), len(file.text.rstrip())), 1)


def _json_node(span: Span, level: int) -> Node:
    first = span.file.text[span.start]
    if first not in "[{":
        return json_scalar(span.file.text[span.start : span.end], span)
    if level > MAX_NESTING:
        raise too_deep(span.file.span(span.start, span.start + 1))
    return (_LazyMapping if first == "{" else _LazySequence)(partial(_json_children, span, level + 1), span)


def _json_children(span: Span, level: int) -> Iterator[Node]:
    text, end = span.file.text, span.start + 1
    while (start := _skip(text, end)) < span.end - 1:
        # The library finds the end of a value far sooner than Python could, even though it builds the value.
        try:
            end = _DECODER.raw_decode(text, start)[1]
        except RecursionError:
            raise too_deep(span.file.span(start, start + 1)) from None
        yield _json_node(Span(span.file, start, end), level)


def _skip(text: str, position: int) -> int:
    found = _BETWEEN_VALUES.match(text, position)
    return found.end() if found else position


@dataclass(slots=True)
class _Collection:
    is_mapping: bool
    anchor: str | None
    start: int
    end: int = 0
    parts: "list[_Part]" = field(default_factory=list)
    node: Node | None = None
    """Kept, so that an alias is the very node that its anchor is."""


_Part: TypeAlias = _Collection | tuple[str, Style, bool, int, int]
"""A scalar is its text, its style, whether it is surely text, and where it starts and ends."""


def yaml_document(file: SourceFile) -> Node:
    """Through libyaml, since the parser of specs would take a minute."""
    try:
        parts = _yaml_parts(file)
    except (yaml.YAMLError, UnicodeError) as error:
        measure_yaml(file, MAX_DOCUMENT_VALUES)  # It may have given up on deep nesting.
        at = offset(getattr(error, "problem_mark", None))
        message = f"this is not valid YAML: {getattr(error, 'problem', None) or 'it has a character that YAML bars'}"
        raise Mistake(codes.YAML_SYNTAX, file.span(at, at + 1), message, "save the document again") from None
    return _yaml_node(file, parts[0]) if parts else Scalar(None, "", file.span())


def _yaml_parts(file: SourceFile) -> list[_Part]:
    """The meter refuses deep nesting and runaway aliases as they arrive. Nothing here recurses or copies."""
    meter, top = LimitChecker(file, MAX_DOCUMENT_VALUES), _Collection(False, None, 0)
    unfinished = [top]
    anchors: dict[str | None, _Part] = {}
    for event in quick_events(file.text):
        start, end = offset(event.start_mark), offset(event.end_mark)
        part: _Part
        if isinstance(event, yaml.ScalarEvent):
            meter.scalar(start, len(event.value), event.anchor)
            is_text = bool(event.style) or event.tag == "tag:yaml.org,2002:str"
            part = anchors[event.anchor] = event.value, STYLES.get(event.style, "plain"), is_text, start, end
        elif isinstance(event, yaml.CollectionStartEvent):
            meter.open(start, event.anchor)
            unfinished.append(_Collection(isinstance(event, yaml.MappingStartEvent), event.anchor, start))
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            meter.close()
            done = unfinished.pop()
            done.end = end
            part = anchors[done.anchor] = done
        elif isinstance(event, yaml.AliasEvent) and event.anchor:
            if event.anchor not in anchors:
                message = f"a leading * repeats an earlier value, but no finished value is marked &{event.anchor}"
                raise Mistake(codes.YAML_SYNTAX, file.span(start, end), message, "if this is text, put it in quotes")
            meter.alias(start, event.anchor)
            part = anchors[event.anchor]
        elif isinstance(event, yaml.DocumentStartEvent) and top.parts:
            message = "a second document starts here, but a file holds one"
            raise Mistake(codes.YAML_SYNTAX, file.span(start, end), message, "move it to a file of its own")
        else:
            continue
        unfinished[-1].parts.append(part)
    return top.parts


def _yaml_node(file: SourceFile, part: _Part) -> Node:
    if isinstance(part, tuple):
        text, style, is_text, start, end = part
        return Scalar(text if is_text else plain_value(text), text, Span(file, start, end), style)
    if part.node is None:
        children = partial(_yaml_children, file, part)
        part.node = (_LazyMapping if part.is_mapping else _LazySequence)(children, Span(file, part.start, part.end))
    return part.node


def _yaml_children(file: SourceFile, collection: _Collection) -> Iterator[Node]:
    return (_yaml_node(file, part) for part in collection.parts)
