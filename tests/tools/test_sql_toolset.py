"""The model writes the query, and can read only the chosen tables."""

import json

import pytest

from agentc_runtime import RetryPromptPart, ToolCallPart
from agentc_runtime.testing import ScriptedModel
from support.databases import TestDatabase

SCHEMA = """
CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT NOT NULL, on_sale BOOLEAN NOT NULL);
CREATE TABLE staff (name TEXT NOT NULL, salary INTEGER NOT NULL);
CREATE VIEW contact AS SELECT name FROM staff;
"""
ROWS = "INSERT INTO item VALUES (1, 'lamp', true), (2, '100%', false); INSERT INTO staff VALUES ('Ada', 4321);"
SPEC = """\
deps:
  db: {type: secret, env: TEST_DB}
databases:
  shop: {dialect: DIALECT, schema: _db/shop.sql, url: "{{ deps.db }}"}
toolsets:
  sales:
    sql: {tables: [item, contact], max_rows: 3}
"""
FORBIDDEN = [
    "SELECT salary FROM staff",
    "SELECT name FROM item WHERE id IN (SELECT salary FROM staff)",
    "WITH contact AS (SELECT salary FROM staff) SELECT * FROM contact",
    "DELETE FROM item WHERE id = 1",
    "WITH gone AS (DELETE FROM item WHERE id = 1 RETURNING id) SELECT * FROM gone",
    "SELECT 1; DELETE FROM item WHERE id = 1",
    "DROP TABLE item",
    "SELECT id FROM item WHERE id = $1",
    "",
]
FORBIDDEN_IN = {
    "sqlite": [
        "SELECT sql FROM sqlite_master",
        "SELECT * FROM pragma_table_info('staff')",
        "ATTACH 'other.sqlite' AS other",
        "PRAGMA query_only = OFF",
    ],
    "postgres": [
        "SELECT relname FROM pg_class LIMIT 1",
        "SELECT table_to_xml('staff', true, true, '')",
        "SELECT query_to_xml('SELECT salary FROM staff', true, true, '')",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT ('PG_VERSION'::text).pg_read_file",
        "SELECT \"pg_read_file\"/**/('PG_VERSION')",
        "SELECT set_config('search_path', 'x', false)",
        "SELECT pg_advisory_lock(1)",
        "SELECT top_salary()",
        "SELECT * INTO copied FROM item",
        "SELECT id FROM item FOR UPDATE",
    ],
}


@pytest.fixture(params=["sqlite", "postgres"])
def shop(request, scratch, monkeypatch):
    shop = TestDatabase(request.param, scratch.root, SCHEMA + ROWS)
    monkeypatch.setenv("TEST_DB", shop.url)
    scratch.write("specs/_db/shop.sql", SCHEMA)
    shop.agent = scratch.agent(SPEC.replace("DIALECT", request.param)).agent
    return shop


def answer(shop, query):
    model = ScriptedModel([ToolCallPart("query", {"sql": query}), "Done."])
    [part] = shop.agent.run_sync("Go.", model=model).messages[-2].parts
    return part


def test_the_model_is_shown_the_chosen_tables_and_no_other(shop):
    model = ScriptedModel(["Done."])
    shop.agent.run_sync("Go.", model=model)
    [tool] = model.requests[0].parameters.tools
    shown = json.dumps([tool.description, tool.parameters])
    assert tool.name == "query"
    assert "item(id integer not null, name text not null, on_sale boolean not null, primary key (id))" in shown
    assert "staff" not in shown
    assert "salary" not in shown


def test_tables_and_views_can_be_read(shop):
    assert answer(shop, "SELECT * FROM item WHERE name LIKE '%0%';").content == [
        {"id": 2, "name": "100%", "on_sale": False}
    ]
    assert answer(shop, "SELECT on_sale FROM item WHERE id = 1").content[0]["on_sale"] is True
    assert answer(shop, "SELECT upper(name) AS name FROM contact -- all").content == [{"name": "ADA"}]
    assert "more than 3 rows" in answer(shop, "SELECT a.id FROM item a, item b").content


def test_a_mistake_goes_back_as_a_retry(shop):
    retry = answer(shop, "SELECT nmae FROM item")
    assert isinstance(retry, RetryPromptPart)
    assert "'name'" in retry.content
    assert answer(shop, "SELECT * FROM staf").content == "There is no table staf here. The tables are: item, contact."


def test_nothing_else_can_be_read_or_changed(shop):
    if shop.dialect == "postgres":
        shop.run("CREATE FUNCTION top_salary() RETURNS int STABLE LANGUAGE sql AS 'SELECT max(salary) FROM staff'")
    for query in FORBIDDEN + FORBIDDEN_IN[shop.dialect]:
        assert isinstance(answer(shop, query), RetryPromptPart), query
    assert shop.ask("SELECT count(*) FROM item") == [(2,)]


def test_a_table_that_does_not_exist_fails_the_build_on_its_line(scratch):
    scratch.write("specs/_db/shop.sql", SCHEMA)
    scratch.spec("shop", SPEC.replace("DIALECT", "sqlite").replace("[item,", "[items,"))
    [found] = scratch.build()
    assert (found["code"], found["line"], found["help"]) == ("unknown-table", 7, "did you mean 'item'?")


@pytest.mark.parametrize("dialect", ["sqlite", "postgres"])
def test_the_model_sees_how_the_chosen_tables_join(scratch, dialect):
    scratch.write(
        "specs/_db/shop.sql",
        """
        CREATE TABLE staff (id INTEGER PRIMARY KEY);
        CREATE TABLE thing (id INTEGER PRIMARY KEY, code TEXT UNIQUE);
        CREATE TABLE contact (
          a INTEGER REFERENCES thing, b INTEGER REFERENCES staff, c TEXT, FOREIGN KEY (c) REFERENCES thing (code)
        );
        ALTER TABLE thing RENAME TO item;
        """,
    )
    model, module = ScriptedModel(["Done."]), scratch.agent(SPEC.replace("DIALECT", dialect))
    module.agent.run_sync("Go.", model=model, deps=module.Deps(db="unused"))
    shown = json.dumps(model.requests[0].parameters.tools[0].parameters)
    assert "contact(a integer references item, b integer, c text references item(code))" in shown


def test_the_agents_of_a_workflow_use_its_databases_and_lock_finds_their_own(scratch):
    shop = TestDatabase("sqlite", scratch.root, SCHEMA + ROWS)
    scratch.spec(
        "flow",
        f"""
        databases:
          shop: {{dialect: sqlite, schema: _db/shop.sql, url: "{shop.url}"}}
        agents:
          ask:
            toolsets: {{sales: {{sql: {{tables: [item]}}}}}}
          own:
            databases:
              other: {{dialect: sqlite, schema: _db/other.sql, url: "{shop.url}"}}
            tools: {{names: {{description: Names., sql: {{database: other, query: SELECT name FROM staff}}}}}}
        steps:
          - {{agent: own, prompt: Go.}}
          - {{agent: ask, prompt: Go.}}
        """,
    )
    assert scratch.agentc("lock").exit_code == 0
    assert scratch.build() == []
    model = ScriptedModel(["Done.", ToolCallPart("query", {"sql": "SELECT name FROM item WHERE id = 1"}), "Done."])
    scratch.load("generated.flow").agent.run_sync("Go.", model=model)
    assert model.requests[-1].messages[-1].parts[0].content == [{"name": "lamp"}]
