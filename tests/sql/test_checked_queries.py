"""What the build makes of a query, held against the database's own answer."""

import json
import os
import sqlite3
import uuid
from contextlib import closing, nullcontext

import pytest

from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel

TABLES = """
CREATE TABLE person (id integer PRIMARY KEY, "Name" text NOT NULL, boss integer);
CREATE TABLE sale (sale_id integer PRIMARY KEY, id integer NOT NULL, price real NOT NULL, old text);
ALTER TABLE sale RENAME COLUMN old TO note;
CREATE VIEW totals AS SELECT id, sum(price) AS spent, max(note) AS note FROM sale GROUP BY id;
INSERT INTO person VALUES (1, 'Zoë', NULL), (2, 'Al', 1);
INSERT INTO sale VALUES (1, 2, 1.5, NULL);
"""
POSTGRES_ONLY = """
CREATE SCHEMA app;
DO $$ BEGIN CREATE TYPE app.mood AS ENUM ('sad'); EXCEPTION WHEN duplicate_object THEN NULL; END $$;
CREATE DOMAIN app.cents AS bigint NOT NULL;
CREATE TABLE app.log (id integer, mood app.mood, cost app.cents, at timestamptz NOT NULL, doc jsonb, tags text[]);
ALTER TABLE ONLY app.log ADD CONSTRAINT key PRIMARY KEY (id);
CREATE FUNCTION app.twice(n integer) RETURNS integer LANGUAGE sql AS 'SELECT n * 2';
INSERT INTO app.log VALUES (1, 'sad', 5, now(), '{"a": 1}', '{x}');
"""
# A type that ends in ? can be null.
BOTH = {
    "SELECT * FROM person LEFT JOIN totals USING (id)": "integer string integer? number? string?",
    "SELECT count(*), sum(price), coalesce(max(note), '') FROM sale WHERE id = 9": "integer number? string",
    "SELECT boss, (SELECT count(*) FROM sale s WHERE s.id = p.id) FROM person p WHERE boss > 0": "integer integer",
    "SELECT rank() OVER (ORDER BY id), lag(id) OVER w FROM person WINDOW w AS (ORDER BY id)": "integer integer?",
    "SELECT id, 'a' AS k FROM person UNION SELECT boss, 'b' FROM person ORDER BY k": "integer? string",
    "WITH RECURSIVE r(n, b) AS (SELECT 2, 1 UNION SELECT id, boss FROM person, r WHERE id = b) SELECT * FROM r": (
        "integer integer?"
    ),
    "SELECT CAST(id AS text), CASE WHEN id > 1 THEN 1 END, id + {{ 1 + 1 }} FROM person": "string integer? integer",
    """INSERT INTO person VALUES (2, 'Bo', 1) ON CONFLICT (id) DO UPDATE SET "Name" = excluded."Name" """
    "RETURNING id, boss * 2": "integer integer?",
    "DELETE FROM sale WHERE id IN {{ [7, 8] }} RETURNING *": "integer integer number string?",
}
OWN = {
    "sqlite": {
        "SELECT NAME, id / 0, rowid AS r, round(id) FROM PERSON": "string integer? integer number",
        "REPLACE INTO sale VALUES (5, 1, 2, 'x') RETURNING note": "string?",
        "SELECT price, count(*) FROM sale WHERE 0": "number? integer",
        "SELECT j.rowid AS n, typeof(value) FROM json_each('[1]') j": "integer string",
    },
    "postgres": {
        "SELECT * FROM app.log": "integer string? integer date-time json array?",
        "SELECT at::date, doc ->> 'a', tags[1], app.twice(id) FROM app.log": "date string? string? integer?",
        "SELECT id, count(*) FROM sale GROUP BY ROLLUP (id)": "integer? integer",
        "SELECT t, n FROM app.log, unnest(tags) WITH ORDINALITY u(t, n)": "string? integer",
        "SELECT id, x.* FROM person p LEFT JOIN LATERAL (SELECT p.id AS y) x ON true": "integer integer?",
        "SELECT at - interval '1 day' AS d, EXISTS (SELECT 1), current_date FROM app.log": "date-time boolean date",
    },
}


