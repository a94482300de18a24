"""Assembles nodes from a parser's events, within the limits."""

from dataclasses import dataclass, field, replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.syntax import codes
from agentc_compiler.syntax.limits import LimitChecker
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence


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
        self._meter: LimitChecker | None = None
        self._unused: dict[Span, str] = {}
        """The anchors of unquoted texts that no alias has named yet."""

    def scalar(self, node: Scalar, anchor: str | None = None) -> None:
        self._measure(node.span).scalar(node.span.start, len(node.text), anchor)
        if anchor and node.style == "plain" and not self._is_set_aside():
            self._unused[node.span] = anchor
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
        self._unused.pop(self._anchors[anchor].span, None)
        self._add(self._anchors[anchor], None)

    def warn_of_unused_anchors(self) -> None:
        for span, anchor in self._unused.items():
            message = f"YAML takes '&{anchor}' for a label, so it is left out of the text"
            help = "put the whole text in quotes; if it is a label, remove it, since nothing uses it"
            label = span.file.span(span.start, span.start + len(anchor) + 1)
            self._report.warning(codes.TEXT_CUT_SHORT, label, message, help)

    def _is_set_aside(self) -> bool:
        """Whether the next value is under a top-level `x-` key, which is the home of anchors."""
        top = self._open[0].children if self._open else []
        return len(top) % 2 == 1 and isinstance(top[-1], Scalar) and top[-1].text.startswith("x-")

    def _measure(self, span: Span) -> LimitChecker:
        self._meter = self._meter or LimitChecker(span.file)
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
                merge_keys(value, mapping)
            else:
                mapping.keys[key.text], mapping.values[key.text] = key, value
        return mapping


def merge_keys(sources: Node, into: Mapping) -> None:
    for source in sources.items if isinstance(sources, Sequence) else [sources]:
        if not isinstance(source, Mapping):
            message = "'<<' copies keys from elsewhere, but this value has no keys"
            raise Mistake(
                codes.YAML_SYNTAX, source.span, message, "mark a group of keys with &name, and write <<: *name"
            )
        for name, value in source.values.items():
            if name not in into.values:
                into.keys[name], into.values[name] = source.keys[name], value
