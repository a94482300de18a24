"""Checks a tool that is another agent."""

from agentc_compiler.check.checked import ToolSource, Typed
from agentc_compiler.check.codes import MISPLACED_KEY, MISPLACED_TYPE
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.sub_agent.copies import Copies
from agentc_compiler.check.tools.sub_agent.deps import check_call
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.ir.types import FILE, STRING, Field, ObjectDefinition, reachable
from agentc_compiler.load.tool_spec import ToolSpec
from agentc_compiler.names import class_name
from agentc_compiler.nodes import Scalar

_PROMPT = Field("prompt", "prompt", STRING, description="The request, with everything needed to carry it out.")


def sub_agent_source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource | None:
    for name in ("params", "params_schema", "returns"):
        if spec.has(name):
            message = f"the agent's own {'output is the result' if name == 'returns' else 'input is the params'}"
            signatures.report.error(MISPLACED_KEY, spec.key_span(name), message, f"remove '{name}'")
    with signatures.report.catching():
        return _source(key, spec, signatures)
    return None


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource | None:
    assert spec.agent
    callee, definitions = signatures.surroundings.agent(spec.agent, signatures.report), signatures.definitions
    if callee is None:
        return None
    table = callee.declarations.table
    copies = Copies(key.text, table, definitions)
    if callee.input is None:
        name = definitions.reserve(class_name(key.text, "args"))
        args = Typed(definitions.define(ObjectDefinition(name, (_PROMPT,), "forbid")))
    elif FILE in reachable([callee.input.type], table):
        message = f"'{callee.name}' takes a file as input, which a model cannot give"
        raise Mistake(MISPLACED_TYPE, spec.agent.span, message, "call an agent that takes text or plain fields")
    else:
        args = Typed(copies.of(callee.input.type))
    return ToolSource(
        args,
        Typed(copies.of_output(callee.output.type)),
        lambda scopes: check_call(spec, callee, args.type, scopes),
        description=(callee.description and callee.description.constant) or "",
    )
