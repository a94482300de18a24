"""Tools, in two passes: first their types, and then their expressions, which may use any tool's types."""

from collections.abc import Iterable
from dataclasses import replace

from agentc_compiler.check.checked import CheckedTool, Declarations, ToolSignature
from agentc_compiler.check.codes import NO_DESCRIPTION
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.naming import DeclaredTool, name_tools
from agentc_compiler.check.tools.single import tool_source
from agentc_compiler.check.tools.toolsets import toolset_tools
from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions.cursor import Around
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.spec.capability import all_entries, inline_bundles
from agentc_compiler.spec.codes import INVALID_VALUE, MISSING_KEY
from agentc_compiler.spec.module import ModuleSpec
from agentc_compiler.syntax.cursor import tell
from agentc_compiler.types.references import record


def declare_tools(spec: ModuleSpec, signatures: Signatures, transfers: Iterable[DeclaredTool] = ()) -> Declarations:
    known = signatures.imports.whole and all(shared.declarations.tools_known for shared, _ in signatures.imports.files)
    known &= None not in all_entries(spec.capabilities)
    declared: list[DeclaredTool] = []
    for bundle in [None, *inline_bundles(spec.capabilities)]:
        owner = bundle or spec
        known &= not any(owner.has(key) and getattr(owner, key) is None for key in ("tools", "toolsets"))
        for key, tool in owner.tools or ():
            declared.append(DeclaredTool(key.text, key.span, tool, tool_source(key, tool, signatures), bundle))
        for key, toolset in owner.toolsets or ():
            found = toolset_tools(key, toolset, signatures) if toolset else None
            known &= found is not None
            defers = bool(toolset and toolset.defer_loading)
            declared += (replace(each, bundle=bundle, toolset_defers=defers) for each in found or ())
    declared += transfers
    return signatures.finish(name_tools(declared, signatures.imports, signatures.report), tools_known=known)


def check_tools(
    declarations: Declarations, scopes: Scopes, report: Report, *, for_a_model: bool = True
) -> list[CheckedTool]:
    return [tool for signature in declarations.tools if (tool := _check_tool(signature, scopes, report, for_a_model))]


def _check_tool(signature: ToolSignature, scopes: Scopes, report: Report, for_a_model: bool) -> CheckedTool | None:
    record(report, "tool", signature.name, signature.span, signature.span)
    options = signature.options
    if options:
        tell(options.span(), lambda: Around(options.span().start, scopes.scope({"args": signature.source.args.type})))
    checks = scopes.checks(options.checks if options else None, args=signature.source.args.type)
    approval = _approval(signature, scopes)
    when = scopes.condition(options.when) if options and options.when else None
    prepare = scopes.bind(options.preparer, context=True) if options and options.preparer else None
    if options and options.include_return_schema and signature.source.returns is None:
        message = f"'{signature.name}' does not say what it returns"
        report.error(MISSING_KEY, options.key_span("include_return_schema"), message, "add 'returns', or remove this")
    implementation = signature.source.implement(scopes)
    unreadable = options is not None and options.has("description") and options.description is None
    if implementation and for_a_model and not signature.description and not unreadable:
        help = "add 'description', saying what it does and when to use it"
        report.warning(NO_DESCRIPTION, signature.span, f"the model is told nothing about '{signature.name}'", help)
    return CheckedTool(signature, implementation, checks, approval, when, prepare) if implementation else None


def _approval(signature: ToolSignature, scopes: Scopes) -> Compiled | bool:
    written = signature.options.approval if signature.options else None
    if written is None or isinstance(written.value, bool):
        return bool(written and written.value)
    rule = scopes.condition(written, args=signature.source.args.type)
    if rule and not rule.uses - {"filters"}:
        help = "write true, false or a condition without quotes around it, such as args.amount > 100"
        scopes.report.error(INVALID_VALUE, written.span, "this rule is the same for every call", help)
    return rule or True
