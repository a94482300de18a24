"""What the generated code of an agent with handoffs uses."""

from agentc_runtime._agent.definition.config import Handoffs, HandoffTarget
from agentc_runtime._agent.definition.handoffs import OutputForm
from agentc_runtime._agent.loop.transfer import Transfer

__all__ = ["HandoffTarget", "Handoffs", "OutputForm", "Transfer"]
