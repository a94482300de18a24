"""The conditions, templates and values of steps."""

from dataclasses import replace

from agentc_compiler.check.values.codes import VALUE_DOES_NOT_FIT
from agentc_compiler.check.values.fit import Fit
from agentc_compiler.check.values.inference import inferred
from agentc_compiler.check.values.notation import BROKEN, Part, ValueCompiler
from agentc_compiler.check.workflow.step_types import StepTypes
from agentc_compiler.check.workflow.variables import Notes, Variables
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.expressions import Scope
from agentc_compiler.expressions.embedded import check_condition, returning
from agentc_compiler.expressions.facts import Facts, Test
from agentc_compiler.ir import types
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import JSON, UNCONSTRAINED, UNKNOWN, Field, Named, Primitive, Type, TypeTable
from agentc_compiler.ir.workflow import Conversion, Value
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.types import kinds

_EXACT_KINDS = ("string", "integer", "boolean", "null", "date", "uuid", "file")
"""Those for which Python's class says all that there is to check."""


class Expressions:
    def __init__(self, variables: Variables, step_types: StepTypes, table: TypeTable, report: Report) -> None:
        self.variables = variables
        self.step_types = step_types
        self.table = table
        self.notes = Notes(report)
        self.mentioned: set[Type] = set()
        """The types that generated code will name."""

    @property
    def report(self) -> Report:
        return self.notes.report

    def scope(self, facts: Facts, *, decides: bool = True) -> Scope:
        return self.variables.scope(facts, decides=decides)

    def condition(self, text: Scalar, facts: Facts) -> tuple[Compiled, Test]:
        scope = self.scope(facts)
        test = check_condition(text, scope, self.report)
        return self.compiled(test.code, text, scope), test

    def compiled(self, code: str, written: Scalar, scope: Scope) -> Compiled:
        compiled = returning(code, written, scope)
        self.notes.reads |= compiled.uses
        return compiled

    def template(self, text: Scalar, facts: Facts) -> Value:
        compiler, part = ValueCompiler(self.scope(facts, decides=False), self.report), BROKEN
        with self.report.catching():
            part = compiler.template(text)
        return self._value(compiler.finish(text, part), facts)

    def passed(
        self, node: Node, wanted: Type, table: TypeTable, what: str, facts: Facts, *, decides: bool = False
    ) -> Value:
        """For an agent or a tool, which gives the value its own type. `table` defines that."""
        compiler = ValueCompiler(self.scope(facts, decides=decides), self.report, table)
        return self._value(compiler.finish(node, compiler.part(node, wanted, what)), facts)

    def fitted(self, node: Node, wanted: Type, what: str, facts: Facts, *, decides: bool) -> Value:
        """As a value of one of the workflow's types."""
        compiler = ValueCompiler(self.scope(facts, decides=decides), self.report)
        part = compiler.part(node, wanted, what)
        value = self._value(compiler.finish(node, part), facts)
        with self.report.catching():
            return replace(value, conversion=self.conversion(part, wanted, node.span))
        return value

    def inferred(self, node: Node, owner: object, name: str, facts: Facts) -> tuple[Value, Type]:
        """`owner` tells the step from others of its name."""
        compiler, objects = ValueCompiler(self.scope(facts), self.report), []

        def define(path: tuple[str, ...], fields: tuple[Field, ...]) -> Type:
            objects.append(path)
            return self.step_types.object_of(owner, (name, *path), fields)

        code, type_ = inferred(node, compiler, define)
        value, parts = self._value(compiler.finish(node, Part(code)), facts), types.reachable([type_], self.table)
        if UNKNOWN in parts:
            return value, UNKNOWN
        if not objects and JSON not in parts and (value.closure is None or value.code.gives_text):
            return value, type_
        if kinds.NOTHING in parts:
            message, help = "the type of an empty list cannot be told", "add 'type', with the type of the whole value"
            self.report.error(VALUE_DOES_NOT_FIT, node.span, message, help)
            return value, UNKNOWN
        self.mentioned.add(type_)
        return replace(value, conversion=Conversion(type_)), type_

    def conversion(self, part: Part, wanted: Type, span: Span) -> Conversion | None:
        """None if the code gives that type as it is. Raises `Mistake`."""
        options = types.alternatives(wanted, self.table)
        given = kinds.members(part.type, self.table) if part.type else None
        if UNKNOWN in (*options, *(given or ())) or (given and all(_is_exactly(each, options) for each in given)):
            return None
        self.mentioned.add(wanted)
        if not types.tagged_members(wanted, self.table):
            return Conversion(wanted)
        if given is None:
            return Conversion(part.member or wanted)
        members = ((each.name, self._member(each, options, span)) for each in given if isinstance(each, Named))
        return Conversion(wanted, tuple(members))

    def _member(self, given: Named, options: tuple[Type, ...], span: Span) -> Type:
        fit, name = Fit(self.table, self.table), types.describe(given, self.table)
        fitting = [option for option in options if fit.holds(given, option)]
        named = [option for option in fitting if types.describe(option, self.table) == name]
        if len(named or fitting) > 1 and given not in options:
            words = [types.describe(option, self.table) for option in fitting]
            help = f"say which, as in {{kind: {words[0]}, value: ...}}"
            raise Mistake(VALUE_DOES_NOT_FIT, span, f"this value could be {listing(words)}", help)
        return given if given in options else (named or fitting)[0]

    def _value(self, code: Compiled, facts: Facts) -> Value:
        self.notes.reads |= code.uses
        return Value(code, None if code.expression is not None else self.variables.closure(code.uses, facts))


def _is_exactly(given: Type, options: tuple[Type, ...]) -> bool:
    if isinstance(given, Named):
        return given in options
    kind = given.kind if isinstance(given, Primitive) and given.kind == "file" else kinds.kind(given)
    return any(
        isinstance(option, Primitive) and option.kind == kind in _EXACT_KINDS and option.constraints == UNCONSTRAINED
        for option in options
    )
