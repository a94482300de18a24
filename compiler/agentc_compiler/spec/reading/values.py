"""The kinds of value that a key can take. Each reads a node or raises `Mistake`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_args

from pydantic import GetCoreSchemaHandler, JsonValue, ValidationInfo, WrapValidator
from pydantic_core import CoreSchema, core_schema

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.spec import codes
from agentc_compiler.spec.reading.layout_mistakes import joined_items
from agentc_compiler.syntax.codes import NEEDS_QUOTES, TEXT_CUT_SHORT
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence

T = TypeVar("T")
Holds = Literal[
    "text",
    "prose",
    "template",
    "expression",
    "sql",
    "type",
    "model",
    "file",
    "python",
    "number",
    "duration",
    "data",
    "filled",
]
"""`data` is any value as it is written, and `filled` one whose texts are templates."""

_DURATION = r"([0-9]+(?:\.[0-9]+)?) ?(ms|s|m|h)"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DOLLARS = re.compile(r"(US\$|\$|USD)? *(\d*\.\d+|\d+(?:,\d\d?)?) *(\$|USD|dollars?)?", re.IGNORECASE)
_LARGEST_NUMBER = 2**63 - 1
_TEMPLATE = re.compile(r"\{(?:\{-?|%-? *(?:if|for \w+ in))? *(?:deps|input|args|run)\.\w+|^\$\{[A-Z_]+\}$")
_LOST_TEXT = re.compile(r" +(#(?:[^\s#]| \d).*)")


@dataclass(frozen=True)
class ReadContext:
    """pydantic's validation context: where mistakes go, and what to call the value being read."""

    report: Report
    key: str

    def wrong(self, node: Node, expected: str, help: str) -> Mistake:
        return Mistake(codes.INVALID_VALUE, node.span, f"'{self.key}' takes {expected}, but {_found(node)}", help)


