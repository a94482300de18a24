"""The part of `agentc lock` that writes the schema files of databases."""

from collections.abc import Mapping
from dataclasses import dataclass

import click
from pydantic import JsonValue

from agentc_compiler.build.databases import DatabaseToLock, drift, find_databases
from agentc_compiler.build.probes import ProbeError
from agentc_compiler.build.staging import replace_file
from agentc_compiler.diagnostics import Report
from agentc_compiler.project.layout import Project
from agentc_runtime.for_cli import printable
from agentc_runtime.for_commands import DatabaseError, read_live_schema

_HEADER = "-- Written from the database by `agentc lock`, which replaces any change made here.\n\n"


@dataclass
class LockedDatabases:
    count: int = 0
    failures: int = 0


class _NotLocked(Exception):
    pass


def lock_databases(project: Project, given: Mapping[str, JsonValue], report: Report, *, check: bool) -> LockedDatabases:
    result = LockedDatabases()
    written: dict[str, str] = {}
    for wanted in find_databases(project, report):
        result.count += 1
        try:
            ddl = read_live_schema(wanted.locate(project, given))
            if not ddl:
                raise _NotLocked("It has no tables. Check its 'url'.")
            if not check and written.setdefault(wanted.schema_path, ddl) != ddl:
                raise _NotLocked(f"It differs from another database whose schema is {wanted.schema_path}.")
            _lock(wanted, ddl, project, check=check)
        except (ProbeError, DatabaseError, _NotLocked) as error:
            _say(wanted, str(error))
            result.failures += 1
        except OSError as error:
            _say(wanted, f"{wanted.schema_path} cannot be written: {error.strerror}.")
            result.failures += 1
    return result


def _lock(wanted: DatabaseToLock, ddl: str, project: Project, *, check: bool) -> None:
    path, file = wanted.schema_path, (project.root / wanted.schema_path).resolve()
    changes = list(drift(wanted.schema, ddl)) if wanted.schema else []
    for change in changes:
        _say(wanted, change)
    is_stale = bool(changes) or wanted.schema is None
    if file.is_dir():
        if is_stale:
            raise _NotLocked(f"The migrations in {path} do not lead to this database. They are never overwritten.")
    elif is_stale and file.suffix.lower() != ".sql":
        raise _NotLocked(f"{path} is not written, since its name does not end in .sql.")
    elif is_stale and check:
        raise _NotLocked(f"{path} is out of date. Run 'agentc lock', and review the change.")
    elif not check and (is_stale or _is_outdated_dump(file.read_text("utf-8-sig"), ddl)):
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, (_HEADER + ddl).encode())
        _say(wanted, f"wrote {path}")


def _is_outdated_dump(text: str, ddl: str) -> bool:
    """A file that someone wrote by hand keeps its comments and layout for as long as it is true."""
    return text.startswith(_HEADER) and text != _HEADER + ddl


def _say(wanted: DatabaseToLock, text: str) -> None:
    click.echo(printable(f"{wanted.file}, database '{wanted.database.name}': {text}"), err=True)
