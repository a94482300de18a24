"""Our own tables, beside those of DBOS. Times are microseconds since 1970."""

import sqlalchemy
from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

_VERSION = 1
_CREATING = 0x6167656E7463  # The key of a PostgreSQL lock.
# Each mix of filters has an index that gives its runs in order, so no page reads more than it shows.
_FILTERS = ("", "status", "agent", "agent status", "caller agent", "caller agent status")


class Tables:
    def __init__(self, schema: str | None) -> None:
        self._all = sqlalchemy.MetaData(schema=schema)
        self._version = Table("agentc_version", self._all, Column("version", Integer, nullable=False))
        self.runs = Table(
            "agentc_runs",
            self._all,
            Column("id", Text, primary_key=True),
            Column("agent", Text, nullable=False),
            Column("status", Text, nullable=False),
            Column("caller", Text),
            Column("created_at", BigInteger, nullable=False),
            Column("updated_at", BigInteger, nullable=False),
            Column("segment", Integer, nullable=False),
            Column("worker", Text),  # Only while a caller waits for the run.
            Column("cost", BigInteger),  # In billionths of a dollar.
            Column("usage", Text, nullable=False),
            Column("record", Text),  # Only of a run that has no segment.
            *(
                Index("_".join(["agentc_runs_by", *by.split(), "time"]), *by.split(), "created_at", "id")
                for by in _FILTERS
            ),
        )
        self.conversations = Table(
            "agentc_conversations",
            self._all,
            Column("id", Text, primary_key=True),
            Column("agent", Text, nullable=False),
            Column("caller", Text),
            Column("created_at", BigInteger, nullable=False),
            Column("updated_at", BigInteger, nullable=False, index=True),
            Column("run", Text),
            Column("is_busy", Boolean, nullable=False),
            Column("revision", Integer, nullable=False),
            Column("history", Text),
        )
        self.notices = Table(
            "agentc_notices",
            self._all,
            Column("run", Text, primary_key=True),
            Column("segment", Integer, primary_key=True),
            Column("agent", Text, nullable=False),
            Column("tries", Integer, nullable=False),
            Column("due", BigInteger, nullable=False, index=True),
        )
        self.workflows = sqlalchemy.table(
            "workflow_status", Column("workflow_uuid", Text), Column("name", Text), schema=schema
        )
        """That of DBOS, in which to look for runs that ours lacks."""

    def create(self, engine: sqlalchemy.Engine) -> None:
        """All or nothing, also if several workers start at once. Raises `OSError`."""
        with engine.begin() as database:
            if not sqlalchemy.inspect(database).has_table(self.workflows.name, self._all.schema):
                raise OSError("This is not a database of runs.")
            is_file = engine.dialect.name == "sqlite"
            database.exec_driver_sql("BEGIN IMMEDIATE" if is_file else f"SELECT pg_advisory_xact_lock({_CREATING})")
            self._version.create(database, checkfirst=True)
            if (version := database.scalar(self._version.select())) is None:
                self._all.create_all(database)
                database.execute(self._version.insert().values(version=_VERSION))
            elif version > _VERSION:
                raise OSError(
                    f"The database of runs has version {version}, but this agentc reads {_VERSION}. Upgrade it."
                )