@dataclass(frozen=True)
class Reader:
    """Annotates a type with how a node becomes one, and with what editors should accept for it."""

    read: Callable[[Node, ReadContext], object]
    json_schema: dict[str, JsonValue] = field(compare=False)
    or_sections: tuple[type, ...] = ()
    """Groups of keys that may stand in its place."""
    or_entries: type | None = None
    """The group of keys under each name, if named ones may stand in its place."""
    holds: Holds = "text"
    """What an editor offers for it."""

    def __get_pydantic_core_schema__(self, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(lambda node, info: self.read(node, read_context(info)))


def read_context(info: ValidationInfo[Any]) -> ReadContext:
    assert isinstance(info.context, ReadContext)
    return info.context


def _found(node: Node) -> str:
    if isinstance(node, Scalar):
        shown = node.text.strip().split("\n")[0][:60]
        return f"this is '{shown}'" if shown else "it is empty"
    return "this is a list" if isinstance(node, Sequence) else "this is a group of keys"


def read_text(node: Node, reading: ReadContext) -> Scalar:
    if isinstance(node, Scalar) and node.value is not None:
        return node
    if isinstance(node, Scalar):
        raise reading.wrong(node, "text", "write the text, in quotes if it starts with #, or remove the key")
    if isinstance(node, Mapping) and len(node.keys) == 1:
        raise reading.wrong(node, "text", "a colon makes a key of the words before it: put the whole text in quotes")
    raise reading.wrong(node, "text", "if this is meant as text, put it in quotes")


def read_prose(node: Node, reading: ReadContext) -> Scalar:
    text = read_text(node, reading)
    if text.style == "plain" and (lost := _LOST_TEXT.match(text.span.file.text, text.span.end)):
        reading.report.warning(
            TEXT_CUT_SHORT,
            text.span.file.span(*lost.span(1)),
            "the # starts a comment, so the text ends before it",
            "put the whole text in quotes; if this is a comment, move it to a line of its own",
        )
    if text.style == "plain" and re.fullmatch("“[^“”]*”", text.text):
        message = "curly quotes are not quotes to YAML, so they become part of the text"
        reading.report.warning(NEEDS_QUOTES, text.span, message, 'use straight quotes: "..."')
    return text


def _read_fixed_prose(node: Node, reading: ReadContext) -> Scalar:
    text = read_prose(node, reading)
    warn_of_template(text, reading)
    return text


def warn_of_template(node: Node, reading: ReadContext) -> None:
    if isinstance(node, Scalar) and (found := _TEMPLATE.search(node.text)):
        message = f"this '{reading.key}' is not a template, so nothing is filled in here"
        help = "write it out; what changes from run to run belongs in 'instructions'"
        reading.report.warning(codes.NOT_FILLED_IN, node.span_of(*found.span()), message, help)


def read_anything(node: Node, reading: ReadContext) -> Node:
    return node


def _read_flag(node: Node, reading: ReadContext) -> bool:
    if isinstance(node, Scalar) and isinstance(node.value, bool):
        return node.value
    raise reading.wrong(node, "true or false", "write true or false, without quotes")


def _read_duration(node: Node, reading: ReadContext) -> float:
    seconds = 0.0
    if isinstance(node, Scalar) and (match := re.fullmatch(f"{_DURATION}?", node.text)):
        seconds = float(match[1]) * _SECONDS[match[2] or "s"]
    if not 0 < seconds <= _LARGEST_NUMBER:
        raise reading.wrong(node, "a length of time above zero", "write seconds, or a time such as 500ms, 10s or 2m")
    return seconds


def _read_json_object(node: Node, reading: ReadContext) -> dict[str, JsonValue]:
    return expect_mapping(node, reading).plain()


def expect_mapping(node: Node, reading: ReadContext) -> Mapping:
    if isinstance(node, Mapping):
        return node
    dashes = ", without dashes" if isinstance(node, Sequence) else ""
    raise reading.wrong(node, "a group of keys", f"write 'name: value' on the lines below it, indented{dashes}")


def number(minimum: float | None = None, maximum: float | None = None, *, whole: bool = False) -> Reader:
    kind = "a whole number" if whole else "a number"
    if minimum is not None:
        kind += f" from {minimum} to {maximum}" if maximum is not None else f" of at least {Decimal(str(minimum)):f}"
    lowest = -_LARGEST_NUMBER if minimum is None else minimum
    highest = _LARGEST_NUMBER if maximum is None else maximum

    def read(node: Node, reading: ReadContext) -> float:
        value = node.value if isinstance(node, Scalar) else None
        if isinstance(value, int if whole else int | float) and not isinstance(value, bool):
            assert isinstance(value, int | float)
            if lowest <= value <= highest:
                return value
            raise reading.wrong(node, kind, f"write {kind}")
        if isinstance(node, Scalar) and not whole and re.fullmatch(r"\d+,\d\d?", node.text):
            raise reading.wrong(node, kind, f"write {node.text.replace(',', '.')}, with a point")
        if isinstance(node, Scalar) and (amount := _DOLLARS.fullmatch(node.text)) and (amount[1] or amount[3]):
            help = f"leave out the {amount[1] or amount[3]}, and write {amount[2].replace(',', '.')}"
            raise reading.wrong(node, kind, help)
        raise reading.wrong(node, kind, "write it in digits, without quotes or separators")

    bounds = {name: bound for name, bound in (("minimum", minimum), ("maximum", maximum)) if bound is not None}
    return Reader(read, {"type": "integer" if whole else "number", **bounds}, holds="number")


def one_of(literal: object) -> Reader:
    words = get_args(literal)

    def read(node: Node, reading: ReadContext) -> str:
        word = node.text if isinstance(node, Scalar) else ""
        if word not in words:
            raise reading.wrong(node, listing(words), suggestion(word, words))
        return word

    return Reader(read, {"enum": list(words)})


def _read_items(node: Node, handler: Callable[[object], list[T]], info: ValidationInfo[Any]) -> list[T]:
    items = []
    for item in node.items if isinstance(node, Sequence) else [node]:
        try:
            if item is not node and (warning := joined_items(item)):
                read_context(info).report.add(warning)
            items += handler([item])
        except Mistake as mistake:
            read_context(info).report.add(mistake.diagnostic)
    return items


TEXT_SCHEMA: dict[str, JsonValue] = {"type": ["string", "number", "boolean"]}
Text: TypeAlias = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA)]
Prose: TypeAlias = Annotated[Scalar, Reader(read_prose, TEXT_SCHEMA, holds="template")]
"""Text in which a `#` is more likely a word than a comment."""
FixedProse: TypeAlias = Annotated[Scalar, Reader(_read_fixed_prose, TEXT_SCHEMA, holds="prose")]
"""Prose that is not a template."""
Template: TypeAlias = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA, holds="template")]
Expression: TypeAlias = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA, holds="expression")]
FilePath: TypeAlias = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA, holds="file")]
PythonName: TypeAlias = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA, holds="python")]
Anything: TypeAlias = Annotated[Node, Reader(read_anything, {}, holds="data")]
Filled: TypeAlias = Annotated[Node, Reader(read_anything, {}, holds="filled")]
SchemaOrPath: TypeAlias = Annotated[Node, Reader(read_anything, {}, holds="file")]
Flag: TypeAlias = Annotated[bool, Reader(_read_flag, {"type": "boolean"})]
Count: TypeAlias = Annotated[int, number(0, whole=True)]
Positive: TypeAlias = Annotated[int, number(1, whole=True)]
Duration: TypeAlias = Annotated[
    float,
    Reader(
        _read_duration,
        {"type": ["number", "string"], "exclusiveMinimum": 0, "pattern": f"^{_DURATION}?$"},
        holds="duration",
    ),
]
JsonObject: TypeAlias = Annotated[dict[str, JsonValue], Reader(_read_json_object, {"type": "object"}, holds="data")]
Pairs: TypeAlias = Annotated[Mapping, Reader(expect_mapping, {"type": "object"}, holds="data")]
"""Names of the author's choice, with values that the check stage reads."""
FilledPairs: TypeAlias = Annotated[Mapping, Reader(expect_mapping, {"type": "object"}, holds="filled")]
ExpressionPairs: TypeAlias = Annotated[Mapping, Reader(expect_mapping, {"type": "object"}, holds="expression")]
Items: TypeAlias = Annotated[list[T], WrapValidator(_read_items)]
"""A list, or its only item. An item with a mistake is reported and left out."""
