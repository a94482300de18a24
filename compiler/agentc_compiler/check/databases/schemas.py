"""Reads a database's schema from its file or its migrations."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agentc_compiler.check.databases import codes
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.diagnostics.wording import Replacement
from agentc_compiler.project.files import Files
from agentc_compiler.spec.database import DatabaseSpec, Dialect
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record
from agentc_runtime.for_compiler import Place, Problem, Schema, read_schema

# How migration tools mark the way back: in a file's name, or with a comment above that part of the file.
_UNDO_FILE = re.compile(r"(^|[/._-])(down|undo|rollback)\.sql$|/U[\d._]+__[^/]*$", re.IGNORECASE)
_UNDO_PART = re.compile(r"^--\s*(\+goose down|\+migrate down|migrate:down)\b", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class CheckedDatabase:
    name: str
    dialect: Dialect
    url: Scalar
    scripts: list[SourceFile]
    schema: Schema

    @property
    def ddl(self) -> tuple[str, ...]:
        """What the schema was read from."""
        return _forward(self.scripts)

    def span(self, place: Place) -> Span:
        """Of a place in the schema."""
        return self.scripts[place.script].span(place.start, place.end)


def check_database(key: Scalar, spec: DatabaseSpec, files: Files, report: Report) -> CheckedDatabase | None:
    """Raises `Mistake`, or gives None after reporting one."""
    if not (spec.dialect and spec.schema_path and spec.url):
        return None
    path = spec.schema_path
    scripts = files.scripts(path.text, ".sql", path.span)
    if not path.text.lower().endswith(".sql"):
        scripts = sorted((each for each in scripts if not _UNDO_FILE.search(each.path)), key=_name_order)
    if not scripts:
        message = f"the folder '{path.text}' has no .sql files"
        raise Mistake(codes.INVALID_DDL, path.span, message, "put the SQL that creates the tables there")
    record(report, "file", scripts[0].path, path.span, scripts[0].span())
    schema = _read(spec.dialect, _forward(scripts))
    database = CheckedDatabase(key.text, spec.dialect, spec.url, scripts, schema)
    for problem in schema.problems:
        add = report.error if problem.is_error else report.warning
        add(codes.INVALID_DDL, database.span(problem.place), problem.message, help_for(problem))
    return None if any(problem.is_error for problem in schema.problems) else database


_read = lru_cache(maxsize=16)(read_schema)
"""Many specs share a schema, and an editor asks for it at every key."""


def _forward(scripts: list[SourceFile]) -> tuple[str, ...]:
    return tuple(_UNDO_PART.split(script.text)[0] for script in scripts)


def _name_order(script: SourceFile) -> list[tuple[str, int]]:
    """With numbers by their value, so that V2 comes before V10."""
    parts = re.findall(r"([0-9]{1,99})|(.)", script.path)
    return [("0", int(number)) if number else (character, 0) for number, character in parts]


def help_for(problem: Problem) -> str:
    return Replacement.of(problem.help, *problem.replacement) if problem.replacement else problem.help
