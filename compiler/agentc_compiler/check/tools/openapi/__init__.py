"""The operations of an OpenAPI document, as tools."""

from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.offer import Offer
from agentc_compiler.load.codes import NOT_SUPPORTED
from agentc_compiler.load.toolset_spec import ToolsetSpec
from agentc_compiler.nodes import Scalar


def openapi_offer(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> Offer | None:
    signatures.report.error(NOT_SUPPORTED, key.span, "this version of agentc cannot build 'openapi'", "remove it")
    return None
