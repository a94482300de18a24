"""The values of a file, by their offsets. The file may have mistakes."""

from agentc_compiler.analysis.keys import Place, top_of
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.project.tree import is_yaml
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_compiler.syntax.sketch import sketch


def places(file: SourceFile, *, shared: bool = False) -> list[Place]:
    """The whole first. None unless it is YAML."""
    if not is_yaml(file.path):
        return []
    try:
        return [*top_of(sketch(file), shared=shared).within()]
    except Mistake:
        return []


def place_of(span: Span) -> Place | None:
    """The value that this is the key of, or else the text that this is a part of."""
    found = places(span.file)
    named = (place for place in found if place.name and place.name.span.holds(span))
    texts = (place for place in found if isinstance(place.node, Scalar) and place.node.span.holds(span))
    return next(named, None) or next(texts, None)


def text_under(place: Place, key: str) -> str | None:
    value = place.node.values.get(key) if isinstance(place.node, Mapping) else None
    return value.text.strip() if isinstance(value, Scalar) else None


def text_of(span: Span) -> str:
    return span.file.text[span.start : span.end]


def offset_of(file: SourceFile, line: int, column: int) -> int:
    whole = file.line_span(line)
    return min(whole.start + max(column, 1) - 1, whole.end)
