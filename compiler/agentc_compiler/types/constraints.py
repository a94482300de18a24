"""Narrows a type by allowed values, bounds, lengths and a pattern."""

import re
from collections.abc import Mapping
from dataclasses import replace

import regress

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import did_you_mean
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    NULL,
    Choice,
    ListOf,
    Primitive,
    Type,
    TypeTable,
    Unknown,
    alternatives,
    describe,
    union,
)
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.syntax.nodes import Node, Scalar, Sequence
from agentc_compiler.types import codes
from agentc_compiler.types.mismatch import mismatch
from agentc_compiler.types.words import PRIMITIVES, in_spec_words

_NUMBERS = ("integer", "number", "decimal")
_TEXTS = ("string", "url", "email")
_KINDS_BY_KEY = {
    "min": _NUMBERS,
    "max": _NUMBERS,
    "min_length": (*_TEXTS, "list"),
    "max_length": (*_TEXTS, "list"),
    "pattern": _TEXTS,
}
_PATTERN_TRAPS = [
    (r"^/\^|\$/[gimsu]*$", "the slashes are part of this pattern, so no text can match it", "remove them"),
    (r"""^(r['"]|[“‘])\^""", "the quotes are part of this pattern", "put it in straight single quotes, without an r"),
    ("\x08", r"inside double quotes, \b is the backspace character", "use single quotes"),
    (r"(?<!\\)\\\\[dws][{+*]", "two backslashes stand for a backslash in the text", "in single quotes, write one"),
    (r"(?<!\\)\(\?P<", "a group's name is not written with a P here", "write (?<name>...)"),
    (r"^\(\?[aimsx]+\)", "a pattern takes no flags", "remove them; for either case, write a class such as [A-Za-z]"),
    (r"(?<!\\)\\[AZ]", r"a pattern has no \A or \Z", "write ^ for the start and $ for the end"),
]
_INSTEAD = {"min": "min_length", "max": "max_length", "min_length": "min", "max_length": "max"}


def allowed_values(values: Sequence, named: Mapping[str, Type]) -> Type:
    """The type that a bare list stands for."""
    if len(values.items) == 1 and isinstance(only := values.items[0], Scalar) and only.style == "plain":
        # A word such as `text` is far more often meant as a value, as in `kind: [text]`.
        looks_like_type = only.text in named or only.text.lower() in (*PRIMITIVES, "str", "int", "float", "bool")
        if looks_like_type and (ours := in_spec_words(only.text, named)):
            message = f"this allows only the word '{only.text}'"
            raise Mistake(codes.UNKNOWN_TYPE, values.span, message, f"write 'list of {ours}', or quote the word")
    words = [item.text for item in values.items if isinstance(item, Scalar) and item.style == "plain"]
    # `[string, integer]` could name types for a model to choose among, but with a name of ours or null it cannot.
    if (
        len(words) == len(values.items) > 1
        and {*words} <= {*named, *PRIMITIVES, "null"}
        and {*words} & {*named, "null"}
    ):
        ours = in_spec_words(" or ".join(words), named)
        if ours:
            message = "this allows only these words, not values of these types"
            raise Mistake(codes.UNKNOWN_TYPE, values.span, message, f"write '{ours}', or quote the words")
    return _choice(values)


def _choice(values: Sequence) -> Type:
    if not values.items:
        raise Mistake(codes.INVALID_CHOICE, values.span, "no value is allowed", "list the values, as in [free, pro]")
    found: dict[str | int | float | bool | None, Scalar] = {}
    for item in map(_allowed_value, values.items):
        if item.value in found:
            message = f"'{item.text}' counts as the same value as '{found[item.value].text}'"
            help = "remove one of them" if item.text == found[item.value].text else "put one in quotes, or remove it"
            raise Mistake(codes.INVALID_CHOICE, item.span, message, help)
        found[item.value] = item
    present = tuple(value for value in found if value is not None)
    if not present:
        raise Mistake(codes.INVALID_CHOICE, values.span, "only null is allowed", "put the word in quotes")
    return union(Choice(present), NULL) if None in found else Choice(present)


def _allowed_value(item: Node) -> Scalar:
    if not isinstance(item, Scalar):
        help = "for a list of objects, name the object under 'types' and write 'list of ThatName'"
        raise Mistake(codes.INVALID_CHOICE, item.span, "an allowed value is a word or a number", help)
    if item.style == "plain" and re.fullmatch("[“‘„].*[”’“]", item.text):
        message = "curly quotes are not quotes to YAML, so they become part of the value"
        raise Mistake(codes.INVALID_CHOICE, item.span, message, f'write "{item.text[1:-1]}", with straight quotes')
    if item.style == "plain" and " | " in item.text:
        help = "put commas between the values, or this one in quotes"
        raise Mistake(codes.INVALID_CHOICE, item.span, "this is read as a single value", help)
    if re.match(r"[-+.\d]", item.text) and str(item.value) != item.text:
        message = f"YAML reads {item.text} as the number {item.value}"
        raise Mistake(codes.INVALID_CHOICE, item.span, message, f'write "{item.text}" in quotes, or {item.value}')
    return item


