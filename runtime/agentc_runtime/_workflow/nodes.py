"""The nodes of a workflow, for a caller who takes them one at a time."""

from dataclasses import dataclass

from agentc_runtime._messages.events import StepKind


@dataclass(frozen=True, slots=True, kw_only=True)
class StepNode:
    """A step that is about to run. `name` is its id if it has one, and `path` adds the rounds and items around it."""

    path: str
    name: str
    kind: StepKind
