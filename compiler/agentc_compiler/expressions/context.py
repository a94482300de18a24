"""What is known at one point of a template, and the tests that depend on it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.facts import Facts, Test
from agentc_compiler.expressions.operators import arithmetic, comparisons, predicates
from agentc_compiler.expressions.parsing.source import Place
from agentc_compiler.expressions.values import MayBeAbsent, Value
from agentc_compiler.ir.types import Type
from agentc_compiler.python.names import free_name
from agentc_compiler.types.references import Where

UNSETTLED = "_unsettled"
"""The code of a value whose type is still being worked out. It counts as missing, and so do its fields."""


@dataclass(frozen=True)
class Binding:
    """What a name stands for."""

    code: str
    type: Type
    size: int
    count: int
    is_set: bool = True
    """False if some branch before here gave it no value."""
    lost_set: Span | None = None
    """A `set` of this name, in an earlier loop, that did not outlast the loop."""
    defined_at: Where | None = None
    """The `set` or `for` that brought the name in."""
    group: "Group | None" = None
    """For a name such as `steps`, whose fields are variables of their own."""
    guards: tuple[str, ...] = ()
    """For a field of a group: Python conditions without which it is missing."""


@dataclass(frozen=True)
class Group:
    find: Callable[[str, Span], Binding]
    """Raises `Mistake`."""
    names: Iterable[str]
    """All that it might find."""


@dataclass(frozen=True)
class Loop:
    """The variables behind `loop`."""

    index: str
    length: str


@dataclass(frozen=True)
class Context:
    names: Mapping[str, Binding]
    taken: set[str]
    """The Python names in use, shared by the whole function."""
    facts: Facts = field(default_factory=Facts)
    loop: Loop | None = None
    on_missing: Literal["false", "fail", "refuse"] = "false"
    """What a comparison with a missing value does: false, false and never negated, or an error."""

    def given(self, facts: Facts) -> "Context":
        return replace(self, facts=self.facts & facts)

    @property
    def variable(self) -> str:
        """For a comprehension."""
        return free_name("item", self.taken)

    def compare(self, left: Value, operator: str, right: Value) -> Test:
        for value, other in ((left, right), (right, left)):
            if operator in ("==", "!=") and other.code == "None" and not other.is_unknown:
                return comparisons.is_none(value, negated=operator == "!=")
        return self.settle(comparisons.compare(left, operator, right, self.facts, self.variable), left, right)

    def settle(self, test: Test, *operands: Value) -> Test:
        """A test is false if an operand is missing."""
        for operand in operands:
            self.allow_missing(operand)
        return test.behind(tuple(dict.fromkeys(guard for operand in operands for guard in operand.guards)))

    def allow_missing(self, value: Value) -> None:
        if value.guards and self.on_missing == "refuse":
            message = f"{value.name} may be missing (an empty list, an absent key or a division by zero)"
            fix = f"say what it is then, as in '({value.place.text}) | default(0)', or test for that first with 'and'"
            raise MayBeAbsent(value, message, fix)

    def test(self, value: Value, name: str, arguments: Sequence[Value], place: Place, *, negated: bool) -> Test:
        """`value is NAME(arguments)`. `place` has the name."""
        name = name.lower() if name in ("None", "True", "False") else name
        is_type = predicates.is_type_name(name, value.table)
        if not is_type and name not in predicates.ARGUMENTS:
            fix = predicates.unknown_test_fix(name, value)
            raise Mistake(codes.UNKNOWN_TEST, place.name_span, f"there is no type or test '{name}'", fix)
        wanted = 0 if is_type else predicates.ARGUMENTS[name]
        if len(arguments) != wanted:
            message = f"'{name}' takes {'one value' if wanted else 'no value'}"
            fix = "give it one value to compare with" if wanted else "remove what follows it"
            raise Mistake(codes.FILTER_ARGUMENTS, place.name_span, message, fix)
        if name == "none" and not is_type:
            return comparisons.is_none(value, negated=negated)
        if is_type:
            test = self.settle(predicates.is_of_type(value.usable(), name), value)
        else:
            test = self._built_in(value.usable(), name, arguments)
        return test.negated() if negated else test

    def _built_in(self, value: Value, name: str, arguments: Sequence[Value]) -> Test:
        if name in predicates.OPERATORS:
            return self.compare(value, predicates.OPERATORS[name], arguments[0])
        if name in ("true", "false"):
            return self.compare(value, "==", value.constant(name == "true"))
        if name == "matches":
            found = predicates.matches(value, arguments[0].usable())
            return self.settle(Test(found.code, found.level), found)
        divisor = arguments[0] if arguments else value.constant(2)
        remainder = arithmetic.calculate(arithmetic.number(value, f"'{name}'"), "%", divisor)
        return self.compare(remainder, "==", value.constant(int(name == "odd")))