def is_constrained(spec: FieldSpec) -> bool:
    return any(getattr(spec, key) is not None for key in (*_KINDS_BY_KEY, "enum"))


def constrain(type_: Type, spec: FieldSpec, table: TypeTable) -> Type:
    """Raises `Mistake`."""
    options = alternatives(type_, table)
    if not is_constrained(spec) or any(isinstance(option, Unknown) for option in options):
        return type_
    present = [option for option in options if option != NULL]
    narrowed = _bounded(union(*present), spec, table)
    if spec.enum:
        narrowed = _enumerated(narrowed, spec.enum, table)
    return union(narrowed, NULL) if NULL in options else narrowed


def _bounded(type_: Type, spec: FieldSpec, table: TypeTable) -> Type:
    kind = type_.kind if isinstance(type_, Primitive) else "list" if isinstance(type_, ListOf) else None
    for key, kinds in _KINDS_BY_KEY.items():
        if getattr(spec, key) is not None and kind not in kinds:
            other = _INSTEAD.get(key)
            help = did_you_mean(key, other) if other and kind in _KINDS_BY_KEY[other] else "remove it"
            message = f"'{key}' does not apply to {describe(type_, table)}"
            raise Mistake(codes.INVALID_CONSTRAINT, spec.key_span(key), message, help)
    if not isinstance(type_, Primitive | ListOf):
        return type_
    old = type_.constraints
    if spec.pattern:
        _check_pattern(spec.pattern, old.pattern)
    new = replace(
        old,
        minimum=max((bound for bound in (old.minimum, spec.min) if bound is not None), default=None),
        maximum=min((bound for bound in (old.maximum, spec.max) if bound is not None), default=None),
        min_length=max((bound for bound in (old.min_length, spec.min_length) if bound is not None), default=None),
        max_length=min((bound for bound in (old.max_length, spec.max_length) if bound is not None), default=None),
        pattern=spec.pattern.text if spec.pattern else old.pattern,
    )
    _check_order(new.minimum, new.maximum, "min", "max", spec, whole=kind == "integer")
    _check_order(new.min_length, new.max_length, "min_length", "max_length", spec, whole=True)
    return replace(type_, constraints=new)


def _check_order(
    low: float | None, high: float | None, low_key: str, high_key: str, spec: FieldSpec, *, whole: bool
) -> None:
    if low is not None and high is not None and low > (high // 1 if whole else high):
        span = spec.span(low_key if spec.has(low_key) else high_key)
        message = f"nothing fits both {low_key} {low} and {high_key} {high}"
        raise Mistake(codes.INVALID_CONSTRAINT, span, message, f"lower '{low_key}' or raise '{high_key}'")


def _check_pattern(pattern: Scalar, inherited: str | None) -> None:
    if inherited:
        help = "use 'string' as the type, with one pattern that says both"
        raise Mistake(codes.INVALID_CONSTRAINT, pattern.span, "this type already has a pattern", help)
    for trap, message, help in _PATTERN_TRAPS:
        if re.search(trap, pattern.text):
            raise Mistake(codes.INVALID_CONSTRAINT, pattern.span, message, help)
    # Only Unicode mode is strict. An escape such as `\-` that it alone refuses still means what the author thinks.
    try:
        regress.Regex(re.sub(r"\\([^0-9A-Za-z])", lambda match: f"\\u{{{ord(match[1]):x}}}", pattern.text), "u")
    except regress.RegressError:
        help = r"close each ( [ and {, and write a backslash before one that stands for itself, as in \("
        raise Mistake(codes.INVALID_CONSTRAINT, pattern.span, "this is not a valid regular expression", help) from None


def _enumerated(type_: Type, values: Sequence, table: TypeTable) -> Type:
    if isinstance(type_, ListOf):
        return replace(type_, item=_enumerated(type_.item, values, table))
    options = alternatives(type_, table)
    if not all(isinstance(o, Choice | Unknown) or (isinstance(o, Primitive) and _is_literal(o)) for o in options):
        message = f"'enum' does not apply to {describe(type_, table)}"
        raise Mistake(codes.INVALID_CONSTRAINT, values.span, message, "use the type string, integer or number")
    choice = _choice(values)
    for item in values.items if not any(isinstance(option, Unknown) for option in options) else ():
        if item.plain() is not None and (reason := mismatch(json_schema(type_, table), item.plain())):
            help = "put it in quotes if it is text; otherwise remove it or change the type"
            raise Mistake(codes.INVALID_CHOICE, item.span, f"this value does not fit the type: {reason}", help)
    return choice


def _is_literal(type_: Primitive) -> bool:
    """Whether Python holds its values as JSON does."""
    return type_.kind in (*_TEXTS, "integer", "number", "boolean", "null")
