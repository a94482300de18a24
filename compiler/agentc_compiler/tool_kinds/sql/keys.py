"""The keys of a `sql` tool."""

from typing import Annotated

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import TEXT_SCHEMA, Flag, Positive, Reader, Text, read_text
from agentc_compiler.syntax.nodes import Scalar

_Query = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA, holds="sql")]


class SqlSpec(Section):
    """One statement for a database."""

    shorthand = ("query",)
    required = {"query": "SELECT total FROM invoice WHERE id = {{ args.id }}"}
    habits = table({"statement sql text": "query", "db source connection": "database", "limit": "max_rows"})
    advice = table(
        {
            "dialect schema url": "move it to the database's entry under 'databases'",
            "params parameters": "declare them beside 'sql', and write {{ args.NAME }} in the query",
            "timeout returns description approval": "indent it less, so that it stands beside 'sql'",
            "tables": "to let the model write the query, move this entry from 'tools' to 'toolsets'",
        }
    )

    query: _Query | None = key("The SQL. Each {{ }} in it is sent apart as a value, so it can never change the query.")
    database: Text | None = key("Its name under 'databases'. Needed only if there are several.")
    writes: Flag | None = key("Whether the statement may change data.")
    max_rows: Positive | None = key("The most rows in a result. More is a failed call. The default is 200.")


class SqlKeys(KindKeys):
    example = "sql"
    advice = {
        **dict.fromkeys(("database", "writes", "max_rows"), "move it under 'sql', beside 'query'"),
        "statement": "write 'sql'",
    }

    sql: SqlSpec | None = key("Makes this a tool that runs a SQL query of yours on a database.")
