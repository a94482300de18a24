"""Checks an `external` tool."""

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.spec.codes import MISPLACED_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.external.implementation import ExternalCall
from agentc_compiler.types.references import record_fixed


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    if spec.external and spec.timeout:
        message = "a paused run waits for as long as it takes"
        signatures.report.error(MISPLACED_KEY, spec.key_span("timeout"), message, "remove 'timeout'")
    args, returns = signatures.params(key.text, spec), signatures.returns(key.text, spec)
    record_fixed(
        signatures.report, args.type, signatures.definitions.table, f"is read by whoever carries out '{key.text}'"
    )
    return ToolSource(args, returns, lambda _: ExternalCall() if spec.external else None)


CHECK_TOOL: CheckTool = _source
