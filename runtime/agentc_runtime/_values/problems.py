"""What is wrong with a value, and where."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import field, replace

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from agentc_runtime._dataclasses import dataclass

Location = tuple[str | int, ...]

_EXPECTED = "Input should be "
_OTHER_MISMATCHES = ("literal_error", "none_required", "is_instance_of")
_MESSAGES = {
    "model_type": f"{_EXPECTED}an object",
    "dict_type": f"{_EXPECTED}an object",
    "list_type": f"{_EXPECTED}a list",
    "none_required": f"{_EXPECTED}null",
    "extra_forbidden": "There is no such field",
    "recursion_loop": "Input contains itself or is nested too deeply",
}


@dataclass(frozen=True)
class Problem:
    location: Location
    message: str
    input: object = field(default=None, repr=False)
    """It may be a secret, so it is never printed."""

    def __str__(self) -> str:
        path = "".join(map(_step, self.location)).removeprefix(".")
        return f"{path}: {self.message}" if path else self.message


class InvalidValue(ValueError):
    """A value does not fit its type."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "; ".join(map(str, self.problems))


@dataclass(frozen=True)
class Mismatch(Problem):
    """The value is of another kind altogether, as text is where a number belongs."""


@dataclass(frozen=True)
class _Branch:
    """The step that pydantic adds to a location for a member of a union."""

    label: str | int


_Traced = tuple[tuple[str | int | _Branch, ...], Problem]


def problems_of(error: ValidationError, value: object) -> list[Problem]:
    """For a union, the problems of the member that came closest."""
    return _closest([_trace(details, value) for details in error.errors(include_url=False)], 0)


def _trace(details: ErrorDetails, value: object) -> _Traced:
    kind, parts = details["type"], details["loc"]
    steps: list[str | int | _Branch] = []
    for index, part in enumerate(parts, 1):
        children = _children(value)
        if isinstance(value, list) and isinstance(part, int):
            value = value[part]
        elif keys := [key for key in _spellings(part) if key in children]:
            value = children[keys[0]]
        elif index < len(parts) or kind != "missing":
            steps.append(_Branch(part))
            continue
        steps.append(part)
    location = tuple(step for step in steps if not isinstance(step, _Branch))
    problem = Mismatch if kind.endswith("_type") or kind in _OTHER_MISMATCHES else Problem
    return tuple(steps), problem(location, _MESSAGES.get(kind, details["msg"]), details["input"])


def _spellings(part: str | int) -> tuple[str | int, ...]:
    """A field's name in the spec, and what a dataclass would call it."""
    legal = re.sub(r"\W+", "_", str(part)).strip("_")
    return part, legal, f"{legal}_"


def _children(value: object) -> Mapping[str | int, object]:
    if isinstance(value, Mapping):
        return value
    attributes: dict[str | int, object] = {**getattr(value, "__dict__", {})}
    attributes.update((name, getattr(value, name, None)) for name in getattr(value, "__dataclass_fields__", ()))
    for name, info in getattr(type(value), "model_fields", {}).items():
        if name in attributes:
            attributes[info.serialization_alias or name] = attributes[name]
    attributes.update(getattr(value, "model_extra", None) or {})
    return attributes


def _closest(traced: list[_Traced], depth: int) -> list[Problem]:
    if len(traced) == 1:
        return [traced[0][1]]
    found = [problem for steps, problem in traced if len(steps) == depth]
    groups: dict[str | int | _Branch, list[_Traced]] = {}
    for steps, problem in traced:
        if len(steps) > depth:
            groups.setdefault(steps[depth], []).append((steps, problem))
    branches = []
    for step, group in groups.items():
        if isinstance(step, _Branch):
            branches.append(_closest(group, depth + 1))
        else:
            found += _closest(group, depth + 1)
    if not branches:
        return found
    here = sum(not isinstance(step, _Branch) for step in traced[0][0][:depth])
    near = [b for b in branches if not (isinstance(b[0], Mismatch) and len(b[0].location) == here)]
    return found + (min(near, key=_distance) if near else [_either(branch[0] for branch in branches)])


def _distance(problems: list[Problem]) -> tuple[int, int]:
    # A wrong constant, such as the `kind` of a tagged union, says that another member was meant.
    constants = sum(bool(re.fullmatch(f"{_EXPECTED}'[^']*'", problem.message)) for problem in problems)
    return constants, len(problems)


def _either(mismatches: Iterable[Problem]) -> Problem:
    listed = list(mismatches)
    kinds = dict.fromkeys(problem.message.removeprefix(_EXPECTED) for problem in listed)
    return replace(listed[0], message=_EXPECTED + " or ".join(kinds))


def _step(part: str | int) -> str:
    if isinstance(part, str) and part.isidentifier():
        return f".{part}"
    return f"[{json.dumps(part, ensure_ascii=False)}]"
