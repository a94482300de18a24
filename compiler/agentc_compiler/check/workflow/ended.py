"""`steps` for an expression that judges a whole run, once it has ended."""

from collections.abc import Iterator

from agentc_compiler.check.workflow.codes import UNKNOWN_STEP
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.expressions.context import Binding, Group
from agentc_compiler.expressions.limits import ASSUMED_SIZE
from agentc_compiler.ir.types import NULL, TypeTable
from agentc_compiler.ir.workflow import Block, ForEach, Step, Workflow
from agentc_compiler.types import kinds


class EndedSteps:
    """A run can end anywhere, so every step may be missing, as an entry of a map may be."""

    def __init__(self, workflow: Workflow, table: TypeTable) -> None:
        self._table = table
        self._all = [*workflow.block.walk()]
        self._seen = [*_outside_items(workflow.block)]
        self.read: dict[str, str] = {}
        """The variable of each id that has been asked for."""
        self.group = Group(self._binding, [step.id for step in self._seen if step.id])

    def _binding(self, name: str, span: Span) -> Binding:
        """Raises `Mistake`."""
        found = [(step.variable, step.named_at) for step in self._seen if step.id == name and step.variable]
        if not found:
            raise Mistake(UNKNOWN_STEP, span, *self._why_unseen(name))
        self.read[name] = found[0][0].name
        given = [each for variable, _ in found for each in kinds.members(variable.type, self._table) if each != NULL]
        code, type_ = f"steps.{self.read[name]}", kinds.either(*given or [NULL])
        return Binding(code, type_, ASSUMED_SIZE, ASSUMED_SIZE, defined_at=found[0][1], guards=(f"{code} is not None",))

    def _why_unseen(self, name: str) -> tuple[str, str]:
        if any(step.id == name for step in self._seen):
            return f"the step '{name}' has no value", "name another step"
        if any(step.id == name for step in self._all):
            help = "give the 'for_each' an id: its value is the list of what its last step gave"
            return f"'{name}' is inside a 'for_each', where it has a value for each item", help
        ids = [step.id for step in self._seen if step.id]
        return f"no step has the id '{name}'", suggestion(name, ids, f"give a step the key 'id: {name}'")


def _outside_items(block: Block) -> Iterator[Step]:
    for step in block.steps:
        yield step
        for inner in step.blocks[isinstance(step.action, ForEach) :]:
            yield from _outside_items(inner)
