"""What a run's messages leave out: what came of decided calls at any depth, and a workflow's steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agentc_runtime._agent.loop.decisions import CallOutcome
from agentc_runtime._agent.state import WorkflowState


@dataclass(frozen=True, kw_only=True)
class DecidedCall:
    """A call that was pending, as it was shown."""

    id: str
    args_json: str
    description: str | None = None
    is_external: bool = False
    """Such a call is never carried out here. Once approved, it waits for its result."""
    outcome: CallOutcome = "unknown"
    """It counts only if the call was approved."""
    message: str = ""


@dataclass(frozen=True)
class EndedStep:
    path: str
    does: str
    state: Literal["done", "failed", "denied"] = "done"
    message: str = ""


def ended_steps(workflow: WorkflowState | None) -> Iterator[EndedStep]:
    """Only a workflow that can pause remembers them."""
    for path, step in workflow.finished.items() if workflow else ():
        if path.endswith(" failed"):
            yield EndedStep(path.removesuffix(" failed"), "", "denied" if step.denied else "failed", str(step.value))
        else:
            yield EndedStep(path, step.does)
