"""The `query` tool of a `sql` toolset."""

from dataclasses import dataclass, field

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Needs, Quote, Resource, Target
from agentc_compiler.python.literals import literal
from agentc_compiler.tool_kinds.sql.implementation.database import Database


@dataclass(frozen=True)
class ModelQuery(Backend):
    database: Database
    tables: tuple[str, ...]
    """Each as `schema.name`."""
    max_rows: int | None
    ddl: tuple[str, ...] = field(compare=False)

    @property
    def target(self) -> Target:
        """With the tables, so that a review shows a new one as new reach."""
        name = f"{self.database.name} ({self._names})"
        return Resource("write its own queries of", "database", name, self.database.url.deps_read)

    @property
    def identity(self) -> object:
        return {**self.database.identity, "tables": self.tables}

    @property
    def settings(self) -> dict[str, object]:
        return {**self.database.settings, "tables": self._names, "max_rows": self.max_rows}

    @property
    def needs(self) -> Needs:
        return Needs(("sql",), elsewhere=self.database.in_words)

    @property
    def label(self) -> str:
        return f"SQL by the model, {self.database.name}"

    @property
    def _names(self) -> str:
        return ", ".join(table.removeprefix("main.").removeprefix("public.") for table in self.tables)

    def action(self, quote: Quote) -> str:
        return f"lets the model read {quote(self._names)} in the database {quote(self.database.name)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        sql = module.namespace.use("agentc_runtime.compiled", "sql", "_sql")
        return call(
            f"{sql}.ModelQuery",
            database_function(module, f"{tool.python_name}_database", self.database),
            dialect=literal(self.database.dialect),
            schema=module.constant(f"{tool.python_name}_ddl", literal(list(self.ddl))),
            tables=literal(list(self.tables)),
            max_rows=value(self.max_rows),
        )


def database_function(module: ModuleWriter, name: str, database: Database) -> str:
    kind = f"{module.namespace.use('agentc_runtime.compiled', 'sql', '_sql')}.Database"
    writer, hosts = Expressions(module, name), database.allowed_hosts
    allowed = None if hosts is None else literal(list(hosts))
    return writer.finish(call(kind, literal(database.dialect), writer.of(database.url), allowed_hosts=allowed), kind)