def word(schema):
    options = schema.get("anyOf", [schema])
    return options[0].get("format", options[0].get("type", "json")) + "?" * ({"type": "null"} in options)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "db")) as connection:
            connection.executescript(TABLES)
            yield "sqlite", TABLES, str(tmp_path / "db"), connection
        return
    if not (server := os.environ.get("AGENTC_TEST_POSTGRES")):
        pytest.skip("AGENTC_TEST_POSTGRES is not set")
    import psycopg

    name = f"rows_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        with psycopg.connect(f"{server}/{name}", autocommit=True) as connection:
            connection.execute(TABLES + POSTGRES_ONLY)
            yield "postgres", f"\\restrict key\n{TABLES}{POSTGRES_ONLY}", f"{server}/{name}", connection
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def head(dialect, schema):
    database = f'{{dialect: {dialect}, schema: {schema}, url: "{{{{ deps.db }}}}"}}'
    return f"deps: {{db: {{type: secret, env: TEST_DB}}}}\ndatabases: {{main: {database}}}\n"


def test_rows_are_as_the_database_gives_them(scratch, database, monkeypatch):
    dialect, ddl, url, connection = database
    cases = BOTH | OWN[dialect]
    tools = {
        f"q{n}": {"description": "Ask.", "sql": {"query": query, "writes": "RETURNING" in query}}
        for n, query in enumerate(cases)
    }
    scratch.write("specs/_db.sql", ddl)
    module = scratch.agent(head(dialect, "_db.sql") + f"tools: {json.dumps(tools)}")
    monkeypatch.setenv("TEST_DB", url)
    for n, (query, expected) in enumerate(cases.items()):
        fields = getattr(module, f"Q{n}Row").model_json_schema()["properties"]
        assert " ".join(map(word, fields.values())) == expected, query
        run = module.agent.run_sync("Go.", model=ScriptedModel([ToolCallPart(f"q{n}", {}), "Done."]))
        assert run.messages[-2].parts[0].outcome == "success", query
        if "{{" not in query:
            with closing(connection.execute(query)) as cursor:
                assert [*fields] == [column[0] for column in cursor.description], query
            connection.commit()


@pytest.mark.parametrize("dialect", ["sqlite", "postgres"])
def test_a_new_migration_reaches_the_next_build(scratch, dialect):
    scratch.write("specs/_db/V2__start.sql", "\ufeffCREATE TABLE t (a integer);\r\n".encode())
    scratch.write("specs/_db/V10__more.sql", "ALTER TABLE t ADD b text;\n-- +goose Down\nDROP TABLE t;")
    scratch.write("specs/_db/V10__more.down.sql", "DROP TABLE t;")
    scratch.write("specs/_shared.yaml", head(dialect, "_db").replace(", env: TEST_DB", ""))
    tool = "tools: {q: {description: Ask., sql: SELECT b FROM t}}"
    scratch.spec("a", f"imports: [_shared.yaml]\ndeps: {{db: secret}}\n{tool}")
    assert scratch.build() == []
    scratch.write("specs/_db/V11__rename.sql", "ALTER TABLE t RENAME COLUMN b TO c;")
    assert [(found["code"], found["line"]) for found in scratch.build()] == [("unknown-column", 3)]


@pytest.mark.parametrize(
    ("query", "code", "at"),
    [
        ("SELECT id, boss, FROM person", "invalid-sql", "FROM"),
        ("SELECT id FROM person; SELECT 2", "invalid-sql", "SELECT 2"),
        ("SELECT id FROM person, sale", "ambiguous-column", "id"),
        ("SELECT id FROM persons", "unknown-table", "persons"),
        ("SELECT lenght(note) FROM sale", "invalid-sql", "lenght"),
        ("SELECT id FROM sale WHERE note = ?", "not-a-parameter", "?"),
        ("SELECT id FROM {{ deps.db }}", "not-a-parameter", "{{"),
        ("SELECT id FROM sale WHERE id = {{ 'x' }}", "parameter-type", "{{"),
        ("DELETE FROM sale WHERE id = 1", "undeclared-write", "DELETE"),
    ],
)
def test_sqlite_mistakes_are_reported_at_their_word(scratch, query, code, at):
    scratch.write("specs/_db.sql", TABLES)
    scratch.spec("a", head("sqlite", "_db.sql") + f"tools:\n  q:\n    description: Ask.\n    sql: {query}")
    assert [(found["code"], found["column"]) for found in scratch.build()] == [(code, 10 + query.index(at))]


