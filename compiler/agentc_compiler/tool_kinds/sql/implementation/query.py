"""The query of a `sql` tool, and the function that binds its values."""

from dataclasses import dataclass
from typing import Literal

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Needs, Quote, Target, used
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.python.literals import bracketed, literal
from agentc_compiler.tool_kinds.sql.implementation.database import Database


@dataclass(frozen=True)
class Bound:
    code: Compiled
    is_list: bool
    """It follows IN."""
    kind: str | None
    """`json` or `bytes`, if it meets such a column."""


@dataclass(frozen=True)
class ResultShape:
    rows: Literal["many", "one", "optional", "count"] = "many"
    scalar: bool = False
    columns: tuple[str, ...] | None = None
    json_columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class SqlQuery(Backend):
    database: Database
    source: str
    pieces: tuple[str | Bound, ...]
    tables: tuple[str, ...]
    writes: bool
    max_rows: int | None
    shape: ResultShape

    @property
    def target(self) -> Target:
        return self.database.target(writes=self.writes)

    @property
    def identity(self) -> object:
        return self.database.identity | used({"sql": self.source, "writes": self.writes, "max_rows": self.max_rows})

    @property
    def settings(self) -> dict[str, object]:
        values = [piece.code for piece in self.pieces if isinstance(piece, Bound)]
        own = {"query": self.source, "values": values, "writes": self.writes, "max_rows": self.max_rows}
        return self.database.settings | own

    @property
    def needs(self) -> Needs:
        return Needs(() if self.database.dialect == "sqlite" else ("sql",), elsewhere=self.database.in_words)

    @property
    def label(self) -> str:
        tables = f": {', '.join(self.tables)}" if self.tables else ""
        return f"{'changes' if self.writes else 'reads'} {self.database.name}{tables}"

    def action(self, quote: Quote) -> str:
        verb = "changes" if self.writes else "reads"
        return f"{verb} the database {quote(self.database.name)} with {quote(' '.join(self.source.split()))}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        sql = module.namespace.use("agentc_runtime.compiled", "sql", "_sql")
        writer, hosts = Expressions(module, f"{tool.python_name}_query", tool.args.type), self.database.allowed_hosts
        database = call(
            f"{sql}.Database",
            literal(self.database.dialect),
            writer.of(self.database.url),
            allowed_hosts=None if hosts is None else literal(list(hosts)),
        )
        pieces = [
            literal(piece)
            if isinstance(piece, str)
            else call(f"{sql}.Value{'s' * piece.is_list}", writer.of(piece.code), kind=value(piece.kind))
            for piece in self.pieces
        ]
        return call(
            f"{sql}.Sql",
            writer.finish(call(f"{sql}.Query", database, bracketed("[", pieces, "]")), f"{sql}.Query"),
            writes=value(self.writes),
            rows=None if self.shape.rows == "many" else literal(self.shape.rows),
            scalar=value(self.shape.scalar),
            max_rows=value(self.max_rows),
            columns=None if self.shape.columns is None else literal(list(self.shape.columns)),
            json_columns=value(list(self.shape.json_columns) or None),
        )
