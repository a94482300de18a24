"""What templates and expressions can see, and the keys that hold them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions import (
    Scope,
    compile_assertion,
    compile_condition,
    compile_expectations,
    compile_template,
    context_of,
)
from agentc_compiler.expressions.context import Binding, Group
from agentc_compiler.expressions.cursor import Around
from agentc_compiler.expressions.lint.placeholders import check_not_a_file_name, check_placeholders
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import Expectation
from agentc_compiler.ir.types import (
    INTEGER,
    NULL,
    STRING,
    UNKNOWN,
    Definition,
    Field,
    ListOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    union,
)
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.python_references import allowed, python_reference
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.passage import FileSpec
from agentc_compiler.spec.reading.layout_mistakes import joined_items
from agentc_compiler.spec.tool import CheckSpec
from agentc_compiler.syntax.binary_files import warn_of_document
from agentc_compiler.syntax.cursor import tell
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record

_RECORDS = ("calls", "denied")
_USAGE = ("requests", "tool_calls", "input_tokens", "output_tokens", "total_tokens")


@dataclass(frozen=True)
class BoundFunction:
    reference: PythonReference
    context: bool


@dataclass(frozen=True)
class CallTypes:
    """What `calls` and `denied` know of one tool."""

    name: str
    python_name: str
    args: Type
    result: Type
    span: Span


class Scopes:
    """Compiles a spec's templates and checks. What has a mistake is reported and left out."""

    def __init__(
        self,
        project: Project,
        files: Files,
        report: Report,
        *,
        table: TypeTable,
        deps: Type,
        input: Type | None,
        tools: Sequence[CallTypes] | None,
    ) -> None:
        """`tools` is None if a mistake hides some of them."""
        self.files = files
        self.project = project
        self.deps = deps
        self.report = report
        self.table: dict[str, Definition] = dict(table)
        usage = self._provided(
            "run.usage", {**dict.fromkeys(_USAGE, INTEGER), "cost": union(Primitive("decimal"), NULL)}
        )
        run = self._provided("run", {"step": INTEGER, "usage": usage, "today": Primitive("date")})
        self._everywhere = {"deps": deps, "run": run}
        if input is not None:
            self._everywhere["input"] = input
        self.records = dict.fromkeys(_RECORDS, UNKNOWN) if tools is None else self._record_types(tools)
        """The names that tell what has become of the run's calls."""

    def template(self, text: Scalar | None, **names: Type) -> Compiled | None:
        if not text:
            return None
        scope = self.scope(names)
        check_placeholders(text, scope, self.report)
        return compile_template(text, scope, self.report)

    def outgoing(self, text: Scalar, **names: Type) -> Compiled | None:
        """A template for a service. No model reads it, so it may print secrets."""
        scope = replace(self.scope(names), reader="service")
        check_placeholders(text, without_records(scope), self.report)
        return compile_template(text, scope, self.report)

    def passages(self, passages: Sequence[Scalar | FileSpec | None] | None) -> list[Compiled]:
        texts = [self._read(passage) if isinstance(passage, FileSpec) else passage for passage in passages or ()]
        for text in filter(None, texts):
            check_not_a_file_name(text, self.report)
        return [compiled for text in texts if (compiled := self.template(text))]

    def checks(self, checks: Sequence[CheckSpec] | None, **names: Type) -> list[Compiled | BoundFunction]:
        return self._checks(checks, self.scope({**names, **self.records}), "the model what to do differently")

    def input_checks(self, checks: Sequence[CheckSpec] | None) -> list[Compiled | BoundFunction]:
        return self._checks(checks, self.scope({"prompt": STRING}), "the user why the request is refused")

    def _checks(self, checks: Sequence[CheckSpec] | None, scope: Scope, told: str) -> list[Compiled | BoundFunction]:
        for first, second in pairwise(checks or ()):
            if first.given().keys() == {"condition"} and second.given().keys() == {"message"}:
                message = "the dash starts another check, so the one above has no message"
                self.report.error(MISSING_KEY, second.span(), message, "replace the dash with a space")
                return []
        return [checked for check in checks or () if (checked := self._check(check, scope, told))]

    def condition(self, text: Scalar, **names: Type) -> Compiled | None:
        return compile_condition(text, self.scope({**names, **self.records}), self.report)

    def after_run(self, output: Type, steps: Group | None, **more: Type) -> Scope:
        scope = self.scope({"output": output, **self.records, **more})
        if steps:
            context = context_of(scope)
            names = {**context.names, "steps": Binding("None", NULL, 0, 0, group=steps)}
            scope = replace(scope, context=replace(context, names=names, taken={*context.taken, "steps"}))
        return scope

    def expectations(self, texts: Sequence[Scalar], output: Type, steps: Group | None = None) -> list[Expectation]:
        scope = self.after_run(output, steps)
        usable: list[Scalar] = []
        for text in texts:
            # Two items that are read as one fail as a subtraction, which would only mislead.
            if (warning := joined_items(text)) and not _compiles_after(usable, text, scope):
                self.report.escalate(warning)
            else:
                usable.append(text)
        return compile_expectations(usable, scope, self.report)

    def bind(self, function: Scalar, context: bool | None) -> BoundFunction | None:
        try:
            return BoundFunction(allowed(python_reference(function), self.project), bool(context))
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            return None

    def _check(self, check: CheckSpec, scope: Scope, told: str) -> Compiled | BoundFunction | None:
        tell(check.span(), lambda: Around(check.span().start, scope))
        if check.python:
            return self.bind(check.python, check.context)
        if not check.has("assert", "python"):
            help = "add 'assert' with a condition, or 'python' with a function"
            self.report.error(MISSING_KEY, check.span(), "this check has nothing to check", help)
        elif not check.has("message", "python"):
            help = f"add 'message', telling {told}"
            self.report.error(MISSING_KEY, check.span(), "this check has no message", help)
        if not check.condition:
            return None
        message = check.message or Scalar("", "", check.span())
        if check.message and not message.text.strip():
            help = f"tell {told}"
            self.report.error(MISSING_KEY, message.span, "this check's message is empty", help)
        check_placeholders(message, scope, self.report)
        return compile_assertion(check.condition, message, scope, self.report)

    def _read(self, passage: FileSpec) -> Scalar | None:
        try:
            return self._text(passage.file.text, passage.file.span) if passage.file else None
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            return None

    def _text(self, path: str, mention: Span) -> Scalar:
        text = self.files.text(path, mention)
        record(self.report, "file", text.span.file.path, mention, text.span.file.span())
        warn_of_document(text.span.file, mention, self.report)
        return text

    def scope(self, names: dict[str, Type]) -> Scope:
        def include(path: str, mention: Span) -> Scalar:
            text = self._text(path, mention)
            check_placeholders(text, without_records(scope), self.report)
            return text

        scope = Scope({**self._everywhere, **names}, self.table, include)
        return scope

    def _record_types(self, tools: Sequence[CallTypes]) -> dict[str, Type]:
        calls, denied = [], []
        for tool in tools:
            call = self._provided(f"call of {tool.name}", {"args": tool.args, "result": tool.result})
            denial = self._provided(f"denied call of {tool.name}", {"args": tool.args, "message": STRING})
            calls.append(Field(tool.name, tool.python_name, ListOf(call), span=tool.span))
            denied.append(Field(tool.name, tool.python_name, ListOf(denial), span=tool.span))
        for name, fields in zip(_RECORDS, (calls, denied), strict=True):
            self.table[f"<{name}>"] = ObjectDefinition(f"<{name}>", tuple(fields), spec_name=name)
        return {name: Named(f"<{name}>") for name in _RECORDS}

    def _provided(self, name: str, fields: dict[str, Type]) -> Named:
        """An object that the runtime supplies. No class can have its name."""
        members = tuple(Field(field, field, type_) for field, type_ in fields.items())
        self.table[f"<{name}>"] = ObjectDefinition(f"<{name}>", members, spec_name=name)
        return Named(f"<{name}>")


def without_records(scope: Scope) -> Scope:
    """For finding placeholders in a request, where a tool's name in braces is ordinary text, as in GraphQL."""
    return replace(scope, names={name: type_ for name, type_ in scope.names.items() if name not in _RECORDS})


def _compiles_after(earlier: Sequence[Scalar], text: Scalar, scope: Scope) -> bool:
    trial = Report()
    compile_expectations([*earlier, text], scope, trial)
    return not any(found.severity == "error" and found.span.start >= text.span.start for found in trial.diagnostics)
