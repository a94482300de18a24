"""Checks a `value` tool."""

import json
import re

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import UNREADABLE, Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.check.values.codes import VALUE_DOES_NOT_FIT
from agentc_compiler.check.values.inference import inferred
from agentc_compiler.check.values.notation import Part, ValueCompiler
from agentc_compiler.ir import types
from agentc_compiler.ir.types import UNKNOWN, Field, ObjectDefinition, Type
from agentc_compiler.python.names import class_name
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.tool_kinds.value.implementation import ValueCall
from agentc_compiler.types import kinds

_READS_RECORDS = re.compile(r"\{[{%][^}]*?(?<![\w.])(calls|denied)(?:\.\w|\[)")


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    node, args, returns = spec.value, signatures.params(key.text, spec), signatures.returns(key.text, spec, is_own=True)
    if node is None:
        return ToolSource(args, UNREADABLE, lambda _: None)
    if returns is None:
        return _with_inferred_type(key.text, node, args, signatures)

    def implement(scopes: Scopes) -> ValueCall | None:
        errors = scopes.report.error_count
        compiler = ValueCompiler(scopes.scope({"args": args.type, **scopes.records}), scopes.report)
        code = compiler.finish(node, compiler.part(node, returns.type, f"the result of '{key.text}'"))
        return ValueCall(code) if scopes.report.error_count == errors else None

    return ToolSource(args, returns, implement)


def _with_inferred_type(name: str, node: Node, args: ResolvedType, signatures: Signatures) -> ToolSource:
    """The types of `calls` depend on this one, so the value cannot read them."""
    report, definitions, scopes = signatures.report, signatures.definitions, signatures.scopes_before_tools()
    errors, compiler = report.error_count, ValueCompiler(scopes.scope({"args": args.type}), report)
    help = "add 'returns', with the type of the whole value"
    if record := _READS_RECORDS.search(json.dumps(node.plain())):
        report.error(MISSING_KEY, node.span, f"a value that reads '{record[1]}' has to state its type", help)
        return ToolSource(args, UNREADABLE, lambda _: None)

    def define(path: tuple[str, ...], fields: tuple[Field, ...]) -> Type:
        definition = ObjectDefinition(definitions.reserve(class_name(name, "result", *path)), fields)
        scopes.table[definition.name] = definition
        return definitions.define(definition)

    source, type_ = inferred(node, compiler, define)
    code, parts = compiler.finish(node, Part(source)), types.reachable([type_], scopes.table)
    if kinds.NOTHING in parts or any(isinstance(p, types.Named) and p.name not in definitions.table for p in parts):
        report.error(VALUE_DOES_NOT_FIT, node.span, "the type of this value cannot be told", help)
    if report.error_count > errors or UNKNOWN in parts:
        return ToolSource(args, UNREADABLE, lambda _: None)
    return ToolSource(args, ResolvedType(type_), lambda _: ValueCall(code))


CHECK_TOOL: CheckTool = _source
