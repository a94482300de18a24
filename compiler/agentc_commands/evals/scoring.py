"""Works out an eval's expressions: scores for a run, and requirements for a variant."""

import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache
from textwrap import indent
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

from pydantic_core import to_jsonable_python

from agentc_commands.evals.results import Mark, Requirement
from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.ir.evals import Eval, Score
from agentc_runtime.compiled import filters
from agentc_runtime.for_commands import json_text


def run_body(body: str, names: dict[str, Any]) -> Any:
    """The compiler wrote this Python, for these names."""
    return FunctionType(_function(body), names)()


@cache
def _function(body: str) -> CodeType:
    module = compile(f"def score():\n{indent(body, '    ')}", "<eval>", "exec")
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def mark(score: Score, names: dict[str, Any]) -> Mark:
    """Raises whatever the expression does. A number that is missing has no value."""
    value = run_body(score.code.body, names)
    if score.kind == "boolean":
        expected, predicted = (_label(code, names) for code in score.labels) if score.labels else (None, None)
        return Mark(bool(value), None, expected, predicted)
    if value is not None and not math.isfinite(value):
        raise ValueError("it is not a finite number")
    return Mark(None if value is None else float(value))


def failed_mark(score: Score, names: dict[str, Any], reason: str | None = None) -> Mark:
    expected = _label(score.labels[0], names) if score.labels else None
    return Mark(None if score.kind == "number" else False, reason, expected)


def _label(code: str, names: dict[str, Any]) -> str | None:
    with suppress(Exception):  # Then the score has failed too, and says why.
        value = to_jsonable_python(run_body(f"return {code}", names), by_alias=True)
        return value if isinstance(value, str) else json_text.write(value)
    return None


def requirements(
    loaded: LoadedAgent, eval_: Eval, means: Mapping[str, float | None], cost: Decimal | None, errors: int
) -> Iterator[Requirement]:
    """One that reads an unknown cost, or the mean of no rows, is not met."""
    # Rounded, since the mean of nine rows in ten has to be the 0.9 that an author writes.
    known = {s.python_name: round(mean, 12) for s in eval_.scores if (mean := means[s.name]) is not None}
    names = {
        **vars(sys.modules[loaded.module]),
        "filters": filters,
        "scores": SimpleNamespace(**known),
        "errors": errors,
    }
    if cost is not None:
        names["cost"] = float(cost)
    for each in eval_.requirements:
        found = ", ".join(f"{words} is {_shown(code, names)}" for words, code in each.operands)
        is_met = False
        with suppress(NameError, AttributeError, ArithmeticError):
            is_met = bool(run_body(each.condition.body, names))
        yield Requirement(" ".join(each.condition.source.split()), is_met, found)


def _shown(code: str, names: dict[str, Any]) -> str:
    with suppress(NameError, AttributeError, ArithmeticError):
        value = run_body(f"return {code}", names)
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    return "unknown"
