"""The cases of a `match`, as conditions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agentc_compiler.check.values.notation import refuse_secret
from agentc_compiler.check.workflow import codes
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.expressions import Scope, context_of
from agentc_compiler.expressions.codes import WRONG_OPERAND
from agentc_compiler.expressions.facts import Facts, Test
from agentc_compiler.expressions.operators import comparisons, predicates
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import BOOLEAN, NULL, Choice, Type
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds

_TRUE, _FALSE = Choice((True,)), Choice((False,))


@dataclass(frozen=True)
class Case:
    test: Test
    facts: Facts
    """What holds in it."""
    is_evident: bool
    """Whether the cases before it leave nothing else, even to a type checker."""


class Cases:
    """Takes the cases in their order. Raises `Mistake`."""

    def __init__(self, subject: Value, scope: Scope) -> None:
        refuse_secret(subject)
        self._subject = subject.passable().or_none()
        self._context = context_of(scope)
        self._all = [each for m in self._subject.members for each in ((_TRUE, _FALSE) if m == BOOLEAN else (m,))]
        self.left = [*self._all]
        self.facts = Facts()
        """What holds once the cases so far are ruled out."""

    def take(self, key: Scalar) -> Case:
        value = self.facts.apply(self._subject.before_narrowing or self._subject)
        value = value if self._subject.subject in self.facts.types else self._subject
        covered, test = self._resolve(key, value)
        is_evident = {*map(kinds.class_of, value.members)} <= {*map(kinds.class_of, covered)}
        case = Case(test, self.facts & test.if_true, is_evident or isinstance(covered[0], Choice))
        self.left = [member for member in self.left if member not in covered]
        self.facts &= test.if_false
        return case

    @property
    def labels(self) -> Iterator[str]:
        """Of the cases that are left."""
        return map(self._label, self.left)

    def uncovered(self) -> tuple[str, str]:
        """A message and its fix."""
        if open_ := [member for member in self.left if isinstance(member, types.Primitive) and member != NULL]:
            message = f"{self._subject.name} can be any {self._label(open_[0])}, so the cases cannot cover it"
            return message, "add 'else', with the steps for all other values"
        labels = [self._label(member) for member in self.left]
        help = f"add a case for {listing(labels, 'and')}, or an 'else'; write '{labels[0]}: []' to do nothing"
        return f"nothing says what happens if {self._subject.name} is {listing(labels)}", help

    def _resolve(self, key: Scalar, value: Value) -> tuple[list[Type], Test]:
        context = replace(self._context, facts=self._context.facts & self.facts)
        words = {self._label(member): member for member in self._all if isinstance(member, Choice)}
        word = key.text.lower() if isinstance(key.value, bool) and key.text not in words else key.text
        if isinstance(allowed := words.get(word), Choice):
            self._require_left([allowed], key)
            if isinstance(allowed.values[0], bool):
                test = context.compare(value, "==", value.constant(allowed.values[0]))
                is_plain = value.kinds == {"boolean"}
                return [allowed], test if is_plain else replace(test, if_false=Facts())
            return [allowed], context.compare(value, "==", value.constant(allowed.values[0]))
        if key.value is None or (key.text in ("none", "None") and NULL in self._all):
            self._require_left([NULL], key)
            return [NULL], comparisons.is_none(value, negated=False)
        if predicates.is_type_name(key.text, value.table) and (members := predicates.matching(self._subject, key.text)):
            covered = [each for member in members for each in ((_TRUE, _FALSE) if member == BOOLEAN else (member,))]
            self._require_left(covered, key)
            return covered, predicates.is_of_type(value, key.text)
        open_ = {kinds.kind(member) for member in self.left if isinstance(member, types.Primitive)} - {"null"}
        if open_:
            literal = key.text if open_ == {"string"} else key.value
            constant = replace(value.constant(literal), label=f"'{key.text}'")
            try:
                return [Choice((key.text,))], context.compare(value, "==", constant)
            except Mistake:
                pass
        raise self._never(key)

    def _require_left(self, members: list[Type], key: Scalar) -> None:
        if not any(member in self._all for member in members):
            raise self._never(key)
        if not any(member in self.left for member in members):
            message = f"the cases above already cover '{key.text}'"
            raise Mistake(codes.UNREACHABLE_STEP, key.span, message, "remove this case, or move it up")

    def _never(self, key: Scalar) -> Mistake:
        subject = self._subject
        if len(self._all) == 1 and subject.kinds <= {"list", "map", "object"}:
            help = "to look at each item, use 'for_each'" if "list" in subject.kinds else "match on one of its fields"
            message = f"'match' needs a single value or a union, but {subject.name} is {subject.described}"
            return subject.mistake(WRONG_OPERAND, message, help)
        if key.text.lower() in ("else", "default", "otherwise", "_", "*"):
            help = "write 'else', lined up with 'cases'"
        else:
            help = suggestion(key.text, map(self._label, self.left), "remove this case")
        message = f"{self._subject.name} is {self._subject.described}, so it is never '{key.text}'"
        return Mistake(codes.UNREACHABLE_STEP, key.span, message, help)

    def _label(self, member: Type) -> str:
        if isinstance(member, Choice):
            return str(member.values[0]).lower() if isinstance(member.values[0], bool) else str(member.values[0])
        is_collection = isinstance(member, types.ListOf | types.MapOf)
        return kinds.kind(member) if is_collection else types.describe(member, self._subject.table)
