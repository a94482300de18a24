"""Checks lists of steps in their order, keeping track of what each step can see."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from agentc_compiler.check.values.codes import VALUE_DOES_NOT_FIT
from agentc_compiler.check.values.fit import Fit
from agentc_compiler.check.values.notation import Part, refuse_secret, words_for
from agentc_compiler.check.workflow import codes
from agentc_compiler.check.workflow.calls import Calls
from agentc_compiler.check.workflow.cases import Cases
from agentc_compiler.check.workflow.expressions import Expressions
from agentc_compiler.check.workflow.outline import Outline
from agentc_compiler.check.workflow.variables import Notes, Round
from agentc_compiler.check.workflow.ways import Way, joined
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions.codes import CONSTANT_CONDITION
from agentc_compiler.expressions.cursor import Around
from agentc_compiler.expressions.embedded import check_expression
from agentc_compiler.expressions.facts import Facts, Test
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import BOOLEAN, INTEGER, NULL, STRING, UNKNOWN, ListOf, Type, reachable, union
from agentc_compiler.spec.codes import INVALID_NAME
from agentc_compiler.spec.steps import StepSpec
from agentc_compiler.syntax.cursor import Known, has_cursor, holds_cursor, offer, tell
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record, record_passed, record_type

_MOST_TRIALS = 6
_NO_VALUE = ("parallel", "return", "fail")
_AFTER_A_MISTAKE = Facts(broken=True)


@dataclass(frozen=True)
class Want:
    """That the value of a list's last step is needed."""

    type: Type | None = None
    """What it has to fit, if anything."""
    what: str = ""
    is_output: bool = False


@dataclass(frozen=True)
class _Done:
    """A step's action, or a list of steps, once checked. The action is None after a mistake."""

    action: ir.Action | None
    type: Type | None
    way: Way | None
    """None if it never reaches its end."""
    optional: Sequence[str] = ()


@dataclass(frozen=True)
class _List:
    block: ir.Block
    type: Type | None
    way: Way | None


