"""The databases that a file defines or imports."""

from typing import TYPE_CHECKING

from agentc_compiler.check.checked import Imports
from agentc_compiler.check.databases import codes
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.spec.codes import NAME_CLASH
from agentc_compiler.spec.database import DatabaseSpec
from agentc_compiler.spec.module import ModuleSpec, SharedSpec
from agentc_compiler.spec.workflow import LocalAgentSpec
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record

if TYPE_CHECKING:
    from agentc_compiler.check.databases.schemas import CheckedDatabase


class Databases:
    def __init__(self, spec: ModuleSpec, imports: Imports, project_context: ProjectContext, report: Report) -> None:
        self._spec = spec
        self._files = project_context.files
        self._report = report
        self._entries: dict[str, tuple[Scalar, DatabaseSpec | None]] = {}
        self._checked: dict[str, CheckedDatabase | None] = {}
        self._all_asked_for = True
        owners = [*((shared.spec, entry) for shared, entry in imports.files), (spec, None)]
        self._whole = imports.whole and not any(each.has("databases") and each.databases is None for each, _ in owners)
        for owner, entry in owners:
            for key, database in owner.databases or ():
                first, _ = self._entries.setdefault(key.text, (key, database))
                if first.span != key.span:
                    message = f"{first.span.file.path} also defines the database '{key.text}'"
                    report.error(NAME_CLASH, entry or key.span, message, "rename or remove one of them")

    def find(self, name: Scalar | None, at: Span) -> "CheckedDatabase | None":
        """The one of that name, or the only one. None after reporting a mistake."""
        if name:
            offer(name, "variable", (Known(each, "database") for each in self._entries))
        chosen = name.text if name else next(iter(self._entries)) if len(self._entries) == 1 else None
        if chosen in self._entries:
            if name:
                record(self._report, "variable", chosen, name.span, self._entries[chosen][0].span)
            return self._check(chosen)
        self._all_asked_for = False
        if not self._whole:
            return None
        how = "add 'databases' at the top level, and under it a name with its 'dialect', 'schema' and 'url'"
        if name:
            message, help = f"there is no database '{name.text}'", suggestion(name.text, self._entries, how)
        elif self._entries:
            message = "this does not say which of the databases it uses"
            help = f"under 'sql', add 'database' with {listing(self._entries)}"
        else:
            message, help = "there is no database to ask", how
        self._report.error(codes.UNKNOWN_DATABASE, name.span if name else at, message, help)
        return None

    def check_unused(self, *, tools_known: bool) -> None:
        is_shared = isinstance(self._spec, SharedSpec | LocalAgentSpec) or self._spec.has("agents")
        may_warn = tools_known and self._all_asked_for and not is_shared
        for key, _ in self._spec.databases or ():
            record(self._report, "variable", key.text, key.span, key.span)
            if key.text not in self._checked and self._check(key.text) and may_warn and not self._report.error_count:
                help = "add a tool with 'sql', or remove it"
                self._report.warning(codes.UNUSED_DATABASE, key.span, f"nothing uses the database '{key.text}'", help)

    def _check(self, name: str) -> "CheckedDatabase | None":
        from agentc_compiler.check.databases.schemas import check_database  # Only specs with databases wait for it.

        if name not in self._checked:
            self._checked[name] = None
            key, spec = self._entries[name]
            with self._report.catching():
                self._checked[name] = check_database(key, spec, self._files, self._report) if spec else None
        return self._checked[name]
