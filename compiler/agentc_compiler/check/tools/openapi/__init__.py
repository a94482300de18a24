"""The operations of an OpenAPI document, as tools."""

from functools import partial

from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.offer import Offer
from agentc_compiler.check.tools.openapi.document import Document
from agentc_compiler.check.tools.openapi.toolset import Toolset
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load.toolset_spec import ToolsetSpec
from agentc_compiler.nodes import Scalar


def openapi_offer(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> Offer | None:
    assert spec.openapi
    try:
        document = Document(spec.openapi, signatures.surroundings.files)
        operations = document.operations(signatures.report)
    except Mistake as mistake:
        signatures.report.add(mistake.diagnostic)
        return None
    toolset = Toolset(key, spec, document, signatures)
    return {name: partial(toolset.tool, name, found) for name, found in operations.items()}
