"""Judges a finished run by a test's `expect`."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from agentc_compiler.ir.tests import Expectation
from agentc_compiler.running.agents import LoadedAgent
from agentc_compiler.testing.failure import Failure
from agentc_runtime import RunContext
from agentc_runtime._as_json import dump_output
from agentc_runtime.compiled import Codec, filters, finished_calls, run_info

_UNTYPED = Codec[Any](JsonValue)
_LONGEST_VALUE = 2_000


def unmet(
    expectations: Sequence[Expectation], loaded: LoadedAgent, ctx: RunContext[Any], output: object
) -> Iterator[Failure]:
    tools = loaded.agent._config.tools
    calls = {
        tool.python_name: finished_calls(ctx, tool.name, tools[tool.name].args, tools[tool.name].returns or _UNTYPED)
        for tool in loaded.source.all_tools
        if tool.name in tools
    }
    run = {"deps": ctx.deps, "input": ctx._run.prompt, "run": run_info(ctx), "calls": SimpleNamespace(**calls)}
    # The compiler wrote this Python, for the names of the generated module.
    names = {**vars(sys.modules[loaded.module]), **run, "output": output, "filters": filters}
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
