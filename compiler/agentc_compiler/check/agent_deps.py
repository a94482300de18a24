"""One dep that a spec gives another agent, in a call or a handoff."""

import ast
import re

from pydantic import JsonValue

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.codes import AGENT_DEPS, MODEL_CHOOSES_HOST
from agentc_compiler.check.hosts import named_hosts
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.values.notation import ValueCompiler
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import closest
from agentc_compiler.expressions import Scope, compile_expression
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, Field, Type, describe, holds_secret, union
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.mismatch import mismatch
from agentc_compiler.types.references import record_passed
from agentc_compiler.types.subtypes import Subtyping

_PLAIN_WORDS = re.compile(r"https?://\S+|[\w.+-]+@[\w.-]+|(?:[\w ,!?/-]|\.(?!\w))+")


def checked_dep(node: Node, field: Field, callee: CheckedAgent, args: Type, scopes: Scopes) -> Compiled | None:
    scope, table = scopes.scope({"args": args}), callee.declarations.table
    wanted = field.type if field.required else union(field.type, NULL)
    if not isinstance(node, Scalar) or _is_written_as_a_value(node, scope):
        errors, compiler = scopes.report.error_count, ValueCompiler(scope, scopes.report, table)
        part = compiler.part(node, wanted, f"the dep '{field.name}' of '{callee.name}'")
        return compiler.finish(node, part) if scopes.report.error_count == errors else None
    if (found := compile_expression(node, scope, scopes.report)) is None:
        return None
    code, type_ = found
    record_passed(scopes.report, (type_, scope.table), (wanted, table))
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


def _is_written_as_a_value(text: Scalar, scope: Scope) -> bool:
    """A template, or plain words that are no expression and do not look like a slip in one."""
    if compile_expression(text, scope, Report()) is not None:
        return False
    if text.value is None or "{{" in text.text or "{%" in text.text:
        return True
    fields = (name for type_ in scope.names.values() for name in kinds.fields(type_, scope.table))
    first = re.split(r"\W", text.text)[0]
    return bool(_PLAIN_WORDS.fullmatch(text.text)) and not closest(first, [*scope.names, *fields])


def steering_deps(code: Compiled, name: str, callee: CheckedAgent, scopes: Scopes) -> frozenset[str]:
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
