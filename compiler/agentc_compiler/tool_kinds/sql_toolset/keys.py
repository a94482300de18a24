"""The keys of a `sql` toolset."""

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import Items, Positive, Text


class SqlToolsetSpec(Section):
    """Tables that the model may read with queries of its own."""

    required = {"tables": "[invoice, customer]"}
    habits = {"db": "database", "table": "tables", "limit": "max_rows"}
    advice = table(
        {
            "query writes": "the model writes a toolset's queries, and only reads. Put your own under 'tools'",
            "include exclude prefix tools": "indent it less, so that it stands beside 'sql'",
            "url dialect schema": "move it under 'databases'",
        }
    )

    database: Text | None = key("Its name under 'databases'. It is needed only if there are several.")
    tables: Items[Text] | None = key("The tables and views that the model may read, with all their rows and columns.")
    max_rows: Positive | None = key("The most rows in a result. The default is 200.")


class SqlToolsetKeys(KindKeys):
    example = "sql"
    advice = table({"tables database max_rows": "move it under 'sql'"})

    sql: SqlToolsetSpec | None = key("Tables of a database, which the model may query.")
