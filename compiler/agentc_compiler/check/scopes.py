"""What templates and expressions can see, and the keys that hold them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from agentc_compiler.check.bindings import allowed, python_reference
from agentc_compiler.check.checked import Bound, Declarations, Typed
from agentc_compiler.check.placeholders import check_not_a_file_name, check_placeholders
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.templates import (
    Scope,
    compile_assertion,
    compile_condition,
    compile_expectations,
    compile_template,
)
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import Expectation
from agentc_compiler.ir.types import (
    INTEGER,
    JSON,
    UNKNOWN,
    Definition,
    Field,
    ListOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
)
from agentc_compiler.load.codes import MISSING_KEY
from agentc_compiler.load.passage_spec import FileSpec
from agentc_compiler.load.tool_spec import CheckSpec
from agentc_compiler.nodes import Scalar
from agentc_compiler.source import Span

_USAGE = ("requests", "tool_calls", "input_tokens", "output_tokens", "total_tokens")


class Scopes:
    """Compiles a spec's templates and checks. What has a mistake is reported and left out."""

    def __init__(
        self, declarations: Declarations, input: Typed | None, surroundings: Surroundings, report: Report
    ) -> None:
        self.files = surroundings.files
        self.project = surroundings.project
        self.declarations = declarations
        self.report = report
        self._table: dict[str, Definition] = dict(declarations.table)
        usage = self._provided("run.usage", dict.fromkeys(_USAGE, INTEGER))
        run = self._provided("run", {"step": INTEGER, "usage": usage, "today": Primitive("date")})
        self._everywhere = {"deps": declarations.deps.type, "run": run}
        if input:
            self._everywhere["input"] = input.type
        self._calls = self._calls_type(declarations) if declarations.tools_known else UNKNOWN

    def template(self, text: Scalar | None, **names: Type) -> Compiled | None:
        if not text:
            return None
        scope = self.scope(names)
        check_placeholders(text, scope, self.report)
        return compile_template(text, scope, self.report)

    def outgoing(self, text: Scalar, **names: Type) -> Compiled | None:
        """A template for a service. No model reads it, so it may print secrets."""
        scope = replace(self.scope(names), reader="service")
        check_placeholders(text, scope, self.report)
        return compile_template(text, scope, self.report)

    def passages(self, passages: Sequence[Scalar | FileSpec | None] | None) -> list[Compiled]:
        texts = [self._read(passage) if isinstance(passage, FileSpec) else passage for passage in passages or ()]
        for text in filter(None, texts):
            check_not_a_file_name(text, self.report)
        return [compiled for text in texts if (compiled := self.template(text))]

    def checks(self, checks: Sequence[CheckSpec] | None, **names: Type) -> list[Compiled | Bound]:
        scope = self.scope({**names, "calls": self._calls})
        for first, second in pairwise(checks or ()):
            if first.given().keys() == {"condition"} and second.given().keys() == {"message"}:
                message = "the dash starts another check, so the one above has no message"
                self.report.error(MISSING_KEY, second.span(), message, "replace the dash with a space")
                return []
        return [checked for check in checks or () if (checked := self._check(check, scope))]

    def condition(self, text: Scalar, **names: Type) -> Compiled | None:
        return compile_condition(text, self.scope({**names, "calls": self._calls}), self.report)

    def expectations(self, texts: Sequence[Scalar], output: Type) -> list[Expectation]:
        return compile_expectations(texts, self.scope({"output": output, "calls": self._calls}), self.report)

    def bind(self, function: Scalar, context: bool | None) -> Bound | None:
        try:
            return Bound(allowed(python_reference(function), self.project), bool(context))
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            return None

    def _check(self, check: CheckSpec, scope: Scope) -> Compiled | Bound | None:
        if check.python:
            return self.bind(check.python, check.context)
        if not check.has("assert", "python"):
            help = "add 'assert' with a condition, or 'python' with a function"
            self.report.error(MISSING_KEY, check.span(), "this check has nothing to check", help)
        elif not check.has("message", "python"):
            help = "add 'message', telling the model what to do differently"
            self.report.error(MISSING_KEY, check.span(), "this check has no message", help)
        if not check.condition:
            return None
        message = check.message or Scalar("", "", check.span())
        if check.message and not message.text.strip():
            help = "tell the model what to do differently"
            self.report.error(MISSING_KEY, message.span, "this check's message is empty", help)
        check_placeholders(message, scope, self.report)
        return compile_assertion(check.condition, message, scope, self.report)

    def _read(self, passage: FileSpec) -> Scalar | None:
        try:
            return self.files.text(passage.file.text, passage.file.span) if passage.file else None
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            return None

    def scope(self, names: dict[str, Type]) -> Scope:
        def include(path: str, mention: Span) -> Scalar:
            text = self.files.text(path, mention)
            check_placeholders(text, scope, self.report)
            return text

        scope = Scope({**self._everywhere, **names}, self._table, include)
        return scope

    def _calls_type(self, declarations: Declarations) -> Type:
        fields = []
        imported = [tool for shared, _ in declarations.imports.files for tool in shared.declarations.tools]
        for tool in [*imported, *declarations.tools]:
            members = {
                "args": tool.source.args.type,
                "result": tool.source.returns.type if tool.source.returns else JSON,
            }
            fields.append(Field(tool.name, tool.python_name, ListOf(self._provided(f"call of {tool.name}", members))))
        self._table["<calls>"] = ObjectDefinition("<calls>", tuple(fields), spec_name="calls")
        return Named("<calls>")

    def _provided(self, name: str, fields: dict[str, Type]) -> Named:
        """An object that the runtime supplies. No class can have its name."""
        members = tuple(Field(field, field, type_) for field, type_ in fields.items())
        self._table[f"<{name}>"] = ObjectDefinition(f"<{name}>", members, spec_name=name)
        return Named(f"<{name}>")
