"""Checks a template's blocks, and keeps track of its names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from jinja2 import nodes

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.expressions import codes, limits, text
from agentc_compiler.expressions.body import Assign, Branch, Repeat, Statement, Variable
from agentc_compiler.expressions.checker import ExpressionChecker
from agentc_compiler.expressions.context import Binding, Context, Loop
from agentc_compiler.expressions.facts import Facts, Test, guarded_by, nonempty_guard
from agentc_compiler.expressions.lint.constant_conditions import warn_if_constant
from agentc_compiler.expressions.lint.dollars import warn_of_dollar
from agentc_compiler.expressions.odd_names import explaining_odd_names
from agentc_compiler.expressions.parsing import blocks
from agentc_compiler.expressions.parsing.lexing import Tag
from agentc_compiler.expressions.parsing.nesting import Budget, parse_template
from agentc_compiler.expressions.parsing.source import Place, Source
from agentc_compiler.expressions.scope import Scope
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir.types import UNKNOWN, Type
from agentc_compiler.python.names import free_name, legal_name
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.references import Where, record

_UNKNOWN = Binding("None", UNKNOWN, 1, 1)


@dataclass(frozen=True)
class _Frame:
    """A template, a loop's body or an included file. What is set in one does not outlast it."""

    depth: int = 0
    repeats: int = 1
    variables: dict[str, Variable] = field(default_factory=dict)
    in_branch: bool = False
    first_sets: dict[str, Where] = field(default_factory=dict)

    def inner(self, repeats: int = 1) -> "_Frame":
        return _Frame(self.depth + 1, self.repeats * max(repeats, 1))


def check_template(scalar: Scalar, scope: Scope, context: Context, report: Report) -> list[Statement]:
    budget = Budget(report)
    try:
        return _Template(scalar, scope, report, budget, ()).check(context, _Frame(), keep_last_newline=False)
    except Mistake as past_limit:
        report.add(past_limit.diagnostic)
        return []


def claim(name: str, context: Context) -> str:
    """A Python name that nothing else in the function has."""
    chosen = free_name(legal_name(name, "value"), context.taken)
    context.taken.add(chosen)
    return chosen


