"""The operations of an OpenAPI document, as tools."""

from functools import partial

from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckToolset, Offer
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.openapi.check.document import Document
from agentc_compiler.tool_kinds.openapi.check.toolset import Toolset


def _offer(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> Offer | None:
    assert spec.openapi
    try:
        document = Document(spec.openapi, signatures.project_context.files)
        operations = document.operations(signatures.report)
    except Mistake as mistake:
        signatures.report.add(mistake.diagnostic)
        return None
    toolset = Toolset(key, spec, document, len(operations), signatures)
    return {name: partial(toolset.tool, name, found) for name, found in operations.items()}


CHECK_TOOLSET: CheckToolset = _offer
