"""Checks an expression and writes its Python."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from jinja2 import nodes

from agentc_compiler.check.templates import access, arithmetic, codes, displays, filters, kinds, limits, text
from agentc_compiler.check.templates.calls import Call
from agentc_compiler.check.templates.context import Context
from agentc_compiler.check.templates.facts import BROKEN, Test, both, one_of, only, truth
from agentc_compiler.check.templates.scope import Scope
from agentc_compiler.check.templates.source import Place, Source
from agentc_compiler.check.templates.values import AlreadyReported, Level, Value, constant
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir import types

_T = TypeVar("_T")
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">=", "in": "in", "notin": "not in"}
_LOOP_FIELDS = {
    "index": ("{index}", types.INTEGER, Level.ATOM),
    "index0": ("{index} - 1", types.INTEGER, Level.SUM),
    "revindex": ("{length} - {index} + 1", types.INTEGER, Level.SUM),
    "revindex0": ("{length} - {index}", types.INTEGER, Level.SUM),
    "length": ("{length}", types.INTEGER, Level.ATOM),
    "first": ("{index} < 2", types.BOOLEAN, Level.COMPARE),
    "last": ("{index} >= {length}", types.BOOLEAN, Level.COMPARE),
}


class Expressions:
    """Reports each mistake and carries on with a value of unknown type, which causes no further one."""

    def __init__(self, source: Source, scope: Scope, report: Report) -> None:
        self._source, self._scope, self._report = source, scope, report
        self._depth = 0
        self._too_deep = False

    def value(self, node: nodes.Expr, context: Context, *, defaulted: bool = False) -> Value:
        """`defaulted` means that a `default` follows, which covers every optional step of a path."""
        unknown = replace(self._blank(node), type=types.UNKNOWN)
        found = self._descend(node, context, lambda: _bounded(self._value(node, context, defaulted)), unknown)
        return context.facts.apply(replace(found, place=unknown.place, label=None))

    def test(self, node: nodes.Expr | None, context: Context) -> Test:
        return BROKEN if node is None else self._descend(node, context, lambda: self._test(node, context), BROKEN)

    def attempt(self, context: Context, work: Callable[[], _T], fallback: _T) -> _T:
        try:
            return work()
        except AlreadyReported:
            return fallback
        except Mistake as mistake:
            # After a broken condition there is no telling what it would have ruled out.
            doubtful = mistake.diagnostic.code == codes.UNGUARDED_OPTIONAL or mistake.diagnostic.help.startswith(
                "test "
            )
            if not (context.facts.broken and doubtful):
                self._report.add(mistake.diagnostic)
            return fallback

    def _descend(self, node: nodes.Expr, context: Context, work: Callable[[], _T], fallback: _T) -> _T:
        if self._depth >= limits.EXPRESSION_DEPTH:
            if not self._too_deep:
                self._report.add(self._too_large(node, f"is more than {limits.EXPRESSION_DEPTH} steps deep").diagnostic)
            self._too_deep = True
            return fallback
        self._depth += 1
        result = self.attempt(context, work, fallback)
        self._depth -= 1
        return result

    def _too_large(self, node: nodes.Expr, reason: str) -> Mistake:
        return self._blank(node).mistake(
            codes.TEMPLATE_LIMIT, f"this expression {reason}", "split it into smaller ones"
        )

    def _blank(self, node: nodes.Node) -> Value:
        return constant(None, Place(self._source, node), self._scope.table)

    def _value(self, node: nodes.Expr, context: Context, defaulted: bool) -> Value:
        blank = self._blank(node)
        match node:
            case nodes.Const():
                return blank.constant(node.value)
            case nodes.Name():
                return self._name(node, context)
            case nodes.Getattr() | nodes.Getitem():
                return self._access(node, context, defaulted)
            case nodes.Filter():
                return self._filter(node, context)
            case nodes.List() | nodes.Tuple():
                return displays.written_list(blank, [self.value(item, context) for item in node.items])
            case nodes.Dict():
                entries = [(self.value(pair.key, context), self.value(pair.value, context)) for pair in node.items]
                return displays.written_map(blank, entries)
            case nodes.Concat():
                parts = [self.value(part, context) for part in node.nodes]
                whole = text.concatenated([self.attempt(context, _printed(part), blank.constant("")) for part in parts])
                is_secret = any("secret" in part.kinds for part in parts)
                return whole.derive(f"filters.SecretStr({whole.code})", types.SECRET) if is_secret else whole
            case nodes.CondExpr():
                return self._inline_if(node, context)
            case nodes.And() | nodes.Or():
                return self._either(node, context)
            case nodes.Not() | nodes.Compare() | nodes.Test():
                return _as_value(self._test(node, context), blank)
            case nodes.BinExpr():
                return arithmetic.calculate(
                    self.value(node.left, context), node.operator, self.value(node.right, context)
                )
            case nodes.UnaryExpr():
                return arithmetic.signed(node.operator, self.value(node.node, context))
            case nodes.Call():
                raise self._call(node, context)
        raise blank.mistake(codes.TEMPLATE_SYNTAX, "this cannot stand here", "write one position or range, as in [0:3]")

    def _name(self, node: nodes.Name, context: Context) -> Value:
        blank, binding = self._blank(node), context.names.get(node.name)
        if node.name == "loop" and context.loop:
            raise blank.mistake(codes.UNKNOWN_FIELD, "'loop' needs a field", "write 'loop.index'")
        if binding is None:
            message = f"'{node.name}' is not known here"
            raise blank.mistake(codes.UNKNOWN_NAME, message, self._scope.fix_for(node.name, context.names))
        if not binding.is_set:
            message, fix = f"'{node.name}' is not set in every case", "set it before the 'if' too, or add an 'else'"
            raise blank.mistake(codes.UNKNOWN_NAME, message, fix)
        if binding.lost_set:
            message = f"after the loop, '{node.name}' goes back to its earlier value"
            fix = (
                "work the value out with a filter such as 'sum', 'select' or 'length', or use another name in the loop"
            )
            self._report.warning(codes.SET_IN_LOOP, binding.lost_set, message, fix)
        return Value(binding.code, binding.type, blank.place, blank.table, size=binding.size, count=binding.count)

    def _access(self, node: nodes.Getattr | nodes.Getitem, context: Context, defaulted: bool) -> Value:
        blank = self._blank(node)
        if context.loop and isinstance(node, nodes.Getattr) and getattr(node.node, "name", None) == "loop":
            if node.attr not in _LOOP_FIELDS:
                fix = suggestion(node.attr, _LOOP_FIELDS)
                raise Mistake(codes.UNKNOWN_FIELD, blank.place.name_span, f"loop has no field '{node.attr}'", fix)
            form, type_, level = _LOOP_FIELDS[node.attr]
            return blank.derive(form.format(index=context.loop.index, length=context.loop.length), type_, level=level)
        owner = self.value(node.node, context, defaulted=defaulted)
        if defaulted and "null" in owner.kinds and len(owner.kinds) > 1:
            rest = only(owner, [member for member in owner.members if member != types.NULL])
            owner = rest.apply(owner.before_narrowing or owner).guarded(f"{owner.at(Level.SUM)} is not None")
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            bounds = (node.arg.start, node.arg.stop, node.arg.step)
            return access.sliced(owner, [self.value(bound, context) if bound else None for bound in bounds])
        try:
            if isinstance(node, nodes.Getattr):
                return access.field(owner, node.attr)
            return access.subscript(owner, self.value(node.arg, context))
        except access.Unplaced as unknown:
            span = blank.place.name_span if isinstance(node, nodes.Getattr) else Place(self._source, node.arg).span
            raise unknown.at(span) from None

    def _filter(self, node: nodes.Filter, context: Context) -> Value:
        assert node.node is not None
        value = self.value(node.node, context, defaulted=node.name == "default")
        named = {str(keyword.key): self.value(keyword.value, context) for keyword in node.kwargs}
        place = Place(self._source, node)
        call = Call(node.name, value, self._positional(node, context), named, place, context, filters.apply)
        return filters.apply(call)

    def _positional(self, node: nodes.Filter | nodes.Test, context: Context) -> list[Value]:
        names = {keyword.key for keyword in node.kwargs}
        if (
            node.dyn_args
            or node.dyn_kwargs
            or len(names) < len(node.kwargs)
            or (names and isinstance(node, nodes.Test))
        ):
            span, message = Place(self._source, node).name_span, f"'{node.name}' cannot take its values this way"
            raise Mistake(codes.FILTER_ARGUMENTS, span, message, "list each value once, in order")
        return [self.value(argument, context) for argument in node.args]

    def _call(self, node: nodes.Call, context: Context) -> Mistake:
        callee, place = node.node, Place(self._source, node.node)
        if isinstance(callee, nodes.Getattr):
            name, subject = callee.attr, Place(self._source, callee.node).text
            if subject != "loop":
                self.value(callee.node, context)
        elif isinstance(callee, nodes.Name):
            name, subject = callee.name, Place(self._source, node.args[0]).text if node.args else "VALUE"
        else:
            return Mistake(codes.UNKNOWN_FILTER, place.span, "this cannot be called", "remove the brackets after it")
        message = f"'{name}' cannot be called: a template has only filters, written after a '|'"
        return Mistake(codes.UNKNOWN_FILTER, place.name_span, message, filters.instead_of(name, subject))

    def _inline_if(self, node: nodes.CondExpr, context: Context) -> Value:
        test = self.test(node.test, _two_sided(context))
        chosen = self.value(node.expr1, context.given(test.if_true))
        if node.expr2 is None:
            return replace(chosen.passable(), guards=(test.at(Level.NOT), *chosen.guards), lookup=None, literal=None)
        other = self.value(node.expr2, context.given(test.if_false)).passable().self_contained()
        chosen = chosen.passable().self_contained()
        code = f"{chosen.at(Level.OR)} if {test.at(Level.OR)} else {other.code}"
        result = chosen.derive(code, kinds.either(chosen.type, other.type), level=Level.IF)
        result = replace(result, size=max(chosen.size, other.size), count=max(chosen.count, other.count), guards=())
        if not (chosen.guards or other.guards):
            return result
        first, second = (" and ".join(side.guards) or "True" for side in (chosen, other))
        return result.guarded(f"({first} if {test.at(Level.OR)} else {second})")

    def _either(self, node: nodes.And | nodes.Or, context: Context) -> Value:
        """`and` and `or` for their value, as in `deps.nickname or "friend"`."""
        is_or, operands = isinstance(node, nodes.Or), self._operands(node)
        values: list[Value] = []
        options: list[types.Type] = []
        for operand in operands:
            if isinstance(operand, nodes.Not | nodes.Compare | nodes.Test):
                test = self.test(operand, context)
                value = self.attempt(context, _boolean(test, self._blank(operand)), self._blank(operand))
            else:
                value = self.value(operand, context)
                test, value = truth(value), value.or_none()
            values.append(value)
            options.append(value.present_type if is_or and operand is not operands[-1] else value.type)
            context = context.given(test.if_false if is_or else test.if_true)
        if context.facts.broken:
            raise AlreadyReported
        code = f" {node.operator} ".join(value.passable().at(Level.NOT) for value in values)
        return values[0].derive(code, kinds.either(*options), *values[1:], level=Level.OR if is_or else Level.AND)

    def _operands(self, node: nodes.And | nodes.Or) -> list[nodes.Expr]:
        operands: list[nodes.Expr] = []
        left: nodes.Expr = node
        while isinstance(left, nodes.BinExpr) and left.operator == node.operator:
            operands.append(left.right)
            left = left.left
        if len(operands) >= limits.BRANCHES:
            raise self._too_large(node, f"joins more than {limits.BRANCHES} conditions")
        return [left, *reversed(operands)]

    def _test(self, node: nodes.Expr, context: Context) -> Test:
        match node:
            case nodes.And() | nodes.Or():
                tests = []
                for operand in self._operands(node):
                    tests.append(self.test(operand, context))
                    context = context.given(tests[-1].if_true if isinstance(node, nodes.And) else tests[-1].if_false)
                return reduce(both if isinstance(node, nodes.And) else one_of, tests)
            case nodes.Not(node=nodes.Test() as inner):
                return self._is(inner, _two_sided(context), negated=True)
            case nodes.Not():
                return self.test(node.node, _two_sided(context)).negated()
            case nodes.Test():
                return self._is(node, context, negated=False)
            case nodes.Compare():
                if len(node.ops) >= limits.BRANCHES:
                    raise self._too_large(node, f"joins more than {limits.BRANCHES} conditions")
                values = [self.value(each, context) for each in (node.expr, *(op.expr for op in node.ops))]
                pairs = zip(values, node.ops, values[1:], strict=False)
                return reduce(both, [context.compare(left, _COMPARISONS[op.op], right) for left, op, right in pairs])
        value = self.value(node, context)
        if value.kinds == {"boolean"}:
            context.allow_missing(value)
        return truth(value)

    def _is(self, node: nodes.Test, context: Context, *, negated: bool) -> Test:
        value, arguments = self.value(node.node, context), self._positional(node, context)
        return context.test(value, node.name, arguments, Place(self._source, node), negated=negated)


def _two_sided(context: Context) -> Context:
    """Where false can make a check pass, a missing value must not count as false."""
    return replace(context, on_missing="refuse") if context.on_missing == "fail" else context


def _printed(value: Value) -> Callable[[], Value]:
    return lambda: text.printable(text.revealed(value))


def _boolean(test: Test, blank: Value) -> Callable[[], Value]:
    return lambda: _as_value(test, blank)


def _as_value(test: Test, blank: Value) -> Value:
    if test.if_true.broken or test.if_false.broken:
        raise AlreadyReported
    code, level = test.as_bool
    return blank.derive(code, types.BOOLEAN, level=level)


def _bounded(value: Value) -> Value:
    if max(value.size, value.count) > limits.GROWTH:
        message = f"this could make more than {limits.GROWTH:,} characters"
        raise value.mistake(codes.TEMPLATE_LIMIT, message, "repeat less")
    if len(value.code) + sum(map(len, value.guards)) > limits.EXPRESSION_CODE:
        raise value.mistake(
            codes.TEMPLATE_LIMIT, "this expression is too long", "split it into smaller ones with 'set'"
        )
    return value
