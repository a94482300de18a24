"""The entries of `databases`."""

from typing import Annotated, Literal

from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import FilePath, Template, one_of

Dialect = Literal["sqlite", "postgres"]


class DatabaseSpec(Section):
    """A database that `sql` tools and toolsets use."""

    required = {"dialect": "postgres", "schema": "_db/shop.sql", "url": '"{{ deps.shop_db }}"'}
    habits = table(
        {
            "type kind engine driver": "dialect",
            "ddl migrations": "schema",
            "dsn uri path file connection connection_string": "url",
        }
    )
    advice = table({"host port user username password database": "put the whole address in a secret dep, for 'url'"})

    dialect: Annotated[Dialect, one_of(Dialect)] | None = key("The kind of database: postgres or sqlite.")
    schema_path: FilePath | None = key(
        "The path of a file of CREATE TABLE statements, or of a folder of migrations, taken in the order of names.",
        "schema",
    )
    url: Template | None = key("A PostgreSQL URL or the path of a SQLite file: a template over deps.")
