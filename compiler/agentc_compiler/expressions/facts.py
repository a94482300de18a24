"""What a condition proves about the values in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from agentc_compiler.expressions.values import Precedence, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import Type
from agentc_compiler.types import kinds


@dataclass(frozen=True)
class Facts:
    types: Mapping[str, Type] = field(default_factory=dict)
    """By `Value.subject`. Never narrower in class than mypy and pyright would make it."""
    guards: frozenset[str] = frozenset()
    """Those that are known to hold."""
    mypy_narrowed: frozenset[str] = frozenset()
    """Subjects that mypy may have narrowed further, so that it could object to a plain `==`."""
    broken: bool = False
    """A condition had a mistake, so there is no telling what it was meant to prove."""

    def __and__(self, later: "Facts") -> "Facts":
        guards, mypy_narrowed = self.guards | later.guards, self.mypy_narrowed | later.mypy_narrowed
        return Facts({**self.types, **later.types}, guards, mypy_narrowed, self.broken or later.broken)

    def __or__(self, other: "Facts") -> "Facts":
        shared = {key: types.union(type_, other.types[key]) for key, type_ in self.types.items() if key in other.types}
        return Facts(
            shared, self.guards & other.guards, self.mypy_narrowed | other.mypy_narrowed, self.broken or other.broken
        )

    def without(self, variable: str) -> "Facts":
        """After the variable is given a new value."""

        def stale(code: str) -> bool:
            return variable in "".join(c if f"_{c}".isidentifier() else " " for c in code).split()

        kept = {key: type_ for key, type_ in self.types.items() if not stale(key)}
        return replace(self, types=kept, guards=frozenset(guard for guard in self.guards if not stale(guard)))

    def apply(self, value: Value) -> Value:
        value = replace(value, guards=tuple(guard for guard in value.guards if guard not in self.guards))
        if value.code not in self.types or value.is_unknown:
            return value
        proven = kinds.members(self.types[value.code], value.table)
        kept = [member for member in proven if kinds.kind(member) in value.kinds or "json" in value.kinds]
        return _narrowed(value, kept) if kept else value


def _narrowed(value: Value, kept: list[Type]) -> Value:
    before, after = ({kinds.class_of(member) for member in members} for members in (value.members, kept))
    type_ = types.union(*kept)
    if value.is_path or before == after:
        return replace(value, type=type_)
    if after == before - {"None"}:
        code = f"filters.present({value.code})"
    elif len(after) == 1 and not after & {"None", "list", "dict", "float"}:
        code = f"filters.narrow({value.code}, {after.pop()})"
    elif "None" in before - after:
        code, type_ = f"filters.present({value.code})", value.present_type
    else:
        return value
    return replace(value.derive(code, type_), before_narrowing=value)


def only(value: Value, members: Iterable[Type]) -> Facts:
    """That a value is one of `members`. With none, the code cannot be reached and nothing is learnt."""
    kept = list(members)
    return Facts({value.subject: types.union(*kept)}) if kept and value.literal is None else Facts()


def guarded_by(*guards: str) -> Facts:
    return Facts(guards=frozenset(guards))


def narrowed_by_mypy(*values: Value) -> Facts:
    return Facts(mypy_narrowed=frozenset(value.subject for value in values if value.literal is None))


@dataclass(frozen=True)
class Test:
    """A condition. Its code is true or false to an `if`, but need not be a `bool`."""

    code: str
    level: Precedence
    if_true: Facts = field(default_factory=Facts)
    if_false: Facts = field(default_factory=Facts)
    is_bool: bool = True
    opposite: tuple[str, Precedence] | None = None
    """Better Python for its negation than `not` in front."""

    def at(self, level: Precedence) -> str:
        return self.code if self.level >= level else f"({self.code})"

    @property
    def as_bool(self) -> tuple[str, Precedence]:
        return (self.code, self.level) if self.is_bool else (f"bool({self.code})", Precedence.ATOM)

    def negated(self) -> "Test":
        code, level = self.opposite or (f"not {self.at(Precedence.NOT)}", Precedence.NOT)
        return Test(code, level, self.if_false, self.if_true, opposite=self.as_bool)

    def behind(self, guards: tuple[str, ...]) -> "Test":
        """False for a missing value."""
        if not guards:
            return self
        code = " and ".join([*guards, self.at(Precedence.AND)])
        return Test(
            code,
            Precedence.AND,
            guarded_by(*guards) & self.if_true,
            Facts(mypy_narrowed=self.if_false.mypy_narrowed),
            False,
        )


BROKEN = Test("None", Precedence.ATOM, Facts(broken=True), Facts(broken=True))


def comparing(left: str, operator: str, opposite: str, right: str, if_true: Facts, if_false: Facts) -> Test:
    negation = (f"{left} {opposite} {right}", Precedence.COMPARE)
    return Test(f"{left} {operator} {right}", Precedence.COMPARE, if_true, if_false, opposite=negation)


def both(left: Test, right: Test) -> Test:
    code = f"{left.at(Precedence.AND)} and {right.at(Precedence.AND)}"
    if_false = left.if_false | (left.if_true & right.if_false)
    return Test(code, Precedence.AND, left.if_true & right.if_true, if_false, left.is_bool and right.is_bool)


def one_of(left: Test, right: Test) -> Test:
    code = " or ".join(side.code if side.level == Precedence.OR else side.at(Precedence.NOT) for side in (left, right))
    if_true = left.if_true | (left.if_false & right.if_true)
    return Test(code, Precedence.OR, if_true, left.if_false & right.if_false, left.is_bool and right.is_bool)


def nonempty_guard(value: Value) -> str:
    """The guard that a value is not empty or zero."""
    return (value.length_of or value).at(Precedence.NOT)


def truth(value: Value) -> Test:
    """A value as a condition: false when it is missing, absent, empty or zero."""
    if value.is_unknown:
        return BROKEN
    truthy = [m for m in value.members if m != types.NULL and (not isinstance(m, types.Choice) or m.values[0])]
    falsy = [m for m in value.members if not isinstance(m, types.Choice) or not m.values[0]]
    if_true = only(value, truthy)
    if_true &= guarded_by(nonempty_guard(value), nonempty_guard(if_true.apply(value.before_narrowing or value)))
    if "boolean" in value.kinds:
        if_true &= narrowed_by_mypy(value)
    test = Test(
        value.code, value.level, if_true, only(value, falsy) & narrowed_by_mypy(value), value.kinds == {"boolean"}
    )
    if value.lookup and len(value.guards) == 1:
        return replace(test.behind(value.guards), code=f"{value.lookup})", level=Precedence.ATOM)
    return test.behind(value.guards)
