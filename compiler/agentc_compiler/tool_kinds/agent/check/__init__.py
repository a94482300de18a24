"""Checks a tool that is another agent."""

from dataclasses import replace

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.ir.types import (
    NULL,
    STRING,
    Field,
    Named,
    ObjectDefinition,
    alternatives,
    sole_object,
)
from agentc_compiler.python.names import class_name
from agentc_compiler.spec.codes import MISPLACED_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.cursor import want
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.agent.check.copies import TypeCopier
from agentc_compiler.tool_kinds.agent.check.deps import check_call
from agentc_compiler.tool_kinds.agent.check.given_input import check_input, fields_for_the_model
from agentc_compiler.tool_kinds.agent.implementation import AgentCall
from agentc_compiler.tool_kinds.agent.keys import AgentKeys

_PROMPT = Field("prompt", "prompt", STRING, description="The request, with everything needed to carry it out.")


def _check(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource | None:
    if not spec.agent:
        return None
    for name in AgentKeys.decides:
        if spec.has(name):
            message = f"the agent's own {'output is the result' if name == 'returns' else 'input is the params'}"
            signatures.report.error(MISPLACED_KEY, spec.key_span(name), message, f"remove '{name}'")
    with signatures.report.catching():
        return _source(key, spec, signatures)
    return None


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource | None:
    assert spec.agent
    callee, definitions = signatures.project_context.agent(spec.agent, signatures.report), signatures.definitions
    if callee is None:
        return None
    table = callee.declarations.table
    want(spec.deps, callee.declarations.deps.type, table)
    if callee.input:
        want(spec.input, callee.input.type, table, takes_templates=True)
    copies = TypeCopier(key.text, table, definitions)
    wrapped = False

    def only(*fields: Field) -> ResolvedType:
        name = definitions.reserve(class_name(key.text, "args"))
        return ResolvedType(definitions.define(ObjectDefinition(name, fields, "forbid")))

    if (left := fields_for_the_model(spec, callee)) is not None:
        args = only(*(replace(field, type=copies.of(field.type)) for field in left))
    elif callee.input is None:
        args = only(_PROMPT)
    elif definition := sole_object(callee.input.type, table):
        args = ResolvedType(copies.of(Named(definition.name)))
    else:
        required = NULL not in alternatives(callee.input.type, table)
        args, wrapped = only(Field("input", "input", copies.of(callee.input.type), required)), True

    def implementation(scopes: Scopes) -> AgentCall | None:
        given = check_input(spec, callee, args.type, scopes)
        call = check_call(spec, callee, args.type, scopes, wrapped=wrapped)
        return call and replace(call, input=given)

    return ToolSource(
        args,
        ResolvedType(copies.of_output(callee.output.type)),
        implementation,
        description=(callee.description and callee.description.constant) or "",
    )


CHECK_TOOL: CheckTool = _check
