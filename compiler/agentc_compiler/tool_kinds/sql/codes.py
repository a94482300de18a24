"""Mistakes in queries."""

from agentc_compiler.diagnostics import Code

_FILES = {
    "specs/_shop.sql": "CREATE TABLE invoice (id integer PRIMARY KEY, day date NOT NULL, note text);\n"
    "CREATE TABLE refund (id integer PRIMARY KEY, invoice_id integer NOT NULL);"
}
_TOOL = """\
deps:
  shop_db: secret
databases:
  shop: {dialect: postgres, schema: _shop.sql, url: "{{ deps.shop_db }}"}
tools:
  invoices:
    description: Work with invoices.
    params: {word: string, id: integer}
    sql: """
_JOINED = "FROM invoice JOIN refund ON invoice_id = invoice.id"


def _code(name: str, explanation: str, wrong: str, right: str) -> Code:
    return Code(name, explanation, wrong=_TOOL + wrong, right=_TOOL + right, files=_FILES)


INVALID_SQL = _code(
    "invalid-sql",
    "The database would refuse this. A query is one SELECT, INSERT, UPDATE or DELETE, in the database's own dialect.",
    "SELECT day, FROM invoice",
    "SELECT day FROM invoice",
)
UNKNOWN_TABLE = _code(
    "unknown-table",
    "The database's schema has no such table, or the query calls it by another name. If the database has changed, "
    "`agentc lock` writes its schema anew.",
    "SELECT day FROM invoices",
    "SELECT day FROM invoice",
)
UNKNOWN_COLUMN = _code(
    "unknown-column",
    "None of the query's tables has this column. In SQL, text stands in single quotes, and double quotes make a name.",
    "SELECT dai FROM invoice",
    "SELECT day FROM invoice",
)
AMBIGUOUS_COLUMN = _code(
    "ambiguous-column",
    "Several of the query's tables have a column of this name. Put the table's name and a dot before it.",
    f"SELECT id {_JOINED}",
    f"SELECT refund.id {_JOINED}",
)
DUPLICATE_COLUMN = _code(
    "duplicate-column",
    "Each column of a result becomes a field of its rows, so each needs a name of its own.",
    f"SELECT invoice.id, refund.id {_JOINED}",
    f"SELECT invoice.id, refund.id AS refund_id {_JOINED}",
)
NOT_A_PARAMETER = _code(
    "not-a-parameter",
    "Each `{{ }}` in a query is one value, which the database gets apart from the query, so that no value can change "
    "what the query does. It cannot stand inside quotes or in place of a name, and `{% %}` cannot be used.",
    "SELECT id FROM invoice WHERE note LIKE '%{{ args.word }}%'",
    "SELECT id FROM invoice WHERE note LIKE '%' || {{ args.word }} || '%'",
)
PARAMETER_TYPE = _code(
    "parameter-type",
    "A value has to be of the kind that its column holds. A list goes after `IN`.",
    "SELECT id FROM invoice WHERE day = {{ args.id }}",
    "SELECT day FROM invoice WHERE id = {{ args.id }}",
)
UNDECLARED_WRITE = _code(
    "undeclared-write",
    "A tool can only read, unless it says `writes: true`. That way a reviewer sees which tools change data.",
    "DELETE FROM refund WHERE id = {{ args.id }}",
    '{writes: true, query: "DELETE FROM refund WHERE id = {{ args.id }}"}',
)
CHANGES_EVERY_ROW = _code(
    "changes-every-row",
    "An UPDATE or a DELETE without WHERE changes the whole table. If that is meant, write `WHERE true`.",
    "{writes: true, query: DELETE FROM refund}",
    '{writes: true, query: "DELETE FROM refund WHERE id = {{ args.id }}"}',
)
RESULT_MISMATCH = _code(
    "result-mismatch",
    "A tool's `returns` has to fit the columns of its query. Without `returns`, the type is worked out from the query.",
    "SELECT note FROM invoice WHERE id = {{ args.id }}\n    returns: string",
    "SELECT note FROM invoice WHERE id = {{ args.id }}\n    returns: optional string",
)
DOUBTFUL_SQL = _code(
    "doubtful-sql",
    "The database may accept this, but it may not do what was meant, or its result has no known type.",
    "SELECT my_score(id) AS score FROM invoice",
    "SELECT CAST(my_score(id) AS integer) AS score FROM invoice",
)