class _Template:
    def __init__(self, scalar: Scalar, scope: Scope, report: Report, budget: Budget, within: tuple[str, ...]):
        self._source, self._scope, self._report, self._budget = Source(scalar), scope, report, budget
        self._within = (*within, scalar.span.file.path) if within or scalar.style == "file" else ("",)
        self._expressions = ExpressionChecker(self._source, scope, report)

    def check(self, context: Context, frame: _Frame, *, keep_last_newline: bool) -> list[Statement]:
        with explaining_odd_names(self._source, self._scope, self._report):
            parsed = parse_template(self._source, self._report, self._budget, frame.depth, keep_last_newline)
            return self._block(parsed, context, frame)[0]

    def _block(self, body: Sequence[blocks.Block], context: Context, frame: _Frame) -> tuple[list[Statement], Context]:
        statements: list[Statement] = []
        for block in body:
            if self._budget.mistakes >= limits.MISTAKES:
                break
            match block:
                case str():
                    self._spend(len(block) * frame.repeats)
                    statements.append(block)
                case blocks.Print():
                    statements.append(self._print(block.value, context, frame))
                case blocks.Set():
                    context = self._set(block, context, frame, statements)
                case blocks.If():
                    context = self._if(block, context, frame, statements)
                case blocks.For():
                    context = self._for(block, context, frame, statements)
                case blocks.Include():
                    statements += self._include(block, context, frame)
        return statements, context

    def _spend(self, characters: int) -> None:
        self._budget.output += characters
        if self._budget.output > limits.GROWTH:
            message = f"with its loops, this template could make more than {limits.GROWTH:,} characters"
            raise Mistake(codes.TEMPLATE_LIMIT, self._source.span(0, 1), message, "use fewer loops inside one another")

    def _print(self, node: nodes.Expr, context: Context, frame: _Frame) -> text.Piece:
        value = self._expressions.value(node, context)
        self._expressions.note_sent(value)
        self._spend(value.size * frame.repeats)
        warn_of_dollar(node, value, self._source, self._scope, self._report)

        def printed() -> text.Piece:
            if self._scope.reader == "url":
                return text.piece_of_url(value)
            return text.piece(value if self._scope.reader == "model" else text.revealed(value))

        return self._expressions.attempt(context, printed, None) or ""

    def _set(self, block: blocks.Set, context: Context, frame: _Frame, statements: list[Statement]) -> Context:
        if block.value is None:
            return _bind(context, {block.name: _UNKNOWN})
        value = self._expressions.value(block.value, context).or_none()
        self._spend(value.size * frame.repeats)
        if value.literal is not None:
            # A name for a fixed value is often a switch, which the author compares with its other settings.
            value = replace(value, type=kinds.widened(value.type, value.table))
        if not frame.in_branch:
            frame.variables[block.name] = Variable(claim(block.name, context))
        earlier = context.names[block.name].defined_at if block.name in context.names else None
        defined_at = self._define(block.name, block.tag, value.type, earlier or frame.first_sets.get(block.name))
        frame.first_sets[block.name] = defined_at
        return _assign(block.name, value, context, frame, statements, defined_at=defined_at)

    def _define(self, name: str, tag: Tag, type_: Type, earlier: Where | None = None) -> Where:
        """A name that is set again stays the same variable."""
        here = partial(self._source.token_span, tag.tokens[1])
        record(self._report, "variable", name, here, earlier or here, (type_, self._scope.table))
        return earlier or here

    def _if(self, block: blocks.If, context: Context, frame: _Frame, statements: list[Statement]) -> Context:
        names = list(dict.fromkeys(each.name for each in _sets([block])))
        for name in names:
            if name not in frame.variables:
                frame.variables[name] = Variable(claim(name, context))
                if (outer := context.names.get(name)) and outer.is_set:
                    place = Place(self._source, nodes.Name(name, "load", lineno=block.tag.tokens.start))
                    value = Value(outer.code, outer.type, place, self._scope.table, size=outer.size, count=outer.count)
                    value = context.facts.apply(value)
                    context = _assign(name, value, context, frame, statements, defined_at=outer.defined_at)
        inner = replace(frame, depth=frame.depth + 1, in_branch=True)
        branch, ends, remaining = Branch([], []), [], context
        for condition, body in block.arms:
            test = self._condition(condition, remaining)
            checked, end = self._block(body, remaining.given(test.if_true), inner)
            branch.arms.append((test, checked))
            ends.append(end)
            remaining = remaining.given(test.if_false)
        branch.otherwise, end = self._block(block.otherwise or [], remaining, inner)
        statements.append(branch)
        for name in names:
            context = replace(context, facts=context.facts.without(frame.variables[name].name))
        return _bind(context, {name: _merged(name, [*ends, end]) for name in names})

    def _condition(self, node: nodes.Expr | None, context: Context) -> Test:
        errors = self._report.error_count
        test = self._expressions.test(node, context)
        if node and self._report.error_count == errors:
            warn_if_constant(node, self._source, self._report)
        return test

    def _for(self, block: blocks.For, context: Context, frame: _Frame, statements: list[Statement]) -> Context:
        listed = self._expressions.attempt(context, lambda: self._items(block, context), None)
        variable = claim(block.names[0] if block.names else "item", context)
        bindings = dict.fromkeys(block.names, _UNKNOWN)
        inner = context.given(Facts(broken=True))
        if listed:
            item = listed.item(variable)
            defined_at = self._define(block.names[0], block.tag, item.type)
            bindings = {block.names[0]: Binding(variable, item.type, item.size, item.count, defined_at=defined_at)}
            inner = context.given(guarded_by(nonempty_guard(listed), *listed.guards))
        inner = _bind(inner, bindings)
        condition = self._condition(block.condition, inner) if block.condition else None
        loop = Loop(claim(f"{variable}_number", context), claim(f"{variable}_count", context))
        inner = replace(inner.given(condition.if_true) if condition else inner, loop=loop)
        looping = frame.inner(listed.count if listed else 1)
        self._spend(looping.repeats)
        body, _ = self._block(block.body, inner, looping)
        otherwise, _ = self._block(block.otherwise or [], context, frame.inner())
        if listed:
            items = listed.or_else(listed.derive("[]", listed.type))
            statements.append(Repeat(variable, items, condition, loop.index, loop.length, body, otherwise))
        for lost in _sets(block.body):
            if lost.name in context.names and lost.name not in block.names and lost.value is not None:
                span = self._source.token_span(lost.tag.tokens[1])
                context = _bind(context, {lost.name: replace(context.names[lost.name], lost_set=span)})
        return context

    def _items(self, block: blocks.For, context: Context) -> Value | None:
        if block.items is None:
            return None
        value = self._expressions.value(block.items, context)
        fix = "loop over a list, or use the value without a loop"
        if "map" in value.kinds:
            fix = f"loop over its keys with '{value.place.text} | list'"
        value.expect({"list"}, "'for' needs a list", fix).item("")
        return value

    def _include(self, block: blocks.Include, context: Context, frame: _Frame) -> list[Statement]:
        included = self._expressions.attempt(context, lambda: self._read(block), None)
        if included is None:
            return []
        template = _Template(included, self._scope, self._report, self._budget, self._within)
        # The line break after the tag is trimmed, so the file's own last one takes its place.
        return template.check(context, frame.inner(), keep_last_newline=block.ends_line)

    def _read(self, block: blocks.Include) -> Scalar:
        span, path = Place(self._source, block.path).span, block.path.value
        included = self._scope.include(path, span)
        if included.span.file.path in self._within:
            raise Mistake(codes.TEMPLATE_CYCLE, span, f"'{path}' ends up including itself", "remove this 'include'")
        return included


def _sets(body: Sequence[blocks.Block]) -> Iterator[blocks.Set]:
    """Those that act on the frame that `body` is in."""
    for block in body:
        if isinstance(block, blocks.Set):
            yield block
        elif isinstance(block, blocks.If):
            for branch in (*(arm for _, arm in block.arms), block.otherwise or []):
                yield from _sets(branch)


def _bind(context: Context, bindings: Mapping[str, Binding]) -> Context:
    return replace(context, names={**context.names, **bindings})


def _assign(
    name: str, value: Value, context: Context, frame: _Frame, statements: list[Statement], *, defined_at: Where | None
) -> Context:
    variable = frame.variables[name]
    statements.append(Assign(variable, value, is_first=not variable.types))
    variable.types.append(value.type)
    context = replace(context, facts=context.facts.without(variable.name))
    return _bind(context, {name: Binding(variable.name, value.type, value.size, value.count, defined_at=defined_at)})


def _merged(name: str, ends: Sequence[Context]) -> Binding:
    """What a name stands for after an `if`, given the end of each branch."""
    found = [end.names[name] for end in ends if name in end.names]
    if not found or any(binding.type == UNKNOWN for binding in found):
        return _UNKNOWN
    is_set = len(found) == len(ends) and all(binding.is_set for binding in found)
    size, count = max(binding.size for binding in found), max(binding.count for binding in found)
    type_ = kinds.either(*(binding.type for binding in found))
    return Binding(found[0].code, type_, size, count, is_set, defined_at=found[0].defined_at)
