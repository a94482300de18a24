"""An entry of `tools`, by its kind of implementation."""

from agentc_compiler.check import codes
from agentc_compiler.check.checked import Bound, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import UNREADABLE, Signatures
from agentc_compiler.check.tools.http import check_http
from agentc_compiler.check.tools.sub_agent import sub_agent_source
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Backend, External
from agentc_compiler.load.codes import MISSING_KEY
from agentc_compiler.load.tool_spec import IMPLEMENTATIONS, ToolSpec
from agentc_compiler.nodes import Scalar

BROKEN = ToolSource(UNREADABLE, UNREADABLE, lambda _: None)

_BELONGS_WITH = {"context": "python", "deps": "agent"}


def tool_source(key: Scalar, spec: ToolSpec | None, signatures: Signatures) -> ToolSource:
    if spec is None:
        return BROKEN
    _check_keys(key, spec, signatures.report)
    if spec.has("agent"):
        return (sub_agent_source(key, spec, signatures) if spec.agent else None) or BROKEN
    args, returns = signatures.params(key.text, spec), signatures.returns(key.text, spec)

    def implement(scopes: Scopes) -> Bound | Backend | None:
        if spec.python:
            return scopes.bind(spec.python, spec.context)
        if spec.http:
            return check_http(spec.http, args, scopes)
        return External() if spec.external else None

    return ToolSource(args, returns, implement)


def _check_keys(key: Scalar, spec: ToolSpec, report: Report) -> None:
    if not spec.has(*IMPLEMENTATIONS) or (spec.external is False and not spec.has("python", "http", "agent")):
        help = "add 'python: module:function', 'http', 'agent' or 'external: true'"
        report.error(MISSING_KEY, key.span, f"'{key.text}' does not say what to run", help)
        return
    for name, needed in _BELONGS_WITH.items():
        if getattr(spec, name) is not None and not spec.has(needed):
            report.error(codes.MISPLACED_KEY, spec.key_span(name), f"'{name}' goes only with '{needed}'", "remove it")
    if spec.external and spec.timeout:
        message = "a paused run waits for as long as it takes"
        report.error(codes.MISPLACED_KEY, spec.key_span("timeout"), message, "remove 'timeout'")
