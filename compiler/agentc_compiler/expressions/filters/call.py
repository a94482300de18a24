"""One use of a filter, with its arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.context import Context
from agentc_compiler.expressions.parsing.source import Place
from agentc_compiler.expressions.values import Value


@dataclass(frozen=True)
class Call:
    name: str
    value: Value
    positional: Sequence[Value]
    named: Mapping[str, Value]
    place: Place
    context: Context
    apply: Callable[["Call"], Value]
    """Runs another filter, as `map` does."""
    report: Report

    def mistake(self, message: str, fix: str) -> Mistake:
        return Mistake(codes.FILTER_ARGUMENTS, self.place.name_span, message, fix)

    def arguments(self, *names: str, required: int = 0) -> dict[str, Value]:
        """Those that are given, by name."""
        if len(self.positional) > len(names):
            takes = f"only {listing(names, 'and')}" if names else "nothing in brackets"
            raise self.positional[len(names)].mistake(
                codes.FILTER_ARGUMENTS, f"'{self.name}' takes {takes}", "remove this"
            )
        given = dict(zip(names, self.positional, strict=False))
        for name, value in self.named.items():
            if name not in names:
                before = replace(self.place.name_span, end=value.place.span.start)
                fix = suggestion(name, names, within=before)
                raise value.mistake(codes.FILTER_ARGUMENTS, f"'{self.name}' has no '{name}'", fix)
            if name in given:
                raise value.mistake(codes.FILTER_ARGUMENTS, f"'{name}' is given twice", "remove one")
            given[name] = value
        if missing := [name for name in names[:required] if name not in given]:
            fix = f"write {self.name}({', '.join(name.upper() for name in names[:required])})"
            raise self.mistake(f"'{self.name}' needs {listing(missing, 'and')}", fix)
        return {name: given[name].usable() for name in names if name in given}

    def flag(self, given: Mapping[str, Value], name: str) -> bool:
        if name in given and not isinstance(given[name].literal, bool):
            raise given[name].mistake(codes.FILTER_ARGUMENTS, f"'{name}' is true or false", f"write {name}=true")
        return name in given and given[name].literal is True

    def small_number(self, given: Mapping[str, Value], name: str, least: int, most: int) -> int | None:
        if name not in given:
            return None
        literal = given[name].literal
        if type(literal) is not int or not least <= literal <= most:
            message = f"'{name}' is a whole number from {least} to {most}, written out"
            raise given[name].mistake(codes.FILTER_ARGUMENTS, message, f"write {name}=2")
        return literal

    def typed(self, given: Mapping[str, Value], **kinds: str) -> None:
        for name, kind in kinds.items():
            if name in given:
                word = {"string": "text", "integer": "a whole number", "boolean": "true or false"}[kind]
                given[name].expect({kind}, f"'{self.name}' needs {word} for '{name}'", f"give it {word}")
