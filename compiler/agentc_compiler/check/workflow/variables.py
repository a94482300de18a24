"""What the expressions of a step can see, and the variables of generated code that stand for it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.workflow import codes
from agentc_compiler.check.workflow.outline import Outline
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing, suggestion
from agentc_compiler.expressions import Scope, limits
from agentc_compiler.expressions.codes import UNKNOWN_FIELD
from agentc_compiler.expressions.context import UNSETTLED, Binding, Context, Group
from agentc_compiler.expressions.facts import Facts
from agentc_compiler.expressions.values import AlreadyReported
from agentc_compiler.ir import types
from agentc_compiler.ir.types import NULL, Named, Type
from agentc_compiler.ir.workflow import DEPS, ERROR, FLOW, RUN, STEP, Closure, Variable
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.steps import StepSpec
from agentc_compiler.types import kinds
from agentc_compiler.types.definitions import Definitions

GROUPS = ("steps", "previous", "loop", "error", "run")
_OF_RUN = ("today", "usage")
_ELSEWHERE = {
    "previous": "'previous' can be used inside 'repeat'; the steps before this one are in 'steps'",
    "loop": "'loop' can be used inside 'for_each' and 'repeat'",
    "error": "'error' can be used in the steps under 'on_error'",
    "item": "'item' can be used inside a 'for_each' that has no 'as'",
    "prompt": "write 'input' and a field, since this workflow has an input",
    **dict.fromkeys(("calls", "denied", "output", "args"), "give the step an id, and write steps.ID for its value"),
    **dict.fromkeys(("step", "state", "tasks", "needs", "outputs", "context"), "write steps.ID for a step's value"),
}


@dataclass
class Round:
    """What a `repeat` carries from one round to the next."""

    step: StepSpec
    assumed: dict[str, Type] | None = None
    """The types of its steps, as far as they are known. None while it is checked for the first time."""
    read: dict[str, Variable] = field(default_factory=dict)


class Variables:
    def __init__(self, outline: Outline, scopes: Scopes, definitions: Definitions, start: tuple[str, Type]) -> None:
        self._outline = outline
        self._scopes = scopes
        self._definitions = definitions
        self._chosen: dict[object, str] = {}
        self.taken = {DEPS, RUN, FLOW, STEP, ERROR, "wf"}
        self.start = Variable(self.name("start", start[0]), start[1])
        self.types: dict[str, Type] = {DEPS: scopes.deps, self.start.name: self.start.type}
        """Of the variables that have a value here."""
        self._names = {DEPS: DEPS, start[0]: self.start.name}
        self._groups: dict[str, dict[str, str]] = {}
        self._step_variables = {name: self.name(("step", name), name) for name in outline.ids}
        self.named_at: dict[str, Span] = {}
        """Of the variables that the author has named."""
        self.rounds: list[Round] = []
        self.within: list[StepSpec] = []
        """The step that is being checked, after those around it."""
        self.unknown: set[str] = set()
        """The ids of steps that a mistake hides."""

    def name(self, key: object, wish: str) -> str:
        """The variable for `key`, which stays the same when a step is checked again."""
        if key not in self._chosen:
            wish = legal_name(wish, "step")
            name = self._definitions.reserve(f"{wish}_" if wish in self.taken or wish in ("l", "I", "O") else wish)
            self._chosen[key] = name
            self.taken.add(name)
        return self._chosen[key]

    def of_step(self, step: StepSpec) -> str:
        return self._step_variables[step.id.text] if step.id else self.name(id(step), self._outline.name(step))

    def of_id(self, name: str) -> str:
        return self._step_variables[name]

    def is_named(self, name: str) -> bool:
        return name in self._names or name in GROUPS

    @contextmanager
    def holding(self, variables: dict[str, Variable], group: str | None = None) -> Iterator[None]:
        """Makes these visible by their names, or as the fields of a group."""
        names, groups = self._names, self._groups
        codes_ = {name: variable.name for name, variable in variables.items()}
        self._names, self._groups = (names, groups | {group: codes_}) if group else (names | codes_, groups)
        self.types |= {variable.name: variable.type for variable in variables.values()}
        yield
        self._names, self._groups = names, groups
        for variable in variables.values():
            del self.types[variable.name]

    def scope(self, facts: Facts, *, decides: bool) -> Scope:
        """`decides` is for an expression that may have a say in which steps run."""
        typed = {name: self.types[variable] for name, variable in self._names.items()}
        groups = {
            "steps": Group(self._step, self._outline.ids),
            "run": Group(lambda name, span: self._run(name, span, decides), _OF_RUN),
            **{group: Group(self._fixed(group, members), members) for group, members in self._groups.items()},
            **({"previous": Group(self._previous, self._outline.ids)} if self.rounds else {}),
        }
        bindings = {name: _binding(code, typed[name], self.named_at.get(code)) for name, code in self._names.items()}
        bindings |= {name: replace(_binding("None", NULL), group=group) for name, group in groups.items()}
        plain = self._scopes.scope({})
        return replace(plain, names=typed, context=Context(bindings, self.taken, facts), advice=self._advice)

    def closure(self, reads: Iterable[str], facts: Facts) -> Closure:
        names = sorted(name for name in reads if name in self.types)
        known = []
        for code, proven in sorted(facts.types.items(), key=lambda fact: fact[0]):
            root, *path = code.split(".")
            if root in names and all(part.isidentifier() for part in path):
                known += self._proof(code, self._declared(root, path), proven)
        return Closure(tuple(Variable(name, self.types[name]) for name in names), tuple(known))

    def _declared(self, root: str, path: list[str]) -> Type:
        table, type_ = self._scopes.table, self.types[root]
        for part in path:
            fields = (each for member in kinds.members(type_, table) for each in kinds.fields(member, table).values())
            type_ = types.union(*(each.type for each in fields if each.python_name == part))
        return type_

    def _proof(self, code: str, declared: Type, proven: Type) -> list[str]:
        table = self._scopes.table
        before, after = ({*map(kinds.class_of, kinds.members(each, table))} for each in (declared, proven))
        if before <= after or not before:
            return []
        if after == before - {"None"} or "object" in after:
            return [] if "None" in after else [f"{code} is not None"]
        classes = sorted(after - {"None"} | ({"int"} if "float" in after else set()))
        tests = [f"{code} is None"] * ("None" in after) + [f"isinstance({code}, {' | '.join(classes)})"] * bool(classes)
        return [" or ".join(tests)]

    def _step(self, name: str, span: Span) -> Binding:
        variable = self._step_variables.get(name)
        if variable and variable in self.types:
            return _binding(variable, self.types[variable], self._defined_at(name))
        if name in self.unknown:
            raise AlreadyReported
        raise Mistake(codes.UNKNOWN_STEP, span, *self._why_unseen(name))

    def _defined_at(self, name: str) -> Span:
        return self._outline.ids[name][0].spec.span("id")

    def _previous(self, name: str, span: Span) -> Binding:
        if name not in self._outline.ids:
            raise Mistake(codes.UNKNOWN_STEP, span, *self._why_unseen(name))
        around = {id(each) for placed in self._outline.ids[name] for each in placed.around}
        own = next((each for each in reversed(self.rounds) if id(each.step) in around), None)
        if own is None or (own.assumed is not None and self.of_id(name) not in own.assumed):
            if name in self.unknown:
                raise AlreadyReported
            message = f"'previous' has the values of a round's steps, and '{name}' is not among them"
            raise Mistake(codes.UNKNOWN_STEP, span, message, "name a step of this 'repeat', or write 'steps'")
        type_ = kinds.either(own.assumed[self.of_id(name)], NULL) if own.assumed else NULL
        variable = own.read[name] = Variable(self.name((id(own.step), "previous", name), f"previous_{name}"), type_)
        self.types[variable.name] = type_
        code = UNSETTLED if own.assumed is None else variable.name
        return _binding(code, type_, self._defined_at(name))

    def _run(self, name: str, span: Span, decides: bool) -> Binding:
        if name == "usage" and decides:
            message = "'run.usage' is not the same when a paused run goes on, so nothing here may depend on it"
            raise Mistake(codes.UNSTABLE_VALUE, span, message, "to bound a run, set 'limits'")
        if name not in _OF_RUN:
            raise Mistake(UNKNOWN_FIELD, span, f"run has no field '{name}' in a step", "use 'today' or 'usage'")
        self.types[RUN] = Named("<run>")
        return _binding(f"{RUN}.{name}", kinds.fields(Named("<run>"), self._scopes.table)[name].type)

    def _fixed(self, group: str, members: dict[str, str]) -> Callable[[str, Span], Binding]:
        def member(name: str, span: Span) -> Binding:
            if name not in members:
                raise Mistake(UNKNOWN_FIELD, span, f"{group} has no field '{name}'", suggestion(name, members))
            return _binding(members[name], self.types[members[name]])

        return member

    def _advice(self, name: str) -> str | None:
        if name in self._outline.ids:
            return f"write 'steps.{name}'"
        return _ELSEWHERE.get(name)

    def _why_unseen(self, name: str) -> tuple[str, str]:
        if name not in self._outline.ids:
            seen = [each for each, variable in self._step_variables.items() if variable in self.types]
            runs = (placed.spec.agent or placed.spec.tool for placed in self._outline.steps if not placed.spec.id)
            if dashed := next((each for each in seen if each.startswith(f"{name}-")), None):
                help = f'write steps["{dashed}"]'
            elif any(each and each.text == name for each in runs):
                help = f"give the step that runs '{name}' the key 'id: {name}'"
            elif meant := closest(name, self._outline.ids):
                help = did_you_mean(name, meant)
            else:
                help = f"use {listing(seen)}" if seen else f"give an earlier step the key 'id: {name}'"
            return f"no step has the id '{name}'", help
        placed, here = self._outline.ids[name][0], {id(step) for step in self.within}
        shared = [step for step in placed.around if id(step) in here]
        if id(placed.spec) not in here:
            if any(step.kind == "for_each" and id(step) not in here for step in placed.around):
                help = "give the 'for_each' an id: its value is the list of what its last step gave"
                return f"'{name}' is inside a 'for_each', where it has a value for each item", help
            if shared and shared[-1].kind == "parallel" and shared[-1] is not self.within[-1]:
                help = "move one of the two out of 'parallel'"
                return f"'{name}' runs at the same time as this step, so it has no value yet", help
            if placed.spec.span().start < self.within[-1].span().start:
                if placed.spec.kind in ("parallel", "return", "fail"):
                    return f"'{name}' is a '{placed.spec.kind}' step, which has no value", "name another step"
                return f"'{name}' does not run on any way that leads here", "move it before the branches part"
        if any(step.kind == "repeat" for step in shared):
            return f"'{name}' has not run yet in this round", f"for the round before, write 'previous.{name}'"
        return f"'{name}' has no value yet at this point", "use it only in the steps after it"


def _binding(code: str, type_: Type, defined_at: Span | None = None) -> Binding:
    return Binding(code, type_, limits.ASSUMED_SIZE, limits.ASSUMED_SIZE, defined_at=defined_at)


@dataclass
class Notes:
    """What is gathered while steps are checked. A trial has notes of its own, which are dropped."""

    report: Report
    reads: set[str] = field(default_factory=set)
    """The variables that the steps read."""
    threads: dict[str, Span] = field(default_factory=dict)
    """Those that the steps add to."""

    def take(self, inner: "Notes") -> None:
        self.reads |= inner.reads
        self.threads = inner.threads | self.threads
        if inner.report is not self.report:
            self.report.include(inner.report)
            if self.report.references is not None:
                self.report.references += inner.report.references or ()
