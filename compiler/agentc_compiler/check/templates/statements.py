"""Checks a template's blocks, and keeps track of its names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from jinja2 import nodes

from agentc_compiler.check.templates import blocks, codes, kinds, limits, text
from agentc_compiler.check.templates.body import Assign, Branch, Repeat, Statement, Variable
from agentc_compiler.check.templates.context import Binding, Context, Loop
from agentc_compiler.check.templates.expressions import Expressions
from agentc_compiler.check.templates.facts import Facts, filled, holding
from agentc_compiler.check.templates.nesting import Budget, parse_template
from agentc_compiler.check.templates.scope import Scope
from agentc_compiler.check.templates.source import Place, Source
from agentc_compiler.check.templates.values import Value
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.types import UNKNOWN
from agentc_compiler.names import free_name, legal_name
from agentc_compiler.nodes import Scalar

_UNKNOWN = Binding("None", UNKNOWN, 1, 1)


@dataclass(frozen=True)
class _Frame:
    """A template, a loop's body or an included file. What is set in one does not outlast it."""

    depth: int = 0
    repeats: int = 1
    variables: dict[str, Variable] = field(default_factory=dict)
    in_branch: bool = False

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
        self._expressions = Expressions(self._source, scope, report)

    def check(self, context: Context, frame: _Frame, *, keep_last_newline: bool) -> list[Statement]:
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
        self._spend(value.size * frame.repeats)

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
        return _assign(block.name, value, context, frame, statements)

    def _if(self, block: blocks.If, context: Context, frame: _Frame, statements: list[Statement]) -> Context:
        names = list(dict.fromkeys(each.name for each in _sets([block])))
        for name in names:
            if name not in frame.variables:
                frame.variables[name] = Variable(claim(name, context))
                if (outer := context.names.get(name)) and outer.is_set:
                    place = Place(self._source, nodes.Name(name, "load", lineno=block.tag.tokens.start))
                    value = Value(outer.code, outer.type, place, self._scope.table, size=outer.size, count=outer.count)
                    context = _assign(name, context.facts.apply(value), context, frame, statements)
        inner = replace(frame, depth=frame.depth + 1, in_branch=True)
        branch, ends, remaining = Branch([], []), [], context
        for condition, body in block.arms:
            test = self._expressions.test(condition, remaining)
            checked, end = self._block(body, remaining.given(test.if_true), inner)
            branch.arms.append((test, checked))
            ends.append(end)
            remaining = remaining.given(test.if_false)
        branch.otherwise, end = self._block(block.otherwise or [], remaining, inner)
        statements.append(branch)
        for name in names:
            context = replace(context, facts=context.facts.without(frame.variables[name].name))
        return _bind(context, {name: _merged(name, [*ends, end]) for name in names})

    def _for(self, block: blocks.For, context: Context, frame: _Frame, statements: list[Statement]) -> Context:
        listed = self._expressions.attempt(context, lambda: self._items(block, context), None)
        variable = claim(block.names[0] if block.names else "item", context)
        bindings = dict.fromkeys(block.names, _UNKNOWN)
        inner = context.given(Facts(broken=True))
        if listed:
            item = listed.item(variable)
            bindings = {block.names[0]: Binding(variable, item.type, item.size, item.count)}
            inner = context.given(holding(filled(listed), *listed.guards))
        inner = _bind(inner, bindings)
        condition = self._expressions.test(block.condition, inner) if block.condition else None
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
        if self._scope.include is None:
            raise Mistake(codes.TEMPLATE_SYNTAX, span, "a file cannot be included here", "write its text out")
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


def _assign(name: str, value: Value, context: Context, frame: _Frame, statements: list[Statement]) -> Context:
    variable = frame.variables[name]
    statements.append(Assign(variable, value, is_first=not variable.types))
    variable.types.append(value.type)
    context = replace(context, facts=context.facts.without(variable.name))
    return _bind(context, {name: Binding(variable.name, value.type, value.size, value.count)})


def _merged(name: str, ends: Sequence[Context]) -> Binding:
    """What a name stands for after an `if`, given the end of each branch."""
    found = [end.names[name] for end in ends if name in end.names]
    if not found or any(binding.type == UNKNOWN for binding in found):
        return _UNKNOWN
    is_set = len(found) == len(ends) and all(binding.is_set for binding in found)
    size, count = max(binding.size for binding in found), max(binding.count for binding in found)
    return Binding(found[0].code, kinds.either(*(binding.type for binding in found)), size, count, is_set)
