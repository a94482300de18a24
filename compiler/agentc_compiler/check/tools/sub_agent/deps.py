"""The deps that a tool gives its agent."""

import ast

from pydantic import JsonValue

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.mismatch import mismatch
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.subtypes import Subtyping
from agentc_compiler.check.templates import compile_expression, kinds
from agentc_compiler.check.tools.http.address import named_hosts
from agentc_compiler.check.tools.http.codes import MODEL_CHOOSES_HOST
from agentc_compiler.check.tools.sub_agent.codes import AGENT_DEPS
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.agent import host_deps, waits
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, Field, Type, describe, holds_secret, union
from agentc_compiler.load.tool_spec import ToolSpec
from agentc_compiler.nodes import Node, Scalar


def check_call(spec: ToolSpec, callee: CheckedAgent, args: Type, scopes: Scopes) -> SubAgent | None:
    report, errors = scopes.report, scopes.report.error_count
    fields = kinds.fields(callee.declarations.deps.type, callee.declarations.table)
    steering = frozenset().union(*(host_deps(tool.implementation) for tool in callee.all_tools))
    given: dict[str, Compiled] = {}
    passed_on: set[str] = set()
    for name, node in spec.deps.values.items() if spec.deps else ():
        with report.catching():
            if name not in fields:
                assert spec.deps
                help = suggestion(name, fields, "remove it")
                raise Mistake(AGENT_DEPS, spec.deps.keys[name].span, f"'{callee.name}' has no dep '{name}'", help)
            if code := _expression(node, fields[name], callee, args, scopes):
                given[name] = code
                if fields[name].is_among(steering):
                    passed_on |= _steering_deps(code, name, callee, scopes)
    missing = [name for name, field in fields.items() if field.required and name not in given]
    if missing and report.error_count == errors and (spec.deps or not spec.has("deps")):
        example = ", ".join(f"{name}: deps.{name}" for name in missing)
        message = f"'{callee.name}' needs the dep '{missing[0]}'"
        report.error(AGENT_DEPS, spec.span("agent"), message, f"give it under 'deps', as in deps: {{{example}}}")
    if report.error_count > errors:
        return None
    can_pause = any(tool.approval or waits(tool.implementation) for tool in callee.all_tools)
    return SubAgent(callee.name, callee.module, tuple(given.items()), can_pause, frozenset(passed_on))


def _expression(node: Node, field: Field, callee: CheckedAgent, args: Type, scopes: Scopes) -> Compiled | None:
    if not isinstance(node, Scalar):
        message = f"'{field.name}' takes an expression"
        raise Mistake(AGENT_DEPS, node.span, message, "put it in quotes, as in \"['a', 'b']\"")
    scope, table = scopes.scope({"args": args}), callee.declarations.table
    if (found := compile_expression(node, scope, scopes.report)) is None:
        return None
    code, type_ = found
    wanted = field.type if field.required else union(field.type, NULL)
    if not code.uses and not holds_secret(wanted, table) and (fixed := _fixed(code)):
        if reason := mismatch(json_schema(wanted, table), fixed[0]):
            message = f"this does not fit the dep '{field.name}' of '{callee.name}': {reason}"
            raise Mistake(AGENT_DEPS, node.span, message, f"give a value of type {describe(field.type, table)}")
    elif not Subtyping(scope.table, table, by_shape=True).holds(type_, wanted):
        words, given = describe(field.type, table), describe(kinds.widened(type_, scope.table), scope.table)
        limits = ", within its limits" if words == given else ""
        message = f"'{callee.name}' needs '{field.name}' to be {words}{limits}, but this is {given}"
        help = (
            "add '| default(...)'" if given == f"optional {words}" else "declare the two alike, or give another value"
        )
        raise Mistake(AGENT_DEPS, node.span, message, help)
    return code


def _steering_deps(code: Compiled, name: str, callee: CheckedAgent, scopes: Scopes) -> frozenset[str]:
    if chooser := min(code.uses & {"args", "input"}, default=None):
        message = f"'{name}' decides which host '{callee.name}' calls, so it cannot come from '{chooser}'"
        raise Mistake(MODEL_CHOOSES_HOST, code.span, message, "take it from 'deps', or write it out")
    for host in named_hosts(_fixed(code)):
        scopes.project.policy.refuse_host(host, code.span)
    return code.deps_read


def _fixed(code: Compiled) -> list[JsonValue]:
    """Its value, if it is written out."""
    try:
        return [ast.literal_eval(code.expression or "")]
    except ValueError:
        return []
