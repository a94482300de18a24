"""Judges a finished run by a test's `expect`."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from agentc_commands.running.agents import LoadedAgent
from agentc_commands.testing.failure import Failure
from agentc_commands.testing.steps import ended_steps
from agentc_compiler.ir.tests import Expectation
from agentc_compiler.python.names import variable_name
from agentc_runtime import RunContext
from agentc_runtime.compiled import Codec, denied_calls, filters, finished_calls, run_info
from agentc_runtime.for_commands import all_tools_of, dump_output, run_of

_UNTYPED = Codec[Any](JsonValue)
_LONGEST_VALUE = 2_000


def names_after_run(
    loaded: LoadedAgent, ctx: RunContext[Any], output: object, steps: Mapping[str, object]
) -> dict[str, Any]:
    """All that an expression about a finished run can read."""
    declared = run_of(ctx).config.tools
    tools = {tool.python_name: declared[tool.name] for tool in loaded.source.all_tools if tool.name in declared}
    if team := loaded.source.handoffs:
        declared = all_tools_of(run_of(ctx))
        others = (tool for agent in team.reached for tool in agent.tools)
        tools = {python_name: declared[name] for name, python_name in others} | tools
    calls = {key: finished_calls(ctx, tool.name, tool.args, tool.returns or _UNTYPED) for key, tool in tools.items()}
    denied = {key: denied_calls(ctx, tool.name, tool.args) for key, tool in tools.items()}
    run = {"deps": ctx.deps, variable_name("input", loaded.source.types): run_of(ctx).prompt, "run": run_info(ctx)}
    run |= {"calls": SimpleNamespace(**calls), "denied": SimpleNamespace(**denied)}
    if workflow := loaded.source.workflow:
        run["steps"] = ended_steps(workflow, steps)
    # The compiler wrote this Python, for the names of the generated module.
    return {**vars(sys.modules[loaded.module]), **run, "output": output, "filters": filters}


def unmet(
    expectations: Sequence[Expectation],
    loaded: LoadedAgent,
    ctx: RunContext[Any],
    output: object,
    steps: Mapping[str, object],
) -> Iterator[Failure]:
    names = names_after_run(loaded, ctx, output, steps)
    has_failed = False
    for expectation in expectations:
        condition = expectation.condition
        try:
            if eval(f"({condition.expression})", names):
                continue
            details = list(_operands(expectation, loaded, names))
        except Exception as error:
            if has_failed:  # It relied on one that does not hold.
                continue
            details = [f"This cannot be worked out: {error}"]
        has_failed = True
        yield Failure(f"Expected {' '.join(condition.source.split())}", tuple(details), condition.span)


def _operands(expectation: Expectation, loaded: LoadedAgent, names: dict[str, Any]) -> Iterator[str]:
    for words, code in expectation.operands:
        with suppress(Exception):  # The condition was decided before it came to this one.
            value = eval(f"({code})", names)
            data = dump_output(loaded.agent, value) if words == "output" else to_jsonable_python(value, by_alias=True)
            text = json.dumps(data, ensure_ascii=False)
            yield f"{words} is {text[:_LONGEST_VALUE]}{'...' * (len(text) > _LONGEST_VALUE)}"
