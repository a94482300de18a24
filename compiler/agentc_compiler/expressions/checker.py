"""Checks an expression and writes its Python."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from jinja2 import nodes

from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.expressions import codes, guard_steps, limits, text
from agentc_compiler.expressions.context import UNSETTLED, Context
from agentc_compiler.expressions.cursor import Visit
from agentc_compiler.expressions.facts import BROKEN, Test, both, one_of, only, truth
from agentc_compiler.expressions.filters import table as filters
from agentc_compiler.expressions.filters.call import Call
from agentc_compiler.expressions.operators import access, arithmetic, collections
from agentc_compiler.expressions.parsing.source import Place, Source
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.expressions.values import AlreadyReported, MayBeAbsent, Precedence, Value, constant
from agentc_compiler.ir import types
from agentc_compiler.syntax.cursor import tell
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record, record_field, record_fixed, record_type

_T = TypeVar("_T")
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">=", "in": "in", "notin": "not in"}
LOOP_FIELDS = {
    "index": ("{index}", types.INTEGER, Precedence.ATOM),
    "index0": ("{index} - 1", types.INTEGER, Precedence.SUM),
    "revindex": ("{length} - {index} + 1", types.INTEGER, Precedence.SUM),
    "revindex0": ("{length} - {index}", types.INTEGER, Precedence.SUM),
    "length": ("{length}", types.INTEGER, Precedence.ATOM),
    "first": ("{index} < 2", types.BOOLEAN, Precedence.COMPARE),
    "last": ("{index} >= {length}", types.BOOLEAN, Precedence.COMPARE),
}


class ExpressionChecker:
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
            may_be_follow_on = (
                mistake.diagnostic.code == codes.UNGUARDED_OPTIONAL or mistake.diagnostic.help.startswith("test ")
            )
            if not (context.facts.broken and may_be_follow_on):
                self._report.add(self._advised(mistake))
            return fallback

    def _advised(self, mistake: Mistake) -> Diagnostic:
        if isinstance(mistake, MayBeAbsent):
            value = mistake.value
            if not value.label and self._scope.can_be_guarded(value.place.node):
                return replace(mistake.diagnostic, help=guard_steps.for_absent(value.place, value.stand_in))
        return mistake.diagnostic

    def _descend(self, node: nodes.Expr, context: Context, work: Callable[[], _T], fallback: _T) -> _T:
        if self._depth >= limits.EXPRESSION_DEPTH:
            if not self._too_deep:
                self._report.add(self._too_large(node, f"is more than {limits.EXPRESSION_DEPTH} steps deep").diagnostic)
            self._too_deep = True
            return fallback
        tell(self._source.scalar.span, lambda: Visit(node, self._source, self._scope, context))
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
                return collections.list_literal(blank, [self.value(item, context) for item in node.items])
            case nodes.Dict():
                entries = [(self.value(pair.key, context), self.value(pair.value, context)) for pair in node.items]
                return collections.map_literal(blank, entries)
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
        if binding.group:
            raise blank.mistake(codes.UNKNOWN_FIELD, f"'{node.name}' needs a field", f"write '{node.name}.NAME'")
        if not binding.is_set:
            message, fix = f"'{node.name}' is not set in every case", "set it before the 'if' too, or add an 'else'"
            raise blank.mistake(codes.UNKNOWN_NAME, message, fix)
        if binding.lost_set:
            message = f"after the loop, '{node.name}' goes back to its earlier value"
            fix = (
                "work the value out with a filter such as 'sum', 'select' or 'length', or use another name in the loop"
            )
            self._report.warning(codes.SET_IN_LOOP, binding.lost_set, message, fix)
        use, typed = lambda: blank.place.name_span, (binding.type, blank.table)
        record(self._report, "variable", node.name, use, binding.defined_at, typed)
        return Value(binding.code, binding.type, blank.place, blank.table, size=binding.size, count=binding.count)

    def _access(self, node: nodes.Getattr | nodes.Getitem, context: Context, defaulted: bool) -> Value:
        blank = self._blank(node)
        if context.loop and isinstance(node, nodes.Getattr) and getattr(node.node, "name", None) == "loop":
            if node.attr not in LOOP_FIELDS:
                fix = suggestion(node.attr, LOOP_FIELDS)
                raise Mistake(codes.UNKNOWN_FIELD, blank.place.name_span, f"loop has no field '{node.attr}'", fix)
            form, type_, level = LOOP_FIELDS[node.attr]
            record(self._report, "field", node.attr, lambda: blank.place.name_span, None, (type_, blank.table))
            return blank.derive(form.format(index=context.loop.index, length=context.loop.length), type_, level=level)
        if member := self._member(node, context):
            return member
        owner = self.value(node.node, context, defaulted=defaulted)
        if defaulted and "null" in owner.kinds and len(owner.kinds) > 1:
            rest = only(owner, [member for member in owner.members if member != types.NULL])
            owner = rest.apply(owner.before_narrowing or owner).guarded(f"{owner.at(Precedence.SUM)} is not None")
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            bounds = (node.arg.start, node.arg.stop, node.arg.step)
            return access.sliced(owner, [self.value(bound, context) if bound else None for bound in bounds])
        if owner.code == UNSETTLED:
            return owner
        self._record_field(owner, node)
        try:
            if isinstance(node, nodes.Getattr):
                return access.field(owner, node.attr)
            return access.subscript(owner, self.value(node.arg, context))
        except access.UnknownField as unknown:
            span = blank.place.name_span if isinstance(node, nodes.Getattr) else Place(self._source, node.arg).span
            if isinstance(unknown, access.FieldOfItems) and self._scope.can_be_guarded(owner.place.node):
                raise unknown.at(span, unknown.among_steps) from None
            raise unknown.at(span) from None

    def _member(self, node: nodes.Getattr | nodes.Getitem, context: Context) -> Value | None:
        """Of a group such as `steps`."""
        owner = context.names.get(node.node.name) if isinstance(node.node, nodes.Name) else None
        name, written = (
            (node.attr, node) if isinstance(node, nodes.Getattr) else (getattr(node.arg, "value", None), node.arg)
        )
        if owner is None or owner.group is None or not isinstance(name, str):
            return None
        blank, span = self._blank(node), Place(self._source, written).name_span
        found = owner.group.find(name, span)
        record(self._report, "field", name, span, found.defined_at, (found.type, blank.table))
        return Value(found.code, found.type, blank.place, blank.table, guards=found.guards)

    def _record_field(self, owner: Value, node: nodes.Getattr | nodes.Getitem) -> None:
        if self._report.references is None:
            return
        name, written = (
            (node.attr, node) if isinstance(node, nodes.Getattr) else (getattr(node.arg, "value", ""), node.arg)
        )
        for member in owner.members:
            if field := kinds.fields(member, owner.table).get(name):
                use = Place(self._source, written).name_span
                record_field(self._report, use, field, owner.table)

    def _filter(self, node: nodes.Filter, context: Context) -> Value:
        assert node.node is not None
        record(self._report, "filter", node.name, lambda: Place(self._source, node).name_span, None)
        value = self.value(node.node, context, defaulted=node.name == "default")
        named = {str(keyword.key): self.value(keyword.value, context) for keyword in node.kwargs}
        place = Place(self._source, node)
        call = Call(
            node.name, value, self._positional(node, context), named, place, context, filters.apply, self._report
        )
        if node.name == "tojson":
            self.note_sent(value)
        return filters.apply(call)

    def note_sent(self, value: Value) -> None:
        """That it goes, with the names of its fields, to whoever reads the text."""
        if self._scope.reader != "model":
            record_fixed(self._report, value.type, value.table, "is sent to a service or a program under this name")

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
        others = [Place(self._source, argument).text for argument in node.args]
        if isinstance(callee, nodes.Getattr):
            name, subject = callee.attr, Place(self._source, callee.node).text
            if subject != "loop":
                self.value(callee.node, context)
        elif isinstance(callee, nodes.Name):
            name, subject = callee.name, self._subject(callee.name, node.args, context)
            others = [] if name in ("min", "max") else others[1:]
        else:
            return Mistake(codes.UNKNOWN_FILTER, place.span, "this cannot be called", "remove the brackets after it")
        message = f"'{name}' cannot be called: a template has only filters, written after a '|'"
        pattern = next((argument.value for argument in node.args if isinstance(argument, nodes.Const)), None)
        fix = filters.suggest_replacement(name, subject, pattern=pattern, arguments=others)
        return Mistake(codes.UNKNOWN_FILTER, place.name_span, message, fix)

    def _subject(self, function: str, arguments: list[nodes.Expr], context: Context) -> str:
        """What to write before the '|' of the filter that replaces a function."""
        texts = [Place(self._source, argument).text for argument in arguments]
        if not arguments:
            return "VALUE"
        if function in ("min", "max") and len(arguments) > 1:
            return f"[{', '.join(texts)}]"
        if isinstance(arguments[0], nodes.BinExpr | nodes.Concat | nodes.CondExpr | nodes.Compare | nodes.Not):
            return f"({texts[0]})"
        quiet, node, path = ExpressionChecker(self._source, self._scope, Report()), arguments[0], list[str]()
        while isinstance(node, nodes.Getattr):
            path.insert(0, node.attr)
            node = node.node
            if "list" in (owner := quiet.value(node, context)).kinds:
                return access.of_each(owner, ".".join(path))
        return texts[0]

    def _inline_if(self, node: nodes.CondExpr, context: Context) -> Value:
        test = self.test(node.test, _two_sided(context))
        chosen = self.value(node.expr1, context.given(test.if_true))
        if node.expr2 is None:
            return replace(
                chosen.passable(), guards=(test.at(Precedence.NOT), *chosen.guards), lookup=None, literal=None
            )
        other = self.value(node.expr2, context.given(test.if_false)).passable().self_contained()
        chosen = chosen.passable().self_contained()
        code = f"{chosen.at(Precedence.OR)} if {test.at(Precedence.OR)} else {other.code}"
        result = chosen.derive(code, kinds.either(chosen.type, other.type), level=Precedence.IF)
        result = replace(result, size=max(chosen.size, other.size), count=max(chosen.count, other.count), guards=())
        if not (chosen.guards or other.guards):
            return result
        first, second = (" and ".join(side.guards) or "True" for side in (chosen, other))
        return result.guarded(f"({first} if {test.at(Precedence.OR)} else {second})")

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
        code = f" {node.operator} ".join(value.passable().at(Precedence.NOT) for value in values)
        return values[0].derive(
            code, kinds.either(*options), *values[1:], level=Precedence.OR if is_or else Precedence.AND
        )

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
        record_type(self._report, node.name, lambda: Place(self._source, node).name_span, value.table)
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
