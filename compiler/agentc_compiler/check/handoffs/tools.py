"""The tool of each handoff, as far as it is known without the other agent."""

import re

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.naming import DeclaredTool
from agentc_compiler.ir.handoffs import Transfer
from agentc_compiler.ir.implementation import Callee
from agentc_compiler.ir.types import STRING, ObjectDefinition
from agentc_compiler.python.names import class_name, legal_name
from agentc_compiler.spec.handoff import HandoffSpec
from agentc_compiler.spec.reading.values import ReadContext
from agentc_compiler.syntax.nodes import Scalar


def tool_name(agent: Scalar) -> str:
    is_plain = re.fullmatch(r"[A-Za-z0-9_-]+", agent.text)
    return f"transfer_to_{agent.text if is_plain else legal_name(agent.text, 'agent')}"


def transfer_tool(agent: Scalar, spec: HandoffSpec | None, signatures: Signatures) -> DeclaredTool:
    name, definitions = tool_name(agent), signatures.definitions
    args = definitions.define(ObjectDefinition(definitions.reserve(class_name(name, "args")), (), "forbid"))
    unlinked = Transfer(Callee(agent.text, legal_name(agent.text, "agent"), (), False, frozenset()))
    description = f"Hand the conversation over to the agent '{agent.text}'."
    source = ToolSource(ResolvedType(args), ResolvedType(STRING), lambda _: unlinked, description)
    return DeclaredTool(
        name, agent.span, spec.tool_options(ReadContext(signatures.report, "")) if spec else None, source
    )
