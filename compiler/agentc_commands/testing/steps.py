"""The steps of a workflow under test: the values that are given for them, and those that they end with."""

from collections.abc import Mapping
from types import SimpleNamespace

from agentc_compiler.ir.tests import SpecTest, StepCase
from agentc_compiler.ir.workflow import Workflow


class GivenSteps:
    def __init__(self, test: SpecTest) -> None:
        self._test = test
        self.unused = [*test.step_cases, *test.steps]

    def case_for(self, name: str, path: str) -> StepCase | None:
        """None if the step is to run. Cases that match are used in turn, and the last of them stays."""
        index = index_in(path)
        own = [case for case in self._test.step_cases if case.step == name]
        matching = (
            [case for case in own if case.index is not None and case.index == index]
            or [case for case in own if case.index is None]
            or [case for case in self._test.steps if case.step == name]
        )
        for case in matching:
            if case in self.unused:
                self.unused.remove(case)
                return case
        return matching[-1] if matching else None


def index_in(path: str) -> int | None:
    """The innermost round or item that a step's path names."""
    return next((int(part) for part in reversed(path.split(".")) if part.isdecimal()), None)


def ended_steps(workflow: Workflow, by_path: Mapping[str, object]) -> SimpleNamespace:
    """What `steps` stands for in a compiled expression, from what `Effects.step_values` was given."""
    by_id = {path.rpartition(".")[2]: value for path, value in by_path.items()}
    return SimpleNamespace(**{variable: by_id.get(name) for name, variable in workflow.watched.items()})
