"""Checks the values of the keywords that hold no schema."""

import json
import math
from collections.abc import Callable
from functools import lru_cache

from pydantic import JsonValue

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types.json_schema import codes
from agentc_compiler.types.json_schema.keywords import COUNTS, FLAG_NOTES, NUMBERS, TYPE_HABITS, TYPES
from agentc_runtime.for_compiler import compile_schema, matcher


def plain_value(keyword: str, node: Node) -> JsonValue:
    """The keyword's value, or a `Mistake`."""
    if keyword == "type":
        return _types(node)
    if keyword == "required":
        return names(keyword, node)
    if keyword == "dependentRequired":
        return {name: names(name, needed) for name, needed in entries(keyword, node).values.items()}
    if keyword == "pattern":
        return _pattern(text(keyword, node))
    if keyword in NUMBERS or keyword in COUNTS:
        return _number(keyword, node)
    if keyword in ("enum", "examples"):
        return [_data(item) for item in items(keyword, node)]
    if keyword in ("const", "default"):
        return _data(node)
    if keyword == "uniqueItems" or keyword in FLAG_NOTES:
        if not is_flag(node):
            raise wrong_shape(keyword, node, "true or false", "true")
        return node.plain()
    return text(keyword, node).text


def wrong_shape(keyword: str, node: Node, wanted: str, example: str) -> Mistake:
    message = f"'{keyword}' takes {wanted}, but this is {in_words(node)}"
    return Mistake(codes.INVALID_SCHEMA, node.span, message, f"write it like this: {keyword}: {example}")


def in_words(node: Node) -> str:
    if not isinstance(node, Scalar):
        return "a list" if isinstance(node, Sequence) else "a map"
    if node.value is None:
        return "empty"
    return f"the text '{node.text[:40]}'" if isinstance(node.value, str) else node.text


def is_flag(node: Node) -> bool:
    return isinstance(node, Scalar) and isinstance(node.value, bool)


def text(keyword: str, node: Node) -> Scalar:
    if isinstance(node, Scalar) and isinstance(node.value, str):
        return node
    if keyword == "$ref" and isinstance(node, Scalar) and node.value is None:
        help = "put it in quotes, since # starts a comment: $ref: '#/$defs/Name'"
        raise Mistake(codes.INVALID_SCHEMA, node.span, "'$ref' is empty", help)
    raise wrong_shape(keyword, node, "text", f'"{node.text if isinstance(node, Scalar) else "..."}"')


def items(keyword: str, node: Node, example: str = "[first, second]") -> tuple[Node, ...]:
    if not isinstance(node, Sequence):
        raise wrong_shape(keyword, node, "a list", example)
    return node.items


def entries(keyword: str, node: Node) -> Mapping:
    if not isinstance(node, Mapping):
        example = "{name: [other]}" if keyword == "dependentRequired" else "{name: {type: string}}"
        raise wrong_shape(keyword, node, "a map with an entry for each name", example)
    return node


def names(keyword: str, node: Node) -> list[JsonValue]:
    found: dict[str, None] = {}
    for item in items(keyword, node, f"[{node.text if isinstance(node, Scalar) and node.text else 'name'}]"):
        if not isinstance(item, Scalar):
            raise wrong_shape(keyword, item, "names of properties", "[name]")
        found[item.text] = None
    return [*found]


@lru_cache(maxsize=1024)
def name_matcher(pattern: str) -> Callable[[str], bool]:
    """For a key of `patternProperties`, which the validator matches with its own engine."""
    refuser = compile_schema({"patternProperties": {pattern: False}})
    return lambda name: not refuser.is_valid({name: None})


def check_name_pattern(pattern: Scalar) -> None:
    try:
        name_matcher(pattern.text)
    except ValueError:
        raise _bad_pattern(pattern) from None


def _pattern(pattern: Scalar) -> str:
    try:
        matcher(pattern.text)
    except ValueError:
        raise _bad_pattern(pattern) from None
    return pattern.text


def _bad_pattern(pattern: Scalar) -> Mistake:
    return Mistake(
        codes.UNENFORCEABLE_SCHEMA,
        pattern.span,
        f"'{pattern.text}' is not a regular expression that can be checked",
        "close every ( and [, and put a \\ before any of ( ) [ ] { } * + ? - that stands for itself",
    )


def _types(node: Node) -> JsonValue:
    found = [*dict.fromkeys(map(_type, node.items if isinstance(node, Sequence) else [node]))]
    if not found:
        raise Mistake(codes.INVALID_SCHEMA, node.span, "'type' lists no types", "name one, as in type: string")
    return found[0] if len(found) == 1 else [*found]


def _type(node: Node) -> str:
    if not isinstance(node, Scalar) or not node.text:
        raise wrong_shape("type", node, "the name of a type", "string")
    if node.value is None:
        raise Mistake(codes.INVALID_SCHEMA, node.span, "the name of a type is text", 'put it in quotes: "null"')
    if node.text in TYPES:
        return node.text
    if node.text == "any":
        help = "leave 'type' out to allow any value"
    elif habit := TYPE_HABITS.get(node.text.lower()):
        help = f"write '{habit}'"
    else:
        help = suggestion(node.text, TYPES)
    raise Mistake(codes.INVALID_SCHEMA, node.span, f"JSON Schema has no type '{node.text}'", help)


def _number(keyword: str, node: Node) -> int | float:
    value = _data(node)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise wrong_shape(keyword, node, "a number", "5")
    if keyword in COUNTS and (value < 0 or value != int(value)):
        raise wrong_shape(keyword, node, "a whole number of 0 or more", "5")
    if keyword == "multipleOf" and value <= 0:
        raise wrong_shape(keyword, node, "a number above 0", "5")
    return int(value) if keyword in COUNTS else value


def _data(node: Node) -> JsonValue:
    if isinstance(node, Sequence):
        return [_data(item) for item in node.items]
    if isinstance(node, Mapping):
        return {key: _data(value) for key, value in node.values.items()}
    if isinstance(node.value, float) and not math.isfinite(node.value):
        help = f"write a finite number, or {json.dumps(node.text)} if it is text"
        raise Mistake(codes.INVALID_SCHEMA, node.span, f"JSON has no number {node.text}", help)
    return node.value
