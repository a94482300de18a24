"""What fits at the cursor's word in an expression. Each candidate is put to the checker."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from jinja2 import nodes

from agentc_compiler.analysis.completion import vocabulary
from agentc_compiler.analysis.completion.item import Kind, Offer, escaped
from agentc_compiler.analysis.completion.tags import OpenTag
from agentc_compiler.analysis.completion.typed import allowed_values
from agentc_compiler.check.values.notation import words_for
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.expressions.checker import LOOP_FIELDS, ExpressionChecker
from agentc_compiler.expressions.context import Binding, Context, Group
from agentc_compiler.expressions.cursor import Visit
from agentc_compiler.expressions.embedded import check_expression
from agentc_compiler.expressions.operators.access import DATE_PARTS
from agentc_compiler.expressions.operators.predicates import OPERATORS, TYPE_WORDS
from agentc_compiler.expressions.values import AlreadyReported, Value
from agentc_compiler.ir import types
from agentc_compiler.ir.types import NULL, UNKNOWN, Field, ListOf, Named, Type
from agentc_compiler.syntax.cursor import CURSOR
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds

_NOWHERE = SourceFile("").span()
_BY_FIELD = ("selectattr", "rejectattr")
_MOST_FIELDS_TRIED = 20


def offers_at(visit: Visit, tag: OpenTag) -> tuple[str, list[Offer]] | None:
    """If the cursor is directly in this part of the expression: what they are, in order of rank, and the offers."""
    sight = _Sight(visit, tag)
    match visit.node:
        case nodes.Name(name=name) if name == CURSOR:
            return "2 names", [*sight.names()]
        case nodes.Getattr(node=owner, attr=name) if name == CURSOR:
            return "1 fields", [*map(sight.after_dot, sight.fields(owner))]
        case nodes.Getitem(node=owner, arg=nodes.Const(value=name)) if name == CURSOR:
            return "1 fields", [replace(offer, snippet=None, reopen=False) for offer in sight.fields(owner)]
        case nodes.Filter(node=nodes.Expr() as subject, name=name) if name == CURSOR:
            return "1 filters", [*sight.filters(sight.type_of(subject))]
        case nodes.Test(node=subject, name=name) | nodes.Not(node=nodes.Test(node=subject, name=name)) if (
            name == CURSOR
        ):
            return "1 tests", [*sight.tests(sight.type_of(subject))]
        case nodes.Compare(expr=left, ops=[nodes.Operand(expr=right)]) if _is_cursor(right):
            return "1 values", [*sight.values(sight.type_of(left))]
        case nodes.Filter(node=nodes.Expr() as subject) as call if any(map(_is_cursor, _arguments(call))):
            return "1 arguments", [*sight.arguments(call, sight.type_of(subject))]
    return None


def _is_cursor(node: nodes.Node) -> bool:
    """Or a list that ends with it."""
    if isinstance(node, nodes.List | nodes.Tuple):
        return any(map(_is_cursor, node.items[-1:]))
    return getattr(node, "name" if isinstance(node, nodes.Name) else "value", None) == CURSOR


def _arguments(call: nodes.Filter) -> list[nodes.Expr]:
    return [*call.args, *(keyword.value for keyword in call.kwargs)]


class _Sight:
    def __init__(self, visit: Visit, tag: OpenTag) -> None:
        self._visit, self._tag = visit, tag
        self._context, self._table = visit.context, visit.scope.table

    def type_of(self, node: nodes.Expr) -> Type:
        checker = ExpressionChecker(self._visit.source, self._visit.scope, Report())
        return checker.value(node, self._context, defaulted=True).type

    def names(self) -> Iterator[Offer]:
        """The author's own come first."""
        for name, binding in sorted(self._context.names.items(), key=lambda each: _rank(each[0])):
            about = vocabulary.NAMES.get(name, "")
            if binding.group and any(self._members(binding.group)):
                yield Offer(name, "variable", "", about, f"{name}.", reopen=True)
            elif not binding.group and binding.is_set and not self._is_empty(binding.type):
                yield Offer(name, "variable", self._words(binding.type), about)
        if self._context.loop:
            yield Offer("loop", "variable", "", vocabulary.NAMES["loop"], "loop.", reopen=True)
        for word, about in vocabulary.CONSTANTS.items():
            yield Offer(word, "keyword", "", about, "not " if word == "not" else None, reopen=word == "not")

    def fields(self, owner: nodes.Expr) -> Iterator[Offer]:
        root = owner.name if isinstance(owner, nodes.Name) else ""
        binding = self._context.names.get(root)
        if root == "loop" and self._context.loop:
            found = [Field(name, name, type_) for name, (_, type_, _) in LOOP_FIELDS.items()]
        else:
            found = [*self._members(binding.group)] if binding and binding.group else self._fields(self.type_of(owner))
        for field in found:
            about = field.description or vocabulary.NAMES.get(f"{root}.{field.name}", "")
            yield Offer(field.name, "field", self._words(field.type), about)

    def after_dot(self, offer: Offer) -> Offer:
        """A name that is no word goes in brackets, in place of the dot."""
        if offer.label.isidentifier():
            return offer
        snippet, typed = escaped(f"[{json.dumps(offer.label, ensure_ascii=False)}]"), len(self._tag.typed) + 1
        return replace(offer, label=f".{offer.label}", snippet=snippet, typed=typed)

    def filters(self, subject: Type) -> Iterator[Offer]:
        # An item or an entry may be missing whatever its type, so `default` always fits.
        default = Offer("default", "filter", "", vocabulary.FILTERS["default"].description, "default($0)", reopen=True)
        fitting = self._fitting(vocabulary.FILTERS, "filter", "it | ", self._present(subject))
        others = [offer for offer in fitting if offer.label != "default"]
        yield from [default, *others] if "null" in self._kinds(subject) else [*others, default]

    def tests(self, subject: Type) -> Iterator[Offer]:
        named = [self._table[each.name] for each in kinds.members(subject, self._table) if isinstance(each, Named)]
        words = {each.spec_name: vocabulary.Word(each.description or "") for each in named if each.spec_name}
        if len(self._kinds(subject) - {"null"}) > 1 or "json" in self._kinds(subject):
            words |= {name: vocabulary.Word(vocabulary.TYPES.get(name, f"A {name}.")) for name in TYPE_WORDS}
        yield from self._fitting(words, "type", "it is ", subject)
        yield Offer("none", "test", "", "It has no value.")
        yield from self._fitting(vocabulary.TESTS, "test", "it is ", self._present(subject))
        if self._tag.tokens[-1] == "is":
            yield Offer("not", "keyword", "", vocabulary.CONSTANTS["not"], "not ", reopen=True)

    def values(self, subject: Type) -> Iterator[Offer]:
        for value in (each for member in kinds.members(subject, self._table) for each in allowed_values(member)):
            written = "none" if value is None else json.dumps(value, ensure_ascii=False)
            if not self._tag.open_quote:
                yield Offer(
                    value if isinstance(value, str) else written, "value", self._words(subject), "", escaped(written)
                )
            elif isinstance(value, str):
                yield Offer(value, "value", self._words(subject))

    def arguments(self, call: nodes.Filter, subject: Type) -> Iterator[Offer]:
        if call.name == "default":
            yield from self.values(self._present(subject))
            return
        lists = [each.item for each in kinds.members(subject, self._table) if isinstance(each, ListOf)]
        item, texts = kinds.either(*lists), [str(getattr(each, "value", "")) for each in call.args]
        if not self._tag.open_quote:
            forms = vocabulary.FILTERS.get(call.name, vocabulary.Word("")).forms
            if self._fields(item) and not call.kwargs and any("attribute" in form for form in forms):
                yield Offer("attribute", "keyword", "", "The field of each item to go by.", 'attribute="$0"', True)
        elif any(each.key == "attribute" and _is_cursor(each.value) for each in call.kwargs) or (
            call.name in _BY_FIELD and len(texts) == 1
        ):
            *path, last = self._tag.typed.split(".")
            for field in self._fields(self._along(item, path)):
                yield Offer(field.name, "field", self._words(field.type), field.description or "", typed=len(last))
        elif call.name == "map" and len(texts) == 1:
            yield from (replace(offer, snippet=None, reopen=False) for offer in self.filters(item))
        elif call.name.startswith(("select", "reject")) and texts:
            tested = self._along(item, texts.pop(0).split(".")) if call.name in _BY_FIELD else item
            if len(texts) > 1:
                yield from self.values(tested)
                return
            signs = (each for each in vocabulary.OPERATORS.items() if each[0] in OPERATORS)
            yield from (Offer(sign, "test", "", about) for sign, about in signs)
            yield from (replace(offer, snippet=None) for offer in self.tests(tested))

    def _fitting(self, words: dict[str, vocabulary.Word], kind: Kind, start: str, subject: Type) -> Iterator[Offer]:
        """Where a mistake hides the type, all of them."""
        items = kinds.either(*(each.item for each in kinds.members(subject, self._table) if isinstance(each, ListOf)))
        fields = [field.name for field in self._fields(items) if field.name.isidentifier()][:_MOST_FIELDS_TRIED]
        for name, (about, forms) in words.items():
            for form, field in ((each, one) for each in forms for one in (fields if "FIELD" in each else [""])):
                example = Offer(name, kind, snippet=name + form.replace("FIELD", field)).text
                if (value := self._tried(start + example, subject)) or subject == UNKNOWN:
                    detail = self._words(value.type) if value and kind == "filter" and not field else ""
                    yield Offer(name, kind, detail, about, name + form.replace("FIELD", "$0"), reopen=bool(field))
                    break

    def _tried(self, expression: str, subject: Type) -> Value | None:
        scope = replace(self._visit.scope, context=Context({"it": Binding("it", subject, 1, 1)}, {"it"}))
        return check_expression(Scalar.whole_file(SourceFile("", expression)), scope, Report())

    def _members(self, group: Group) -> Iterator[Field]:
        for member in group.names:
            try:
                yield Field(member, member, group.find(member, _NOWHERE).type)
            except (Mistake, AlreadyReported):
                continue

    def _fields(self, type_: Type) -> list[Field]:
        """For a union, those of every member: a test before it may tell which it is."""
        members = kinds.members(type_, self._table)
        if self._kinds(type_) - {"null"} in ({"date"}, {"datetime"}):
            return [Field(part, part, types.INTEGER) for part in DATE_PARTS]
        return [field for member in members for field in kinds.fields(member, self._table).values()]

    def _is_empty(self, type_: Type) -> bool:
        """As `deps` is in a spec that declares none."""
        return self._kinds(type_) == {"object"} and not self._fields(type_)

    def _along(self, type_: Type, path: Iterable[str]) -> Type:
        for name in path:
            type_ = types.union(*(field.type for field in self._fields(type_) if field.name == name))
        return type_

    def _present(self, type_: Type) -> Type:
        members = [member for member in types.alternatives(type_, self._table) if member != NULL]
        return types.union(*members) if members else UNKNOWN

    def _kinds(self, type_: Type) -> set[str]:
        return {*map(kinds.kind, kinds.members(type_, self._table))}

    def _words(self, type_: Type) -> str:
        return "" if type_ in (UNKNOWN, NULL) else words_for(type_, self._table)


def _rank(name: str) -> int:
    return [*vocabulary.NAMES].index(name) if name in vocabulary.NAMES else -1
