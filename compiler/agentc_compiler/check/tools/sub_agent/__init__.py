"""Checks an `agent` tool."""

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.load.codes import NOT_SUPPORTED
from agentc_compiler.load.tool_spec import ToolSpec
from agentc_compiler.nodes import Scalar


def sub_agent_source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource | None:
    signatures.report.error(NOT_SUPPORTED, key.span, "this version of agentc cannot build 'agent'", "remove it")
    return None
