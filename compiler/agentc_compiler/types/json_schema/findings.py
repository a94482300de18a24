"""Decides how much a mistake in a schema weighs."""

from dataclasses import replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile, Span


class Findings:
    def __init__(self, report: Report, spec: SourceFile | None) -> None:
        """`spec` is the file that holds the schema inline, if one does."""
        self._report = report
        self._spec = spec
        self.unusable = False

    def is_inline(self, span: Span) -> bool:
        return span.file == self._spec

    def error(self, mistake: Mistake) -> None:
        self._report.add(mistake.diagnostic)
        self.unusable = True

    def suspect(self, mistake: Mistake) -> None:
        """Legal but surely unintended: only a warning in a separate file, which someone else may own."""
        found = mistake.diagnostic
        self._report.add(found if self.is_inline(found.span) else replace(found, severity="warning"))