class StepChecker:
    def __init__(
        self, outline: Outline, expressions: Expressions, calls: Calls, declared: Mapping[int, Type], output: Type
    ) -> None:
        """`declared` has what `returns` and `type` say, by the identity of the step."""
        self._outline = outline
        self._expressions = expressions
        self._variables = expressions.variables
        self._calls = calls
        self._declared = declared
        self._output = output
        self._text_answers: dict[str, str] = {}
        """The ids of the questions that have no `returns`, by their variables."""
        self._assumed: dict[int, dict[str, Type]] = {}

    @property
    def _report(self) -> Report:
        return self._expressions.report

    def workflow(self, steps: Sequence[StepSpec], way: Way, span: Span) -> ir.Block:
        return self._list(steps, way, Want(self._output, "the output", is_output=True), span).block

    def _list(self, steps: Sequence[StepSpec], start: Way, want: Want | None, span: Span) -> _List:
        """`span` is where a list without steps is reported."""
        checked, defined, visible = [], dict[str, Type](), self._variables.types
        way: Way | None = start
        for at, spec in enumerate(steps):
            if way is None:
                self._unreachable(spec, steps[at - 1])
                break
            step, way = self._step(spec, way.given(Facts()), want if at == len(steps) - 1 else None)
            checked += [step] if step else []
            defined |= way.defined if way else {}
            visible |= way.defined if way else {}
        value, type_ = self._last_value(steps[-1] if steps else None, way, want, span) if way and want else (None, None)
        for name in defined:
            visible.pop(name, None)
        if want and steps and not steps[-1].id:  # Nothing further on can name it.
            defined.pop(self._variables.of_step(steps[-1]), None)
        return _List(ir.Block(tuple(checked), value, way is None), type_, way and replace(way, defined=defined))

    def _unreachable(self, spec: StepSpec, before: StepSpec) -> None:
        line = before.span().line
        if before.kind in ("return", "fail"):
            reason, help = f"the '{before.kind}' on line {line} always ends the run", "give that one a 'when'"
        else:
            reason, help = f"every way through the step on line {line} returns or fails", "let one of them go on"
        message = f"this step never runs, because {reason}"
        self._report.error(codes.UNREACHABLE_STEP, spec.span(), message, f"{help}, or remove this step")

    def _last_value(self, last: StepSpec | None, way: Way, want: Want, span: Span) -> tuple[ir.Value | None, Type]:
        expressions, span = self._expressions, last.span() if last else span
        name = self._variables.of_step(last) if last else ""
        code = name if name in self._variables.types else "None"
        type_ = way.facts.types.get(name) or self._variables.types.get(name, NULL)
        value = ir.Value(expressions.compiled(code, Scalar(None, "", span), expressions.scope(way.facts)))
        if want.type is None or UNKNOWN in reachable([type_], expressions.table):
            return value, type_
        record_passed(self._report, (type_, expressions.table), (want.type, expressions.table))
        fit = Fit(expressions.table, expressions.table)
        if not fit.holds(type_, want.type):
            if not way.facts.broken:
                self._misfit(last, type_, want, span, fit.detail(type_, want.type))
            return None, UNKNOWN
        is_optional = NULL in kinds.members(type_, expressions.table)
        # A value that stands in may be null, but that does not make every such value optional.
        wanted = want.type if want.is_output or is_optional else _without_null(want.type)
        with self._report.catching():
            if conversion := expressions.conversion(Part(code, type_), wanted, span):
                return replace(value, conversion=conversion), conversion.type
        return value, type_

    def _misfit(self, last: StepSpec | None, type_: Type, want: Want, span: Span, detail: str | None) -> None:
        assert want.type
        table = self._expressions.table
        wanted = words_for(want.type if want.is_output else _without_null(want.type), table)
        found = detail or f"this step gives {words_for(type_, table)}"
        if not want.is_output:
            help = "end with a step 'value' that fits, or with 'value: null', 'return' or 'fail'"
            raise_as = VALUE_DOES_NOT_FIT, f"{want.what} has to be {wanted}, but {found}", help
        elif type_ == NULL:
            help = "add an 'else'" if last is None else "end with a 'return' that has no 'when'"
            help = f"{help}, or put a 'return' after it" if last is None else help
            raise_as = codes.MISSING_RETURN, f"the workflow can end here without an output, which is {wanted}", help
        else:
            help = "end with a 'return' that builds the output, or declare 'output' to match"
            raise_as = (
                codes.MISSING_RETURN,
                f"the last step's value is the output, which is {wanted}, but {found}",
                help,
            )
        self._report.error(raise_as[0], span, *raise_as[1:])

    def _step(self, spec: StepSpec, before: Way, want: Want | None) -> tuple[ir.Step | None, Way | None]:
        variables, when, others = self._variables, None, list[Way | None]()
        variables.within.append(spec)
        tell(spec.span(), lambda: Around(spec.span().start, self._expressions.scope(before.facts)))
        name = variables.of_step(spec) if (spec.id or want) and spec.kind not in _NO_VALUE else None
        if spec.when:
            when, test = self._condition(spec.when, before.facts)
            others.append(before.given(test.if_false))
            before = before.given(test.if_true)
        elif spec.has("when") or spec.explained_keys:
            others.append(before.given(_AFTER_A_MISTAKE))
        done = _Done(None, UNKNOWN, before.given(_AFTER_A_MISTAKE))
        with self._report.catching():
            done = self._action(spec, before, (want or Want()) if name else None) or done
        if done.action is None:
            variables.unknown |= {each.id.text for each in _inside(spec) if each.id}
        on_error, failed = self._on_error(spec, before, name, done.type, want)
        succeeded = done.way and done.way.defining(name, done.type)
        way, optional = joined([succeeded, *failed, *others])
        variables.within.pop()
        variable = ir.Variable(name, way.defined[name]) if way and name in way.defined and name else None
        if spec.id:
            typed = (variable.type, self._expressions.table) if variable else None
            defined_at = self._outline.ids[spec.id.text][0].spec.span("id")
            record(self._report, "field", spec.id.text, spec.id.span, defined_at, typed)
        if done.action is None or spec.kind is None:
            return None, way
        self._expressions.mentioned.update(way.defined.values() if way else (), [done.type or NULL])
        step = ir.Step(
            name=self._outline.name(spec),
            id=spec.id.text if spec.id else None,
            kind=spec.kind,
            type=done.type,
            action=done.action,
            when=when,
            timeout=spec.timeout,
            on_error=on_error,
            span=spec.span(),
            named_at=spec.id.span if spec.id else None,
            variable=variable,
            optional=tuple(dict.fromkeys([*done.optional, *optional])),
            lost=tuple(succeeded.defined) if succeeded and any(failed) else (),
        )
        return step, way

    def _condition(self, written: Scalar, facts: Facts) -> tuple[Compiled, Test]:
        condition, test = self._expressions.condition(written, facts)
        for variable in sorted(condition.uses & self._text_answers.keys()):
            name = self._text_answers[variable]
            is_tested = re.search(rf"(^|\b(and|or|not) )steps\.{re.escape(name)}($| (and|or)\b)", written.text.strip())
            if is_tested and self._variables.types.get(variable) == STRING:
                message = f"the answer to '{name}' is text, so 'no' counts as true here"
                help = "give that step 'returns: boolean'; to test that the answer is not empty, 'returns: string'"
                self._report.warning(codes.ANSWER_IS_TEXT, written.span, message, help)
        return condition, test

    def _on_error(
        self, spec: StepSpec, before: Way, name: str | None, type_: Type | None, want: Want | None
    ) -> tuple[ir.Handler | ir.Skip | None, list[Way | None]]:
        if spec.on_error is None:
            return None, [before.given(_AFTER_A_MISTAKE).defining(name, UNKNOWN)] * spec.has("on_error")
        if spec.on_error.skip:
            return "skip", [] if spec.kind == "for_each" else [before]
        variables = self._variables
        if spec.id and type_ and (spec.kind in ("agent", "tool", "ask") or spec.type):
            want = Want(union(type_, NULL), f"the value that stands in for '{self._outline.name(spec)}'")
        elif name:
            want = want or Want()
        message = ir.Variable(variables.name((id(spec), "message"), "error_message"), STRING)
        denied = ir.Variable(variables.name((id(spec), "denied"), "error_denied"), BOOLEAN)
        with variables.holding({"message": message, "denied": denied}, "error"):
            done = self._list(spec.handler, before, want if name else None, spec.key_span("on_error"))
        return ir.Handler(done.block, message.name, denied.name), [done.way and done.way.defining(name, done.type)]

    def _action(self, spec: StepSpec, way: Way, want: Want | None) -> _Done | None:
        expressions, facts = self._expressions, way.facts
        match spec.kind:
            case "agent" if spec.agent:
                return self._agent(spec, spec.agent, way)
            case "tool" if spec.tool:
                call = self._calls.tool(spec, spec.tool, facts)
                return call and _Done(*call, way)
            case "ask" if spec.ask:
                returns = self._declared.get(id(spec), STRING)
                if spec.id and not spec.has("returns"):
                    self._text_answers[self._variables.of_step(spec)] = spec.id.text
                return _Done(ir.Ask(expressions.template(spec.ask, facts), returns), returns, way)
            case "value" if spec.value:
                return self._value(spec, way, want)
            case "if" if spec.if_ and spec.then is not None:
                return self._if(spec, spec.if_, way, want)
            case "match" if spec.match and spec.cases is not None:
                return self._match(spec, spec.match, way, want)
            case "for_each" if spec.for_each and spec.steps:
                return self._for_each(spec, spec.steps, way, want)
            case "parallel" if spec.parallel:
                return self._parallel(spec.parallel, way)
            case "repeat" if spec.steps and (spec.repeat or has_cursor(spec.span())):
                return self._repeat(spec, spec.repeat or 1, way, want)
            case "return" if spec.return_:
                value = expressions.fitted(spec.return_, self._output, "the output", facts, decides=False)
                return _Done(ir.Return(value), None, None)
            case "fail" if spec.fail:
                return _Done(ir.Fail(expressions.template(spec.fail, facts)), None, None)
        return None

    def _agent(self, spec: StepSpec, name: Scalar, way: Way) -> _Done:
        call = None
        if spec.thread:
            offer(spec.thread, "variable", (Known(thread, "thread") for thread in sorted(way.threads)))
        with self._report.catching():
            call = self._calls.agent(spec, name, way)
        if spec.thread:
            self._expressions.notes.threads.setdefault(spec.thread.text, spec.thread.span)
            way = replace(way, threads=way.threads | {spec.thread.text})
        return _Done(*call, way) if call else _Done(None, UNKNOWN, way)

    def _value(self, spec: StepSpec, way: Way, want: Want | None) -> _Done:
        assert spec.value
        expressions, type_, what = self._expressions, self._declared.get(id(spec)), "the value"
        if spec.id and has_cursor(spec.span()) and not holds_cursor(spec.value):
            want = None  # While a workflow is written, its last step so far need not give the output.
        is_null = isinstance(spec.value, Scalar) and spec.value.value is None
        if type_ is None and want and want.type and not is_null and (want.is_output or not _is_lone(spec.value)):
            type_, what = want.type if want.is_output else _without_null(want.type), want.what
        if type_ is None:
            value, type_ = expressions.inferred(spec.value, id(spec), self._outline.name(spec), way.facts)
            if want and (text := self._as_text(type_, want)):
                value, type_ = expressions.fitted(spec.value, text, want.what, way.facts, decides=True), text
        else:
            value = expressions.fitted(spec.value, type_, what, way.facts, decides=True)
        return _Done(ir.NameValue(value), type_, way)

    def _as_text(self, given: Type, want: Want) -> Type | None:
        """What a lone `{{ }}` becomes if it does not fit as it is, and text is needed."""
        table = self._expressions.table
        if want.type is None or _without_null(want.type) != STRING or Fit(table, table).holds(given, want.type):
            return None
        return want.type if NULL in kinds.members(given, table) else STRING

    def _if(self, spec: StepSpec, written: Scalar, way: Way, want: Want | None) -> _Done:
        condition, test = self._condition(written, way.facts)
        hidden = _AFTER_A_MISTAKE if spec.else_ is None and spec.has("else") else Facts()
        then = self._list(spec.then or (), way.given(test.if_true), want, spec.key_span("then"))
        otherwise = self._list(spec.else_ or (), way.given(test.if_false & hidden), want, spec.key_span("if"))
        branches = ir.Branch("then", condition, then.block), ir.Branch("else", None, otherwise.block)
        return _chosen(ir.Choose(written.text, branches), [then, otherwise])

    def _match(self, spec: StepSpec, written: Scalar, way: Way, want: Want | None) -> _Done:
        expressions, report, scope = self._expressions, self._report, self._expressions.scope(way.facts)
        cases, branches, lists, errors = None, [], [], report.error_count
        with report.catching():
            subject = check_expression(written, scope, report)
            cases = subject and Cases(subject, scope)
        is_whole, entries = cases is not None, list(spec.cases or ())
        for key, body in entries:
            if cases:
                offer(key, "value", map(Known, cases.labels))
            case, errors = None, report.error_count
            record_type(report, key.text, key.span, scope.table)
            with report.catching():
                case = cases.take(key) if cases else None
            is_whole &= report.error_count == errors
            facts = case.facts if case and is_whole and body and body.steps is not None else _AFTER_A_MISTAKE
            lists.append(self._list((body and body.steps) or (), way.given(facts), want, key.span))
            if case and cases:
                condition = expressions.compiled(case.test.code, key, scope)
                known = () if case.is_evident else (case.test.code,)
                is_last = not cases.left
                branches.append(ir.Branch(key.text, None if is_last else condition, lists[-1].block, known * is_last))
        if spec.has("else") and cases and not cases.left:
            message = "the cases cover every value, so these steps never run"
            report.error(codes.UNREACHABLE_STEP, spec.key_span("else"), message, "remove 'else', or one of the cases")
        elif spec.has("else"):
            facts = cases.facts if cases and is_whole else _AFTER_A_MISTAKE
            lists.append(self._list(spec.else_ or (), way.given(facts), want, spec.key_span("else")))
            branches.append(ir.Branch("else", None, lists[-1].block))
        elif cases and cases.left and is_whole:
            report.error(codes.UNCOVERED_CASE, written.span, *cases.uncovered())
        return _chosen(ir.Choose(written.text, tuple(branches)), lists) if lists else _Done(None, UNKNOWN, way)

    def _for_each(self, spec: StepSpec, steps: Sequence[StepSpec], way: Way, want: Want | None) -> _Done:
        variables, word = self._variables, spec.as_.text if spec.as_ else "item"
        items: ir.Value | None = None
        item_type: Type = UNKNOWN
        with self._report.catching():
            items, item_type = self._items(spec, way.facts)
        if spec.as_ and variables.is_named(word):
            message = f"'{word}' already stands for something else here"
            self._report.error(INVALID_NAME, spec.as_.span, message, "choose another name")
        item = ir.Variable(variables.name((id(spec), "item"), word), item_type)
        if spec.as_:
            variables.named_at[item.name] = spec.as_.span
            record(self._report, "variable", word, spec.as_.span, spec.as_.span, (item_type, self._expressions.table))
        index = ir.Variable(variables.name((id(spec), "index"), "index"), INTEGER)
        with self._apart() as inner, variables.holding({word: item}), variables.holding({"index": index}, "loop"):
            body = self._list(steps, way, self._wanted_item(want), spec.span("steps"))
        for thread, span in inner.threads.items() if (spec.concurrency or 1) > 1 else ():
            message = f"several items run at once, so they cannot share the thread '{thread}'"
            self._report.error(codes.SHARED_THREAD, span, message, "remove 'thread', or 'concurrency'")
        self._expressions.mentioned.update([item_type, body.type or NULL])
        gives, closure = body.type or (kinds.NOTHING if want else None), variables.closure(inner.reads, way.facts)
        at_once = spec.concurrency or 1
        action = ir.ForEach(items, item, index.name, body.block, gives, closure, at_once) if items else None
        return _Done(action, gives and ListOf(gives), replace(way, threads=way.threads | {*inner.threads}))

    def _wanted_item(self, want: Want | None) -> Want | None:
        if want is None or want.type is None or not want.is_output:
            return want and Want()
        match kinds.members(_without_null(want.type), self._expressions.table):
            case [ListOf(item)]:
                return Want(item, "an item of the output", is_output=True)
        return Want()

    def _items(self, spec: StepSpec, facts: Facts) -> tuple[ir.Value | None, Type]:
        assert spec.for_each
        expressions, written = self._expressions, spec.for_each
        if not isinstance(written, Scalar):
            value, type_ = expressions.inferred(written, id(spec), self._outline.name(spec), facts)
            if type_ != UNKNOWN and (not isinstance(type_, ListOf) or type_.item == kinds.NOTHING):
                help = "write an expression without braces, such as steps.ID, or list the items"
                raise Mistake(VALUE_DOES_NOT_FIT, written.span, "'for_each' needs a list with items", help)
            return value, type_.item if isinstance(type_, ListOf) else UNKNOWN
        scope = expressions.scope(facts)
        if (found := check_expression(written, scope, self._report)) is None:
            return None, UNKNOWN
        refuse_secret(found)
        fix = f"loop over its keys with '{written.text} | list'" if "map" in found.kinds else "give it a list"
        fix = "for a number of rounds, write 'repeat'" if "integer" in found.kinds else fix
        listed = found.expect({"list"}, "'for_each' needs a list", fix)
        if UNKNOWN in reachable([listed.type], expressions.table):
            return None, UNKNOWN
        code = listed.or_else(listed.derive("[]", listed.type)).code
        return ir.Value(expressions.compiled(code, written, scope)), listed.item("").type

    def _parallel(self, steps: Sequence[StepSpec], way: Way) -> _Done:
        strands, defined, threads = [], dict[str, Type](), dict[str, Span]()
        for spec in steps:
            with self._apart() as inner:
                done = self._list([spec], way, None, spec.span())
            for thread in sorted(inner.threads.keys() & threads.keys()):
                message = f"the step on line {threads[thread].line} adds to the thread '{thread}' at the same time"
                help = "give each a thread of its own, or run them one after the other"
                self._report.error(codes.SHARED_THREAD, inner.threads[thread], message, help)
            threads |= inner.threads
            own = done.way.defined if done.way else {}
            defined |= own
            gives = tuple(ir.Variable(name, type_) for name, type_ in own.items())
            strands.append(ir.Strand(done.block, self._variables.closure(inner.reads, way.facts), gives))
        return _Done(ir.Parallel(tuple(strands)), None, Way(way.facts, way.threads | {*threads}, defined))

    def _repeat(self, spec: StepSpec, rounds: int, way: Way, want: Want | None) -> _Done:
        """A step's type may rest on `previous`, and so on itself. The steps are tried until the types settle."""
        expressions, variables = self._expressions, self._variables
        outer, index = expressions.notes, ir.Variable(variables.name((id(spec), "index"), "index"), INTEGER)
        before = {*variables.types}
        for _ in range(_MOST_TRIALS):
            round_, changes = Round(spec, self._assumed.get(id(spec))), expressions.step_types.changes
            expressions.notes = trial = Notes(Report(recording=outer.report.references is not None))
            variables.rounds.append(round_)
            with variables.holding({"index": index}, "loop"):
                body = self._list(spec.steps or (), way, want, spec.span("steps"))
                until = self._until(spec, body.way, before)
            variables.rounds.pop()
            for variable in round_.read.values():
                del variables.types[variable.name]
            found = self._assumed[id(spec)] = body.way.defined if body.way else {}
            unsettled = [name for name in round_.read if self._differs(variables.of_id(name), round_.assumed, found)]
            if not unsettled and not (round_.read and expressions.step_types.changes > changes):
                unsettled = [name for name, variable in round_.read.items() if self._is_unknown(variable.type)]
                break
        expressions.notes = outer
        outer.take(trial)
        for name in unsettled[:1] if not trial.report.error_count and not outer.report.error_count else ():
            message = f"the type of '{name}' rests on 'previous.{name}', so it cannot be told"
            span = self._outline.ids[name][0].spec.span("id")
            outer.report.error(VALUE_DOES_NOT_FIT, span, message, "give its 'value' a 'type'")
        previous = tuple((variable, variables.of_id(name)) for name, variable in round_.read.items())
        return _Done(ir.Repeat(rounds, body.block, until, index.name, previous), body.type, body.way)

    def _differs(self, name: str, assumed: Mapping[str, Type] | None, found: Mapping[str, Type]) -> bool:
        if assumed is None:
            return True
        before, after = ({*kinds.members(each.get(name, NULL), self._expressions.table)} for each in (assumed, found))
        return before != after

    def _is_unknown(self, type_: Type) -> bool:
        return UNKNOWN in reachable([type_], self._expressions.table)

    def _until(self, spec: StepSpec, end: Way | None, before: set[str]) -> Compiled | None:
        """`before` has the variables that had their values before the first round."""
        if end is None:
            message = "every way through these steps returns or fails, so there is never a second round"
            help = "give the 'return' or 'fail' a 'when', or remove 'repeat'"
            self._report.error(codes.UNREACHABLE_STEP, spec.key_span("repeat"), message, help)
        if end is None or spec.until is None:
            return None
        self._variables.types |= end.defined
        condition, _ = self._condition(spec.until, end.facts)
        for name in end.defined:
            del self._variables.types[name]
        read = condition.uses & {*self._variables.taken}
        if read and read <= before and not end.facts.broken:
            message, help = "'until' is the same after every round", "let it test a step inside this 'repeat'"
            self._report.warning(CONSTANT_CONDITION, spec.until.span, message, help)
        return condition

    @contextmanager
    def _apart(self) -> Iterator[Notes]:
        """For steps that become a function of their own."""
        outer = self._expressions.notes
        inner = self._expressions.notes = Notes(outer.report)
        yield inner
        self._expressions.notes = outer
        outer.take(inner)


def _chosen(action: ir.Choose, lists: Sequence[_List]) -> _Done:
    way, optional = joined([each.way for each in lists])
    given = [each.type for each in lists if each.type]
    return _Done(action, kinds.either(*given) if given else None, way, optional)


def _without_null(type_: Type) -> Type:
    return union(*(member for member in getattr(type_, "members", [type_]) if member != NULL))


def _is_lone(value: object) -> bool:
    return isinstance(value, Scalar) and "{{" in value.text


def _inside(spec: StepSpec) -> Iterator[StepSpec]:
    for step in (step for branch in spec.branches for step in branch):
        yield step
        yield from _inside(step)
