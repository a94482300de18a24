"""Compiles a value for a place that needs a known type."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from textwrap import indent

from jinja2.nodes import CondExpr
from pydantic import JsonValue

from agentc_compiler.check.values.braces import refuse_bare_expression
from agentc_compiler.check.values.codes import VALUE_DOES_NOT_FIT
from agentc_compiler.check.values.fit import Fit
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import closest, listing, suggestion
from agentc_compiler.expressions import Scope, compile_template, compiled_from, guard_steps
from agentc_compiler.expressions.codes import SECRET_EXPOSED, UNGUARDED_OPTIONAL
from agentc_compiler.expressions.embedded import check_lone, lone_expression
from agentc_compiler.expressions.lint.placeholders import check_placeholders
from agentc_compiler.expressions.text import serialisable
from agentc_compiler.expressions.values import Value
from agentc_compiler.ir import types
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import JSON, NULL, STRING, UNKNOWN, Choice, ListOf, MapOf, Named, Primitive, Type
from agentc_compiler.python.literals import bracketed, literal, string_literal
from agentc_compiler.spec.codes import NOT_FILLED_IN
from agentc_compiler.syntax.cursor import want
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types import kinds
from agentc_compiler.types.mismatch import mismatch
from agentc_compiler.types.references import record_names, record_passed, record_type


@dataclass(frozen=True)
class Part:
    """A compiled value, or a part of one."""

    code: str
    type: Type | None = None
    """What the code gives, unless that is plain data which has yet to become the type that is needed."""
    member: Type | None = None
    """For such data, the member of that type that it is."""


BROKEN = Part("None", UNKNOWN)


class ValueCompiler:
    """For one value. Each mistake is reported, and the other parts are still checked."""

    def __init__(self, scope: Scope, report: Report, wanted: types.TypeTable | None = None) -> None:
        """`wanted` defines the types that are needed, if they are another agent's."""
        self.scope = scope
        self.report = report
        self._table = scope.table if wanted is None else wanted
        self._fit = Fit(scope.table, self._table)
        self._texts: dict[str, Compiled] = {}

    def finish(self, node: Node, part: Part) -> Compiled:
        # Sorted, because a review and a pause compare this text.
        written = (
            node if isinstance(node, Scalar) else Scalar(None, json.dumps(node.plain(), sort_keys=True), node.span)
        )
        if whole := self._texts.get(part.code):
            return whole
        lines = [f"def {call} -> str:\n{indent(text.body, '    ')}" for call, text in self._texts.items()]
        return compiled_from(written, [*lines, f"return {part.code}"], self.scope)

    def part(self, node: Node, wanted: Type, what: str) -> Part:
        """`what` names the place, as in "the output"."""
        want(node, wanted, self._table, takes_templates=True)
        with self.report.catching():
            options = types.alternatives(wanted, self._table)
            if isinstance(node, Mapping):
                return self._mapping(node, wanted, options, what)
            if isinstance(node, Sequence):
                return self._list(node, wanted, options, what)
            return self._scalar(node, wanted, options, what)
        return BROKEN

    def template(self, text: Scalar, words: Iterable[object] = ()) -> Part:
        """Raises `Mistake`."""
        refuse_bare_expression(text, self.scope, list(words))
        check_placeholders(text, self.scope, self.report)
        if (compiled := compile_template(text, self.scope, self.report)) is None:
            return BROKEN
        type_ = STRING if compiled.constant is None else Choice((compiled.constant,))
        if compiled.expression is not None:
            return Part(compiled.expression, type_)
        call = f"_text_{len(self._texts) + 1}()"
        self._texts[call] = compiled
        return Part(call, type_)

    def expression(self, found: Value, wanted: Type, what: str) -> Part:
        """Raises `Mistake`."""
        value, options = found.or_none(), types.alternatives(wanted, self._table)
        if not types.holds_secret(wanted, self._table) and UNKNOWN not in options:
            refuse_secret(value)
        record_passed(self.report, (value.type, self.scope.table), (wanted, self._table))
        if self._fit.holds(value.type, wanted):
            return Part(value.code, value.type)
        if JSON in options:
            return Part(f"filters.as_json({serialisable(value).code})")
        if value.kinds <= {"integer", "number"} and any(kinds.kind(option) == "decimal" for option in options):
            return Part(f"filters.decimal({value.code})", kinds.DECIMAL)
        if "null" in value.kinds and len(value.kinds) > 1 and self._fit.holds(value.present_type, wanted):
            return self._absent(value, what)
        raise self._misfit(value.place.span, value.type, wanted, what, value.name)

    def _absent(self, value: Value, what: str) -> Part:
        """Raises `Mistake`, unless a broken condition may have ruled the absence out."""
        if self.scope.context and self.scope.context.facts.broken:
            return BROKEN
        help = f"write '{value.place.text} | default(...)', or let the step run only 'when' there is one"
        if self.scope.can_be_guarded(value.place.node):
            help = guard_steps.for_absent(value.place, value.stand_in)
        raise value.mistake(UNGUARDED_OPTIONAL, f"{value.name} may have no value, but {what} needs one", help)

    def _scalar(self, node: Scalar, wanted: Type, options: tuple[Type, ...], what: str) -> Part:
        if not isinstance(node.value, str):
            return self._literal(node, node.value, wanted, options, what)
        if lone := lone_expression(node):
            if (value := check_lone(lone, self.scope, self.report)) is None:
                return BROKEN
            if value.literal is not None and not value.guards and not _takes_text(options):
                return self._literal(node, value.literal, wanted, options, what)
            given = value.or_none().type
            if not _takes_text(options) or self._fit.holds(given, wanted):
                return self.expression(value, wanted, what)
            if NULL in options and NULL in types.alternatives(given, self.scope.table):
                return Part(f"filters.optional_text({serialisable(value.or_none()).code})", types.union(STRING, NULL))
            if value.guards and self.scope.context and not isinstance(lone[1], CondExpr):
                return self._absent(value, what)  # As text, the first of no rows would go on as an empty one.
        text = self.template(node, (value for each in options if isinstance(each, Choice) for value in each.values))
        if isinstance(text.type, Choice):
            return self._literal(node, text.type.values[0], wanted, options, what)
        if text.type and not self._fit.holds(text.type, wanted):
            help = "write one {{ }} and nothing else, so that its value keeps its type"
            raise Mistake(VALUE_DOES_NOT_FIT, node.span, f"{self._needs(what, wanted)}, but this is text", help)
        return text

    def _literal(self, node: Scalar, value: JsonValue, wanted: Type, options: tuple[Type, ...], what: str) -> Part:
        reason = None
        for option in options:
            if option == UNKNOWN:
                return BROKEN
            if isinstance(option, Primitive | Choice) and kinds.kind(option) not in ("secret", "live"):
                if not (problem := mismatch(json_schema(option, self._table), value)):
                    return _constant(node, value, option)
                reason = reason or (problem if kinds.kind(option) == _kind_of(value) else None)
        allowed = [str(each) for option in options if isinstance(option, Choice) for each in option.values]
        if types.SECRET in options:
            message, help = "a secret cannot be written in a spec", 'pass a secret dep, as in "{{ deps.NAME }}"'
            raise Mistake(VALUE_DOES_NOT_FIT, node.span.masked(), message, help)
        if allowed:
            help = "put it in quotes" if node.text in allowed and value != node.text else suggestion(node.text, allowed)
        elif value is not None and not isinstance(value, str) and _takes_text(options):
            help = "put it in quotes, to make it text"
            help += ", or declare 'output'" if what == "the output" and wanted == STRING else ""
        else:
            help = self._example(wanted, options, what)
        found = "it is empty" if value is None else f"this is '{node.text.strip()[:60]}'"
        said = f"{what} does not take this: {reason}" if reason and not allowed else None
        raise Mistake(VALUE_DOES_NOT_FIT, node.span, said or f"{self._needs(what, wanted)}, but {found}", help)

    def _list(self, node: Sequence, wanted: Type, options: tuple[Type, ...], what: str) -> Part:
        lists = [option for option in options if isinstance(option, ListOf)]
        anything = [option for option in options if option in (JSON, UNKNOWN)]
        if not lists and not anything:
            message = f"{self._needs(what, wanted)}, but this is a list"
            raise Mistake(VALUE_DOES_NOT_FIT, node.span, message, self._example(wanted, options, what))
        if len(lists) == 1 and not anything:
            least, most = lists[0].constraints.min_length or 0, lists[0].constraints.max_length
            if len(node.items) < least or (most is not None and len(node.items) > most):
                limit = f"at least {least}" if len(node.items) < least else f"at most {most}"
                message = f"{what} takes {limit} items, but this list has {len(node.items)}"
                raise Mistake(VALUE_DOES_NOT_FIT, node.span, message, "change the list, or the limit")
        item = types.union(*(each.item for each in lists), *anything)
        return Part(bracketed("[", [self.part(each, item, f"an item of {what}").code for each in node.items], "]"))

    def _mapping(self, node: Mapping, wanted: Type, options: tuple[Type, ...], what: str) -> Part:
        refuse_templates_as_names(node)
        objects = [option for option in options if isinstance(option, Named)]
        fitting = [each for each in objects if self._may_be(node, each)]
        if not fitting and objects and node.keys.keys() == {"kind", "value"} and (names := self._by_name(objects)):
            kind = node.values["kind"]
            if not isinstance(kind, Scalar) or kind.text not in names:
                help = suggestion(kind.text if isinstance(kind, Scalar) else "", names)
                raise Mistake(VALUE_DOES_NOT_FIT, kind.span, f"{self._needs(what, wanted)}, and this is neither", help)
            record_type(self.report, kind.text, kind.span, self._table)
            return Part(self.part(node.values["value"], names[kind.text], what).code, member=names[kind.text])
        if len(fitting) > 1:
            words = [types.describe(each, self._table) for each in fitting]
            help = f"say which, as in {{kind: {words[0]}, value: {{...}}}}"
            raise Mistake(VALUE_DOES_NOT_FIT, node.span, f"these fields could be {listing(words)}", help)
        free = [each.value if isinstance(each, MapOf) else each for each in options if _takes_any_names(each)]
        if free and not fitting:
            item = types.union(*free)
            return Part(_dict((name, self.part(each, item, f"'{name}'").code) for name, each in node.values.items()))
        if not objects:
            message = f"{self._needs(what, wanted)}, but this is a group of keys"
            raise Mistake(VALUE_DOES_NOT_FIT, node.span, message, self._example(wanted, options, what))
        nearest = max(fitting or objects, key=lambda each: len(node.keys.keys() & kinds.fields(each, self._table)))
        return self._object(node, nearest, what)

    def _by_name(self, objects: list[Named]) -> dict[str, Named]:
        return {name: each for each in objects if (name := self._table[each.name].spec_name)}

    def _may_be(self, node: Mapping, member: Named) -> bool:
        """By the names of its fields, and by the fields that tell members apart."""
        fields = kinds.fields(member, self._table)
        for name, field in fields.items():
            given, options = node.values.get(name), types.alternatives(field.type, self._table)
            if given is None and field.required:
                return False
            is_word = isinstance(given, Scalar) and "{" not in given.text and given.value is not None
            choices = [option for option in options if isinstance(option, Choice)]
            if (
                is_word
                and given
                and len(choices) == len(options)
                and not any(given.plain() in c.values for c in choices)
            ):
                return False
        return node.keys.keys() <= fields.keys() or self._takes_more(member)

    def _takes_more(self, member: Named) -> bool:
        definition = self._table[member.name]
        return isinstance(definition, types.ObjectDefinition) and definition.extra == "allow"

    def _object(self, node: Mapping, member: Named, what: str) -> Part:
        fields, entries = kinds.fields(member, self._table), []
        record_names(self.report, node, fields.values(), self._table)
        missing = [name for name, field in fields.items() if field.required and name not in node.keys]
        for name, value in node.values.items():
            if name in fields or self._takes_more(member):
                entries.append(
                    (name, self.part(value, fields[name].type if name in fields else JSON, f"'{name}'").code)
                )
                continue
            absent = [each for each in fields if each not in node.keys]
            meant = closest(name, absent) or (missing[0] if len(missing) == 1 else None)
            missing = [each for each in missing if each != meant]
            help = suggestion(name, absent)
            self.report.error(VALUE_DOES_NOT_FIT, node.keys[name].span, f"{what} has no field '{name}'", help)
        # A field whose type has a mistake may be meant to be optional.
        if missing := [each for each in missing if fields[each].type != UNKNOWN]:
            help = f"add '{missing[0]}', of type {types.describe(fields[missing[0]].type, self._table)}"
            raise Mistake(VALUE_DOES_NOT_FIT, node.span, f"{what} needs {listing(missing, 'and')}", help)
        return Part(_dict(entries), member=member)

    def _needs(self, what: str, wanted: Type) -> str:
        return f"{what} has to be {words_for(wanted, self._table)}"

    def _example(self, wanted: Type, options: tuple[Type, ...], what: str) -> str:
        for option in options:
            if fields := kinds.fields(option, self._table):
                return f"write its fields, as in {{{', '.join(f'{name}: ...' for name in list(fields)[:5])}}}"
        if wanted == STRING and what == "the output":
            return "give text; for an output of another type, declare it under 'output'"
        return f"give a value of type {words_for(wanted, self._table)}"

    def _misfit(self, span: Span, given: Type, wanted: Type, what: str, name: str) -> Mistake:
        table = self.scope.table
        members = kinds.members(given, table)
        found = self._fit.detail(given, wanted) or f"{name} is {words_for(given, table)}"
        if JSON in members:
            help = "declare a more exact type than 'json' for it (for a tool's result, with 'returns')"
        elif any(self._fit.holds(member, wanted) for member in members):
            help = "rule the others out first, with 'match' or 'when'"
        else:
            help = self._example(wanted, types.alternatives(wanted, self._table), what)
        return Mistake(VALUE_DOES_NOT_FIT, span, f"{self._needs(what, wanted)}, but {found}", help)


