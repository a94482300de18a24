"""Finds a project's databases, and compares their schemas. No build does this, only `agentc lock`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from agentc_compiler.build.compilation import load_specs
from agentc_compiler.build.probes import probe, with_needed_deps
from agentc_compiler.check.agents import Agents
from agentc_compiler.check.databases.schemas import CheckedDatabase, check_database
from agentc_compiler.check.environment import check_environment
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.types import TypeTable
from agentc_compiler.project.codes import OUTSIDE_PROJECT
from agentc_compiler.project.files import Files, from_root
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.database import DatabaseSpec, Dialect
from agentc_compiler.spec.reading.sections import Entries
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.sql.check.address import check_address
from agentc_compiler.tool_kinds.sql.implementation.database import Database
from agentc_compiler.tool_kinds.sql_toolset.implementation import database_function
from agentc_runtime.for_compiler import Schema, Table, read_schema


@dataclass(frozen=True)
class DatabaseToLock:
    file: str
    """The one that defines it."""
    dialect: Dialect
    database: Database
    source: Module
    schema_path: str
    """From the project's root."""
    schema: Schema | None
    """None if it is missing, or has a mistake."""

    def locate(self, project: Project, given: Mapping[str, JsonValue]) -> Any:
        """The runtime's `Database`. Raises `ProbeError`."""
        return probe(self.source, lambda module: database_function(module, "database", self.database), project, given)[
            0
        ]


def find_databases(project: Project, report: Report) -> list[DatabaseToLock]:
    """Whatever is wrong with their schemas or queries, since a fresh schema may be what mends that."""
    files = Files(project.tree)
    specs, reports = load_specs(project.spec_paths(), files)
    agents = Agents(specs, reports, project, files, lambda *_: None, locking=True)
    found: dict[tuple[str, str, str], DatabaseToLock] = {}
    for path, own in reports.items():
        for spec in _agents_in(specs.get(path)):
            for wanted in _databases_of(spec, agents, own, report) if spec.has("databases", "imports") else ():
                found.setdefault((wanted.file, wanted.database.name, wanted.schema_path), wanted)
    return list(found.values())


def _agents_in(spec: AgentSpec | None) -> Iterator[AgentSpec]:
    if spec:
        yield spec
    if isinstance(spec, WorkflowSpec):
        yield from (agent.within(spec, key) for key, agent in spec.agents or () if agent)


def _databases_of(spec: AgentSpec, agents: Agents, own: Report, report: Report) -> Iterator[DatabaseToLock]:
    context, unheard = agents.project_context, Report()
    imports = agents.shared.imports_of(spec, unheard)
    owners = [*(shared.spec for shared, _ in imports.files), spec]
    entries = [(key, entry) for owner in owners for key, entry in owner.databases or ()]
    if not (entries or spec.has("databases")):
        return
    # A mistake in these may be a breach of the policy.
    check_environment(spec, context.project.policy, own)
    bare = spec.model_copy(update={"databases": Entries()})
    declarations = Signatures(bare, imports, context, own).finish([], tools_known=False)
    if not own.error_count:
        scopes = context.scopes(declarations, None, own)
        for key, entry in entries:
            with own.catching():
                if entry and (wanted := _to_lock(key, entry, spec, declarations.table, scopes)):
                    yield wanted
    if own.error_count:
        report.include(own)


def _to_lock(
    key: Scalar, entry: DatabaseSpec, spec: AgentSpec, table: TypeTable, scopes: Scopes
) -> DatabaseToLock | None:
    if not (entry.dialect and entry.schema_path and entry.url):
        return None
    path = from_root(entry.schema_path.text, entry.schema_path.span)
    if not scopes.files.tree.is_inside(path):
        raise Mistake(
            OUTSIDE_PROJECT, entry.schema_path.span, f"'{path}' is outside the project", "choose a file in it"
        )
    empty = CheckedDatabase(key.text, entry.dialect, entry.url, [], read_schema(entry.dialect, []))
    if not (database := check_address(empty, scopes)):
        return None
    known = None
    with suppress(Mistake):
        known = check_database(key, entry, scopes.files, Report())
    source = with_needed_deps(spec.names[1], spec.span(), table, [database.url])
    return DatabaseToLock(key.span.file.path, entry.dialect, database, source, path, known.schema if known else None)


def drift(known: Schema, ddl: str) -> Iterator[str]:
    """What differs in the tables and columns that a query can name."""
    live = read_schema(known.dialect, [ddl])
    before, after = ({(t.schema, _folded(t.name, each)): t for t in each.tables} for each in (known, live))
    for key, table in (before | after).items():
        what = f"the {'view' if table.is_view else 'table'} '{table.name}'"
        if key in before and key in after:
            yield from _column_drift(before[key], table, live)
        else:
            yield f"{what} is {'new' if key in after else 'gone'}"


def _column_drift(known: Table, live: Table, schema: Schema) -> Iterator[str]:
    before, after = ({_folded(c.name, schema): c for c in each.columns if not c.hidden} for each in (known, live))
    for name, column in (before | after).items():
        what = f"the column '{live.name}.{column.name}'"
        if name not in before or name not in after:
            yield f"{what} is {'new' if name in after else 'gone'}"
        elif before[name].type != column.type:
            yield f"{what} has another type"
        elif before[name].nullable != column.nullable:
            yield f"{what} {'can' if column.nullable else 'cannot'} be null"
    if before.keys() == after.keys() and [*before] != [*after]:
        yield f"the columns of '{live.name}' are in another order"


def _folded(name: str, schema: Schema) -> str:
    return name.lower() if schema.dialect == "sqlite" else name
