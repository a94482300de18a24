"""Assembles nodes from a parser's events, within the limits."""

from dataclasses import dataclass, field, replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load import codes
from agentc_compiler.load.limits import MAX_EXPANDED_SIZE, MAX_NESTING, VALUE_SIZE
from agentc_compiler.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.source import Span


@dataclass
class _Open:
    is_mapping: bool
    span: Span
    anchor: str | None
    children: list[Node] = field(default_factory=list)
    size: int = VALUE_SIZE
    depth: int = 0


class TreeBuilder:
    def __init__(self, report: Report) -> None:
        self.root: Node | None = None
        self._report = report
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._expanded = 0

    def scalar(self, node: Scalar, anchor: str | None = None) -> None:
        self._add(node, VALUE_SIZE + len(node.text), 0, anchor)

    def open(self, is_mapping: bool, span: Span, anchor: str | None = None) -> None:
        self._check_nesting(1, span)
        self._open.append(_Open(is_mapping, span, anchor))

    def close(self, end: int) -> None:
        done = self._open.pop()
        span = done.span.file.span(done.span.start, end)
        node = self._mapping(done.children, span) if done.is_mapping else Sequence(tuple(done.children), span)
        self._add(node, done.size, done.depth + 1, done.anchor)

    def alias(self, anchor: str, span: Span) -> None:
        if anchor not in self._anchors:
            raise Mistake(
                codes.YAML_SYNTAX,
                span,
                f"a leading * repeats an earlier value, but no finished value is marked &{anchor}",
                "if this is text, put it in quotes",
            )
        node, size, depth = self._anchors[anchor]
        self._check_nesting(depth, span)
        self._expanded += size
        if self._expanded > MAX_EXPANDED_SIZE:
            message = f"aliases add more than {MAX_EXPANDED_SIZE:,} characters to this file"
            raise Mistake(codes.TOO_LARGE, span, message, "give what is repeated a name under 'types'")
        self._add(node, size, depth, None)

    def _check_nesting(self, added: int, span: Span) -> None:
        if len(self._open) + added > MAX_NESTING:
            message = f"this is nested more than {MAX_NESTING} levels deep"
            raise Mistake(codes.TOO_LARGE, span, message, "move the inner parts to named types")

    def _add(self, node: Node, size: int, depth: int, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = node, size, depth
        if not self._open:
            self.root = node
            return
        parent = self._open[-1]
        parent.children.append(node)
        parent.size += size
        parent.depth = max(parent.depth, depth)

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
