"""A workflow's steps as async functions."""

from agentc_compiler.emit.workflow.steps import write_steps
from agentc_compiler.emit.workflow.values import WorkflowWriter

__all__ = ["WorkflowWriter", "write_steps"]
