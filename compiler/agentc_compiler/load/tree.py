"""Assembles nodes from a parser's events, within the limits."""

from dataclasses import dataclass, field, replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load import codes
from agentc_compiler.load.limits import Meter
from agentc_compiler.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.source import Span


@dataclass
class _Open:
    is_mapping: bool
    span: Span
    anchor: str | None
    children: list[Node] = field(default_factory=list)


class TreeBuilder:
    def __init__(self, report: Report) -> None:
        self.root: Node | None = None
        self._report = report
        self._open: list[_Open] = []
        self._anchors: dict[str, Node] = {}
        self._meter: Meter | None = None

    def scalar(self, node: Scalar, anchor: str | None = None) -> None:
        self._measure(node.span).scalar(node.span.start, len(node.text), anchor)
        self._add(node, anchor)

    def open(self, is_mapping: bool, span: Span, anchor: str | None = None) -> None:
        self._measure(span).open(span.start, anchor)
        self._open.append(_Open(is_mapping, span, anchor))

    def close(self, end: int) -> None:
        done = self._open.pop()
        span = done.span.file.span(done.span.start, end)
        node = self._mapping(done.children, span) if done.is_mapping else Sequence(tuple(done.children), span)
        self._measure(span).close()
        self._add(node, done.anchor)

    def alias(self, anchor: str, span: Span) -> None:
        if anchor not in self._anchors:
            raise Mistake(
                codes.YAML_SYNTAX,
                span,
                f"a leading * repeats an earlier value, but no finished value is marked &{anchor}",
                "if this is text, put it in quotes",
            )
        self._measure(span).alias(span.start, anchor)
        self._add(self._anchors[anchor], None)

    def _measure(self, span: Span) -> Meter:
        self._meter = self._meter or Meter(span.file)
        return self._meter

    def _add(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = node
        if self._open:
            self._open[-1].children.append(node)
        else:
            self.root = node

    def _mapping(self, children: list[Node], span: Span) -> Mapping:
        mapping = Mapping({}, {}, span)
        written: dict[str, Scalar] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise Mistake(codes.YAML_SYNTAX, key.span, "a key must be text", "put the key in quotes")
            if key.text in written:
                message = f"'{key.text}' is already given on line {written[key.text].span.line}"
                self._report.error(codes.DUPLICATE_KEY, key.span, message, "keep one of the two")
                continue
            written[key.text] = key
            if isinstance(value, Scalar) and value.span.start == value.span.end:
                value = replace(value, span=key.span)  # The parser puts an absent value at the next token.
            if key.text == "<<" and key.style == "plain":
                _merge(value, mapping)
            else:
                mapping.keys[key.text], mapping.values[key.text] = key, value
        return mapping


def _merge(sources: Node, into: Mapping) -> None:
    for source in sources.items if isinstance(sources, Sequence) else [sources]:
        if not isinstance(source, Mapping):
            message = "'<<' copies keys from elsewhere, but this value has no keys"
            raise Mistake(
                codes.YAML_SYNTAX, source.span, message, "mark a group of keys with &name, and write <<: *name"
            )
        for name, value in source.values.items():
            if name not in into.values:
                into.keys[name], into.values[name] = source.keys[name], value
