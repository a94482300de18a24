"""Places as the page counts them: JavaScript takes an emoji for two characters, and the compiler for one."""

from agentc_compiler.analysis import Span


def extent(span: Span) -> dict[str, int]:
    start = _length(span.file.text[: span.start])
    return {"from": start, "to": start + _length(span.file.text[span.start : span.end])}


def text_before(text: str, offset: int) -> str:
    return text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore")


def line_and_column(before: str) -> tuple[int, int]:
    """Of the place that follows this text."""
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
