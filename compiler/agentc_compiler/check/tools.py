"""Checks on tools."""

import re

from agentc_compiler.check import codes
from agentc_compiler.check.checked import CheckedTool, Declarations, ToolSignature
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Report
from agentc_compiler.load.codes import MISSING_KEY
from agentc_compiler.load.module_spec import ModuleSpec
from agentc_compiler.nodes import Scalar

_NAME_THAT_ALL_PROVIDERS_ACCEPT = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_RESERVED = re.compile(r"final_result.*|search_tools|load_capability")


def check_tools(spec: ModuleSpec, declarations: Declarations, scopes: Scopes, report: Report) -> list[CheckedTool]:
    imported = {t.python_name: shared for shared, _ in declarations.imports.files for t in shared.declarations.tools}
    checked = []
    for (key, _), signature in zip(spec.tools or (), declarations.tools, strict=True):
        if shared := imported.get(signature.python_name):
            message = f"{shared.path} already has a tool called '{key.text}'"
            report.error(codes.NAME_CLASH, key.span, message, "rename this tool, or remove it to use that one")
        if tool := _check_tool(key, signature, scopes, report):
            checked.append(tool)
    return checked


def _check_tool(key: Scalar, signature: ToolSignature, scopes: Scopes, report: Report) -> CheckedTool | None:
    _check_name(key, report)
    spec = signature.spec
    if spec is None:
        return None
    if not spec.has("description") or (spec.description and not spec.description.text.strip()):
        help = "add 'description', saying what it does and when to use it"
        report.warning(codes.NO_DESCRIPTION, key.span, f"the model is told nothing about '{key.text}'", help)
    if not spec.has("python", "http", "agent", "external"):
        message = f"'{key.text}' does not say what to run"
        report.error(MISSING_KEY, key.span, message, "add 'python: module:function'")
    checks = scopes.checks(spec.checks, args=signature.args.type)
    implementation = scopes.bind(spec.python, spec.context) if spec.python else None
    return CheckedTool(signature, spec, implementation, checks) if implementation else None


def _check_name(key: Scalar, report: Report) -> None:
    if _RESERVED.fullmatch(key.text):
        report.error(codes.INVALID_NAME, key.span, f"agentc keeps the name '{key.text}' for itself", "choose another")
    elif not _NAME_THAT_ALL_PROVIDERS_ACCEPT.fullmatch(key.text):
        help = "use at most 64 of A-Z, a-z, 0-9, _ and -, starting with a letter, as in get_order"
        report.error(codes.INVALID_NAME, key.span, f"providers do not accept '{key.text}' as a tool's name", help)