GROUPED = {
    "SELECT id, price FROM sale GROUP BY id": "price",
    "SELECT id, round(price) + 1 FROM sale GROUP BY 1": "price",
    "SELECT id FROM sale GROUP BY id HAVING price > 1": "price",
    "SELECT id FROM sale GROUP BY id ORDER BY price": "price",
    "SELECT id, sum(price) OVER () FROM sale GROUP BY id": "price",
    "SELECT '日本', upper(note), count(*) FROM sale": "note",
    "SELECT * FROM sale GROUP BY id": "*",
    "SELECT s.note FROM person p JOIN sale s ON s.id = p.id GROUP BY p.id": "note",
    "SELECT id FROM sale WHERE sum(price) > 1 GROUP BY id": "sum",
    "SELECT id FROM sale s GROUP BY id HAVING EXISTS (SELECT FROM person WHERE boss < max(s.price))": None,
    "SELECT spent FROM totals GROUP BY id": "spent",
    "SELECT p.*, sum(price) FROM person p JOIN sale s ON s.id = p.id GROUP BY p.id": None,
    "SELECT person.id, boss, sum(price) AS price FROM person JOIN sale USING (id) GROUP BY id ORDER BY price": None,
    "SELECT id, boss FROM sale RIGHT JOIN person USING (id) GROUP BY person.id": None,
    "SELECT upper(note) AS n, count(*) c FROM sale GROUP BY n ORDER BY n, c, max(price)": None,
    "SELECT price + 1 AS p, upper(note) FROM sale GROUP BY price + 1, 2": None,
    "SELECT id, regr_avgx(price, price), count(*) FILTER (WHERE note = '') FROM sale GROUP BY id": None,
    "SELECT id, rank(1) WITHIN GROUP (ORDER BY price), sum(sum(price)) OVER () FROM sale GROUP BY id": None,
    "SELECT (SELECT p.boss + count(*) FROM sale) FROM person p": None,
    "SELECT * FROM person GROUP BY 1, 2, 3": None,
    "SELECT id, note, grouping(id) FROM sale GROUP BY CUBE (id, note), ()": None,
    "SELECT mood, count(*) FROM app.log GROUP BY id": None,
    "SELECT count(*) AS id FROM sale ORDER BY id": None,
    "SELECT count(s.*), json_agg(s) FROM sale s GROUP BY s": None,
}


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_column_outside_group_by_is_refused_as_postgresql_does(scratch, database):
    import psycopg

    _, ddl, _, connection = database
    scratch.write("specs/_db.sql", ddl)
    tools = "".join(f"  q{n}:\n    description: Ask.\n    sql: |\n      {query}\n" for n, query in enumerate(GROUPED))
    scratch.spec("a", f"{head('postgres', '_db.sql')}tools:\n{tools}")
    found = {each["line"] // 4 - 1: each["column"] - 7 for each in scratch.build() if each["code"] == "invalid-sql"}
    for n, (query, word) in enumerate(GROUPED.items()):
        assert found.get(n) == (word and query.index(word)), query
        with pytest.raises(psycopg.errors.GroupingError) if word else nullcontext():
            connection.execute(query)


@pytest.mark.parametrize(
    ("query", "at"), [("SELECT '日本😀', id, FROM person", "FROM"), ("SELECT '日本😀' AS é, bos FROM person", "bos")]
)
def test_postgresql_mistakes_keep_their_place_after_any_script(scratch, query, at):
    scratch.write("specs/_db.sql", f"-- Größe\n{TABLES}")
    scratch.spec("a", head("postgres", "_db.sql") + f"tools:\n  q:\n    description: Ask.\n    sql: {query}")
    assert [found["column"] for found in scratch.build()] == [10 + query.index(at)]


def test_a_value_that_postgresql_cannot_take_is_shown_how_to_be_written(scratch):
    helps = {
        "now() - interval {{ args.s }}": "write CAST({{ args.s }} AS interval)",
        "date {{ args.s }}": "write CAST({{ args.s }} AS date)",
        "extract({{ args.s }} FROM now())": "it cannot be a name or a keyword",
        "id = {s}": "write {{ args.s }}",
        "id = :s": "write {{ args.s }}",
        "id = %s": "write {{ args.NAME }}",
        "id = deps.who": "write {{ deps.who }}",
    }
    tools = {
        f"q{n}": {"description": "Ask.", "params": {"s": "string"}, "sql": f"SELECT {value} AS v FROM person"}
        for n, value in enumerate([*helps, "CAST({{ args.s }} AS date) + {{ args.s }}::interval"])
    }
    scratch.write("specs/_db.sql", TABLES)
    scratch.spec("a", head("postgres", "_db.sql") + f"tools: {json.dumps(tools)}")
    for found, help in zip(scratch.build(), helps.values(), strict=True):
        assert found["code"] == "not-a-parameter" and found["help"].endswith(help)
