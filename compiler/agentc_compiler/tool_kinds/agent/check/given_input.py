"""The fields of an agent's input that a tool's author fills in, in place of the model."""

from collections.abc import Sequence

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.expressions import compile_value
from agentc_compiler.ir.address import Pairs
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import FILE, NULL, Field, Type, describe, reachable, sole_object, union
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.tool_kinds.agent.codes import AGENT_INPUT
from agentc_compiler.types import kinds
from agentc_compiler.types.codes import MISPLACED_TYPE
from agentc_compiler.types.references import record_names, record_passed
from agentc_compiler.types.subtypes import Subtyping


def fields_for_the_model(spec: ToolSpec, callee: CheckedAgent) -> list[Field] | None:
    """None if the model writes the whole input. Raises `Mistake`."""
    assert spec.agent
    table, fields = callee.declarations.table, {field.name: field for field in _fields(callee)}
    given = spec.input.keys if spec.input else {}
    for name, key in given.items():
        if name not in fields:
            message = f"the input of '{callee.name}' has no field '{name}'"
            help = suggestion(name, fields, "remove it, or declare it under 'input' in that agent's own spec")
            raise Mistake(AGENT_INPUT, key.span, message, help)
    left = [field for name, field in fields.items() if name not in given]
    types = [field.type for field in left] if fields or callee.input is None else [callee.input.type]
    if FILE in reachable(types, table):
        first = next((field.name for field in left if FILE in reachable([field.type], table)), None)
        help = f'pass one on, as in input: {{{first}: "{{{{ input.{first} }}}}"}}'
        message = f"'{callee.name}' takes a file as input, which a model cannot give"
        raise Mistake(MISPLACED_TYPE, spec.agent.span, message, help if first else "give its input named fields")
    return left if given else None


def check_input(spec: ToolSpec, callee: CheckedAgent, args: Type, scopes: Scopes) -> Pairs:
    record_names(scopes.report, spec.input, _fields(callee), callee.declarations.table)
    given: dict[str, Compiled] = {}
    for field in _fields(callee):
        if spec.input and (node := spec.input.values.get(field.name)):
            with scopes.report.catching():
                if code := _value(node, field, callee, args, scopes):
                    given[field.name] = code
    return tuple(given.items())


def _fields(callee: CheckedAgent) -> Sequence[Field]:
    definition = sole_object(callee.input.type, callee.declarations.table) if callee.input else None
    return definition.fields if definition else ()


def _value(node: Node, field: Field, callee: CheckedAgent, args: Type, scopes: Scopes) -> Compiled | None:
    example = f'"{{{{ input.{field.name} }}}}"'
    if not isinstance(node, Scalar) or not isinstance(node.value, str):
        message = f"'{field.name}' takes text, or an expression in braces"
        raise Mistake(AGENT_INPUT, node.span, message, f'write it like {example} or "{{{{ [1, 2] }}}}"')
    scope, table = scopes.scope({"args": args}), callee.declarations.table
    if (found := compile_value(node, scope, scopes.report)) is None:
        return None
    code, type_ = found
    wanted = field.type if field.required else union(field.type, NULL)
    record_passed(scopes.report, (type_, scope.table), (wanted, table))
    if not Subtyping(scope.table, table, by_shape=True).holds(type_, wanted):
        words, given = describe(field.type, table), describe(kinds.widened(type_, scope.table), scope.table)
        message = f"'{callee.name}' needs '{field.name}' to be {words}, but this is {given}"
        help = "declare the two alike" if "{{" in node.text else f"put an expression in braces, as in {example}"
        raise Mistake(AGENT_INPUT, node.span, message, help)
    return code