def words_for(type_: Type, table: types.TypeTable) -> str:
    """A type that the author has not named is shown by its contents."""
    definition = table[type_.name] if isinstance(type_, Named) else None
    if definition is None or definition.spec_name:
        return types.describe(type_, table)
    if isinstance(definition, types.AliasDefinition):
        return types.describe(definition.type, table)
    names = [field.name for field in definition.fields]
    return f"an object with {listing(names, 'and')}" if names else "an object without fields"


def refuse_secret(value: Value) -> None:
    if types.holds_secret(value.type, value.table):
        message = (
            f"{value.name} {'is' if 'secret' in value.kinds else 'holds'} a secret, which must not be passed on here"
        )
        help = "give it to an agent under 'deps', or use it in the header of an 'http' tool; remove it here"
        raise value.mistake(SECRET_EXPOSED, message, help)


def refuse_templates_as_names(node: Mapping) -> None:
    for name, key in node.keys.items():
        if "{{" in name or "{%" in name:
            raise Mistake(NOT_FILLED_IN, key.span, "only values are filled in, not their names", "write the name out")


def _takes_text(options: tuple[Type, ...]) -> bool:
    return any(isinstance(option, Primitive) and option.kind == "string" for option in options)


def _takes_any_names(option: Type) -> bool:
    return isinstance(option, MapOf) or option in (JSON, UNKNOWN)


def _kind_of(value: JsonValue) -> str:
    return "null" if value is None or isinstance(value, list | dict) else kinds.kind(Choice((value,)))


def _dict(entries: Iterable[tuple[str, str]]) -> str:
    return bracketed("{", [f"{string_literal(name)}: {code}" for name, code in entries], "}")


def _constant(node: Scalar, value: JsonValue, option: Type) -> Part:
    """Raises `Mistake`."""
    text = str(value)
    try:
        match kinds.kind(option):
            case "decimal":
                return Part(f"filters.Decimal({string_literal(text)})", option)
            case "uuid":
                return Part(f"filters.UUID({string_literal(text)})", option)
            case "date":
                day = date.fromisoformat(text)
                return Part(f"filters.date({day.year}, {day.month}, {day.day})", option)
            case "datetime":
                moment = datetime.fromisoformat(text.upper())
                written = moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()
                return Part(f'filters.datetime.fromisoformat("{written}")', option)
            case "integer" if isinstance(value, float):
                value = int(value)
    except ValueError:
        raise Mistake(VALUE_DOES_NOT_FIT, node.span, "there is no such day or time", "correct it") from None
    return Part(literal(value), option)
