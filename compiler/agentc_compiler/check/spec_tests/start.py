"""What a test starts its run with."""

import json
from datetime import date

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.values import Values, json_of
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.placeholders import is_live, placeholder
from agentc_compiler.ir.types import (
    NULL,
    UNKNOWN,
    Field,
    ObjectDefinition,
    alternatives,
    holds_secret,
)
from agentc_compiler.spec.codes import INVALID_VALUE, MISSING_KEY
from agentc_compiler.spec.evals import EvalSpec
from agentc_compiler.spec.tests import TestSpec
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_runtime.for_compiler import Validator


def checked_input(name: Scalar, spec: TestSpec, agent: CheckedAgent, values: Values, report: Report) -> str:
    if not agent.spec.has("input"):
        if spec.has("input"):
            report.error(INVALID_TEST, spec.key_span("input"), "this agent takes text", "write 'prompt: TEXT' instead")
        elif not spec.has("prompt"):
            report.error(MISSING_KEY, name.span, "this test has no prompt", "add 'prompt' with the user's message")
        return "{}"
    if spec.has("prompt"):
        help = "write 'input' in place of 'prompt', with a value of the input's type"
        report.error(INVALID_TEST, spec.key_span("prompt"), "this agent takes an input, not text", help)
    given = spec.input or Mapping({}, {}, name.span)
    if agent.input and (spec.input or not spec.has("input", "prompt")):
        report.extend(values.misfits(given, agent.input, "the input"))
    return json_of(given)


def checked_deps(name: Scalar, spec: TestSpec, agent: CheckedAgent, values: Values, report: Report) -> str:
    """Only a test with real tools reads the environment, so that the others give the same result everywhere."""
    table, given = agent.declarations.table, spec.deps or Mapping({}, {}, name.span)
    definition, is_eval = table.get("Deps"), isinstance(spec, EvalSpec)
    fields = definition.fields if isinstance(definition, ObjectDefinition) else ()
    live = [field for field in fields if is_live(field, table)]
    for field in live:
        if field.name in given.keys or (field.required and spec.real_tools):
            span = given.keys[field.name].span if field.name in given.keys else spec.key_span("real_tools")
            message = f"{'an eval' if is_eval else 'a test'} cannot make the Python object '{field.name}'"
            report.error(INVALID_TEST, span, message, "remove this, and give the tools' results under 'tools'")
            return "{}"
    absent = [field for field in fields if field.name not in given.keys and field not in live]
    secrets = [field for field in absent if field.required and holds_secret(field.type, table)]
    filled = [] if spec.real_tools else [field for field in absent if field.env or field in secrets]
    if spec.deps or not spec.has("deps"):
        optional = {field.name for field in (fields if is_eval else [*live, *filled])}  # Rows may have the rest.
        report.extend(values.misfits(given, agent.declarations.deps, "'deps'", optional=optional))
    members = [json_of(given)[1:-1]] if given.values else []
    members += (f"{json.dumps(field.name)}:{_stand_in(field, agent, name, report)}" for field in filled)
    return f"{{{','.join(members)}}}"


def _stand_in(field: Field, agent: CheckedAgent, test: Scalar, report: Report) -> str:
    table = agent.declarations.table
    if field.default is not None or NULL in alternatives(field.type, table) or field.type == UNKNOWN:
        return json.dumps(field.default)
    value = placeholder(field, "deps", table)
    if Validator(json_schema(field.type, table))(value):
        message = f"no placeholder fits the dep '{field.name}'"
        report.error(INVALID_TEST, test.span, message, "give it under the test's 'deps', or give the dep 'examples'")
    return json.dumps(value)


def checked_date(today: Scalar) -> date:
    try:
        return date.fromisoformat(today.text)
    except ValueError:
        raise Mistake(INVALID_VALUE, today.span, "this is not a date", "write it as in 2026-01-31") from None
