"""Checks a value against the parts of a JSON Schema that its Python type cannot express."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import JsonValue

from agentc_runtime._values.problems import Problem

if TYPE_CHECKING:
    from jsonschema_rs import Draft202012Validator, ValidationError

NO_FRACTION = "x-agentc-no-fraction"
"""A keyword for draft 4's integers, which may not be written as 1.0."""

_MOST_PROBLEMS = 20
_MOST_ALTERNATIVES = 8
_LONGEST_VALUE = 80
_LONGEST_DETAIL = 600

_FORMAT_EXAMPLES = {
    "date": "2025-01-31",
    "date-time": "2025-01-31T09:30:00Z",
    "time": "09:30:00Z",
    "duration": "P1DT2H",
    "email": "ada@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/page",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
_TYPES = {"array": "a list", "boolean": "true or false", "integer": "an integer", "null": "null", "object": "an object"}
# What follows the value, by the keyword that failed. `{}` is the keyword's own value.
_COMPLAINTS = {
    "minimum": "is below the minimum of {}",
    "maximum": "is above the maximum of {}",
    "exclusiveMinimum": "must be greater than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "is not a multiple of {}",
    "minLength": "is shorter than the minimum length of {}",
    "maxLength": "is longer than the maximum length of {}",
    "minItems": "has fewer items than the minimum of {}",
    "maxItems": "has more items than the maximum of {}",
    "minProperties": "has fewer fields than the minimum of {}",
    "maxProperties": "has more fields than the maximum of {}",
    "uniqueItems": "has the same item more than once",
    "contains": "has no item of the kind that 'contains' asks for",
    "minContains": "needs at least {} of the items that 'contains' asks for",
    "maxContains": "may have at most {} of the items that 'contains' asks for",
    "unevaluatedItems": "has more items than are allowed",
    "const": "must be {}",
    "enum": "is not one of {}",
    "not": "must not fit {}",
    "falseSchema": "is not allowed here",
}


class Validator:
    """A self-contained 2020-12 schema, as a function from a value to what is wrong with it. Nothing is fetched."""

    def __init__(self, schema: Mapping[str, object]) -> None:
        self._schema = schema

    def __call__(self, value: JsonValue) -> list[Problem]:
        compiled = self._compiled
        try:
            if compiled.is_valid(value):
                return []
            problems = (problem for error in compiled.iter_errors(value) for problem in _problems(error))
            return list(islice(problems, _MOST_PROBLEMS))
        except ValueError:
            return [Problem((), "the value is nested too deeply, or holds text that is not Unicode", value)]

    @cached_property
    def _compiled(self) -> "Draft202012Validator":
        return compile_schema(self._schema)


def compile_schema(schema: Mapping[str, object]) -> "Draft202012Validator":
    """Raises `ValueError` for a schema that cannot be enforced."""
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator(
        dict(schema), validate_formats=True, offline=True, keywords={"pattern": _Pattern, NO_FRACTION: _NoFraction}
    )


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], object]:
    """Tests whether a text holds the pattern. Raises `ValueError` for a pattern that cannot be read."""
    from jsonschema_rs import Draft202012Validator
    from regress import Regex, RegressError

    with suppress(RegressError):
        return Regex(pattern, "u").find
    # Real schemas borrow syntax such as (?i) and \A from other languages, and the library's own engine knows it.
    with suppress(ValueError):
        return Draft202012Validator({"pattern": pattern}, offline=True).is_valid
    try:
        return Regex(pattern).find
    except RegressError as error:
        raise ValueError(str(error)) from None


class _Pattern:
    """Replaces the library's keyword, which refuses ECMAScript such as `[^]` and has another idea of `\\b`."""

    def __init__(self, parent_schema: object, value: str, schema_path: object) -> None:
        self._pattern = value
        self._matches = matcher(value)

    def validate(self, instance: object) -> None:
        if isinstance(instance, str) and not self._matches(instance):
            raise ValueError(f"does not match the pattern {self._pattern}")


class _NoFraction:
    def __init__(self, parent_schema: object, value: object, schema_path: object) -> None:
        pass

    def validate(self, instance: object) -> None:
        if isinstance(instance, float) and instance.is_integer():
            raise ValueError("must be written as an integer, without a decimal point or an exponent")


def _problems(error: "ValidationError") -> Iterator[Problem]:
    path, keyword, details = tuple(error.instance_path), error.kind.name, error.kind.as_dict()
    value: JsonValue = json.loads(json.dumps(error.instance, default=float))
    if keyword in ("anyOf", "oneOf") and "context" in details:
        yield from _alternatives(error, details["context"], value)
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        for name in details["unexpected"]:
            yield Problem(path, f"the field {_show(name)} is not allowed", value)
    elif keyword == "required":
        yield Problem(path, f"the field {_show(details['property'])} is missing", value)
    elif keyword == "propertyNames":
        for problem in _problems(details["error"]):
            yield Problem(path, f"the field name {problem.message}", value)
    else:
        yield Problem(path, f"{_show(value)} {_complaint(error)}", value)


def _complaint(error: "ValidationError") -> str:
    keyword, details = error.kind.name, error.kind.as_dict()
    if keyword == "type":
        return "is not " + " or ".join(_TYPES.get(name, f"a {name}") for name in details["types"])
    if keyword == "format":
        example = _FORMAT_EXAMPLES.get(details["format"])
        return f"is not a valid {details['format']}" + (f", such as {example}" if example else "")
    if "message" in details:
        return str(details["message"])
    detail = _show(next(iter(details.values()), None), _LONGEST_DETAIL)
    return _COMPLAINTS.get(keyword, f"does not meet the schema's '{keyword}'").format(detail)


def _alternatives(
    error: "ValidationError", branches: "list[list[ValidationError]]", value: JsonValue
) -> Iterator[Problem]:
    path = tuple(error.instance_path)
    if fitting := [str(number) for number, errors in enumerate(branches, 1) if not errors]:
        yield Problem(path, f"{_show(value)} fits alternatives {' and '.join(fitting)}, but must fit only one", value)
        return
    meant = [errors for errors in branches if not any(_rules_out(found, len(path)) for found in errors)]
    if len(meant) == 1:
        yield from (problem for found in meant[0] for problem in _problems(found))
        return
    firsts = (next(_problems(errors[0])) for errors in (meant or branches)[:_MOST_ALTERNATIVES])
    reasons = dict.fromkeys(message_with_path(first, len(path))[:_LONGEST_DETAIL] for first in firsts)
    yield Problem(path, f"{_show(value)} fits none of the alternatives ({'; or '.join(reasons)})", value)


def _rules_out(error: "ValidationError", depth: int) -> bool:
    """Whether the value is of another type, or carries another tag, than this alternative."""
    below = len(error.instance_path) - depth
    return (error.kind.name == "type" and below == 0) or (error.kind.name in ("const", "enum") and below == 1)


def message_with_path(problem: Problem, depth: int = 0) -> str:
    """The message, after the part of its path that lies below `depth`."""
    place = ".".join(map(str, problem.location[depth:]))
    return f"at {place}, {problem.message}" if place else problem.message


def _show(value: object, longest: int = _LONGEST_VALUE) -> str:
    text = json.dumps(value, ensure_ascii=False, default=float)
    if isinstance(value, float) and 1e-20 < abs(value) < 1:  # Not 1e-06.
        text = f"{Decimal(text):f}"
    return text if len(text) <= longest else f"{text[:longest]}..."
