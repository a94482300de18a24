"""What can be told of the steps without their types: their size, their keys, their ids and their names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentc_compiler.check.workflow import codes
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.codes import INVALID_NAME, INVALID_VALUE, MISPLACED_KEY, MISSING_KEY
from agentc_compiler.spec.steps import COMPANIONS, KINDS, StepSpec
from agentc_compiler.syntax.codes import TOO_LARGE
from agentc_compiler.syntax.nodes import Scalar

MAX_STEPS = 1_000
MAX_CASES = 100
MAX_DEPTH = 16
"""Python allows 20 nested blocks. A step takes one, and one more each for `repeat`, `when` and `on_error`."""
_LONGEST_ID = 60
_NEEDED = {
    "if": ("then", "the steps that run if the condition holds"),
    "match": ("cases", "a list of steps for each value"),
    "for_each": ("steps", "the steps that run for each item"),
    "repeat": ("steps", "the steps that run in each round"),
    "ask": ("id", "a name for the answer"),
}


@dataclass(frozen=True)
class Placed:
    spec: StepSpec
    around: tuple[StepSpec, ...]
    """The steps that it is inside, from the outermost."""


class Outline:
    """Raises `Mistake` past a limit."""

    def __init__(self, steps: Sequence[StepSpec], report: Report) -> None:
        self._report = report
        self.steps: list[Placed] = []
        self._measure(steps, (), 0)
        self.ids: dict[str, list[Placed]] = {}
        for placed in self.steps:
            self._check_keys(placed)
            if placed.spec.id:
                self.ids.setdefault(placed.spec.id.text, []).append(placed)
        self._claim_ids(steps)
        self._names = dict(self._made_up_names())

    def name(self, step: StepSpec) -> str:
        return step.id.text if step.id else self._names[id(step)]

    def _measure(self, steps: Sequence[StepSpec], around: tuple[StepSpec, ...], depth: int) -> None:
        for step in steps:
            self.steps.append(Placed(step, around))
            own = depth + 1 + sum(map(step.has, ("repeat", "when", "on_error")))
            help = "move some of them to a workflow of their own, and run that with 'agent: NAME'"
            if len(self.steps) > MAX_STEPS:
                raise Mistake(TOO_LARGE, step.span(), f"this workflow has more than {MAX_STEPS:,} steps", help)
            if own > MAX_DEPTH:
                message = f"steps are nested more than {MAX_DEPTH} deep, counting each 'repeat', 'when' and 'on_error'"
                raise Mistake(TOO_LARGE, step.span(), message, help)
            if len(list(step.cases or ())) > MAX_CASES:
                message = f"this 'match' has more than {MAX_CASES} cases"
                raise Mistake(TOO_LARGE, step.key_span("cases"), message, "move some to a 'match' under its 'else'")
            for inner in [*step.branches, step.handler]:
                self._measure(inner, (*around, step), own)

    def _check_keys(self, placed: Placed) -> None:
        step, report, kind = placed.spec, self._report, placed.spec.kind
        for key in ("id", "as_", "thread"):
            if name := getattr(step, key):
                self._check_name(name, is_variable=key == "as_")
        if not step.has(*KINDS) and not step.explained_keys:
            likely = [kinds[0] for name, kinds in COMPANIONS.items() if step.has(name)]
            help = f"add '{likely[0]}', or remove the dash if this belongs to the step above" if likely else None
            report.error(codes.INVALID_STEP, step.span(), "this step does nothing", help or f"add {listing(KINDS)}")
        if kind is None:
            return
        for name, kinds in COMPANIONS.items():
            if kind not in kinds and name in {key.text for key in step.written_keys}:
                message = f"'{name}' goes only with {listing(kinds)}"
                report.error(MISPLACED_KEY, step.key_span(name), message, _in_place_of(name, kind))
        if kind in _NEEDED and not step.has(_NEEDED[kind][0]):
            name, what = _NEEDED[kind]
            help = f"add '{name}', with {what}"
            if kind == "if":
                help += "; to run one step only at times, give it 'when: CONDITION'"
            report.error(MISSING_KEY, step.key_span(kind), f"this '{kind}' has no '{name}'", help)
        for name in ("steps", "parallel"):
            if step.is_empty_list(name):
                report.error(INVALID_VALUE, step.span(name), "the list has no step", "add one, or remove this step")
        if kind == "ask" and step.has("timeout"):
            message = "a paused run keeps no clock, so a question cannot time out"
            report.error(MISPLACED_KEY, step.key_span("timeout"), message, "remove it")
        outer = next((each.kind for each in _running(placed) if each.kind in ("for_each", "parallel")), None)
        if kind == "return" and outer:
            help = "end with 'value' here, and put the 'return' after it; to stop the whole run, write 'fail'"
            report.error(codes.INVALID_STEP, step.key_span(kind), f"'return' cannot stand inside '{outer}'", help)

    def _check_name(self, name: Scalar, *, is_variable: bool) -> None:
        word = name.text if is_variable else name.text.replace("-", "_")
        if not word.isidentifier() or len(word) > _LONGEST_ID:
            message = f"a name is one word of at most {_LONGEST_ID} letters, digits and _, and starts with a letter"
            help = f"write '{legal_name(name.text, 'step')[:_LONGEST_ID]}'"
            self._report.error(INVALID_NAME, name.span, message, help)

    def _claim_ids(self, steps: Sequence[StepSpec]) -> dict[str, Scalar]:
        claimed: dict[str, Scalar] = {}
        for step in steps:
            in_branches = {name: at for branch in step.branches for name, at in self._claim_ids(branch).items()}
            own = [step.id] if step.id else []
            for name in [*own, *in_branches.values(), *self._claim_ids(step.handler).values()]:
                if name.text in claimed:
                    message = f"the step on line {claimed[name.text].span.line} is already called '{name.text}'"
                    self._report.error(codes.DUPLICATE_STEP, name.span, message, "give one of them another id")
                claimed.setdefault(name.text, name)
        return claimed

    def _made_up_names(self) -> Iterator[tuple[int, str]]:
        taken, counts = {*self.ids}, Counter[str]()
        for step in (placed.spec for placed in self.steps if not placed.spec.id):
            runs = step.agent or step.tool
            name = stem = legal_name(runs.text, "step") if runs else step.kind or "step"
            while name in taken:
                counts[stem] += 1
                name = f"{stem}_{counts[stem] + 1}"
            taken.add(name)
            yield id(step), name


def _running(placed: Placed) -> Iterator[StepSpec]:
    """The steps around it that are still running, unlike one whose `on_error` it is in."""
    for outer, inner in zip(placed.around, (*placed.around[1:], placed.spec), strict=False):
        if not any(inner is each for each in outer.handler):
            yield outer


def _in_place_of(name: str, kind: str) -> str:
    if kind == "tool" and name in ("prompt", "input"):
        return "write 'args' for what the tool is given"
    if kind == "agent" and name == "args":
        return "write 'prompt' or 'input' for what the agent is given"
    if kind == "if" and name == "steps":
        return "write 'then'"
    return "move it to a step inside this one, or remove it" if name == "retries" else "remove it"
