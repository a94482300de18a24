"""What the generated code of a workflow uses."""

from agentc_runtime._agent.definition.context import RunInfo
from agentc_runtime._api.workflow import OptionalDepsWorkflow, Workflow
from agentc_runtime._messages.errors import StepFailed
from agentc_runtime._workflow.config import Ask
from agentc_runtime._workflow.steps import Flow
from agentc_runtime._workflow.values import Branch, Members

__all__ = ["Ask", "Branch", "Flow", "Members", "OptionalDepsWorkflow", "RunInfo", "StepFailed", "Workflow"]
