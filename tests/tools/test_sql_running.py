"""SQL tools on real databases: values, results, limits and connections."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from agentc_runtime import ToolCallPart, ToolError
from agentc_runtime.testing import ScriptedModel
from support.databases import Proxy, TestDatabase
from support.patience import eventually

SCHEMA = """
CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, stock INTEGER NOT NULL CHECK (stock >= 0));
CREATE TABLE sale (item_id INTEGER NOT NULL REFERENCES item DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE sample (
  day DATE, moment TIMESTAMP, amount NUMERIC(10, 2), flag BOOLEAN, code UUID, details JSON, content {bytes}
);
"""
ROWS = "INSERT INTO item VALUES (1, 'lamp', 5), (2, 'stool', 0), (3, '100% ? $1', 7);"
HEAD = """\
deps:
  db: {{type: secret, env: TEST_DB}}
databases:
  shop: {{dialect: {dialect}, schema: _db/shop.sql, url: "{{{{ deps.db }}}}"}}
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
SELL = {"sql": {"writes": True, "query": "UPDATE item SET stock = stock - 1 WHERE id = 1"}}
STOCK = "SELECT stock FROM item WHERE id = 1"
postgres_only = pytest.mark.parametrize("shop", ["postgres"], indirect=True)
sqlite_only = pytest.mark.parametrize("shop", ["sqlite"], indirect=True)


class Shop(TestDatabase):
    def __init__(self, dialect, scratch):
        schema = SCHEMA.format(bytes="BLOB" if dialect == "sqlite" else "BYTEA")
        super().__init__(dialect, scratch.root, schema + ROWS)
        scratch.write("specs/_db/shop.sql", schema)
        self._scratch = scratch

    def build(self, **tools):
        tools = {name: {"description": "A query."} | tool for name, tool in tools.items()}
        self._scratch.spec("shop", f"{HEAD.format(dialect=self.dialect)}tools: {json.dumps(tools)}")
        assert [found["message"] for found in self._scratch.build() if found["severity"] == "error"] == []
        self.agent = self._scratch.load("generated.shop").agent

    def call(self, tool, **args):
        [answer] = self.agent.run_sync("Go.", model=calling(tool, args)).messages[-2].parts
        return answer


def calling(tool, args):
    return ScriptedModel([ToolCallPart(tool, args), "Done."])


@pytest.fixture(params=["sqlite", "postgres"])
def shop(request, scratch, monkeypatch):
    shop = Shop(request.param, scratch)
    monkeypatch.setenv("TEST_DB", shop.url)
    return shop


def test_values_are_bound_and_never_become_part_of_the_query(shop):
    query = "SELECT id FROM item WHERE name = {{ args.name }} AND name NOT LIKE '%?$1'"
    shop.build(find={"params": {"name": "string"}, "sql": query})
    assert shop.call("find", name="100% ? $1").content == [{"id": 3}]
    assert shop.call("find", name="x' OR 'a' = 'a").content == []


def test_a_list_of_any_length_follows_in(shop):
    tool = {"params": {"ids": "list of integer"}}
    shop.build(
        among=tool | {"sql": "SELECT id FROM item WHERE id IN {{ args.ids }} ORDER BY id"},
        others=tool | {"sql": "SELECT id FROM item WHERE id NOT IN {{ args.ids }} ORDER BY id"},
    )
    for ids in ([], [2], [3, 1, 10**12]):
        assert shop.call("among", ids=ids).content == [{"id": id} for id in (1, 2, 3) if id in ids]
        assert shop.call("others", ids=ids).content == [{"id": id} for id in (1, 2, 3) if id not in ids]


def test_an_optional_value_can_be_tested_for_null(shop):
    query = "SELECT count(*) FROM item WHERE {{ args.name }} IS NULL OR name = {{ args.name }}"
    shop.build(count={"params": {"name": "optional string"}, "returns": "integer", "sql": query})
    assert [shop.call("count").content, shop.call("count", name="lamp").content] == [3, 1]


def test_every_type_of_value_comes_back_as_it_went_in(shop):
    types = {"day": "date", "moment": "datetime", "amount": "decimal", "flag": "boolean", "code": "uuid"}
    returns = {name: f"optional {type_}" for name, type_ in types.items()}
    types |= {"details": {"fields": {"tags": "list of string"}}, "content": "string"}
    values = {
        "day": "2026-02-28",
        "moment": "2026-03-01T00:30:00+02:00",
        "amount": "19.99",
        "flag": True,
        "code": "123e4567-e89b-12d3-a456-426614174000",
        "details": {"tags": ["é", "'"]},
        "content": "AP8=",
    }
    insert = f"INSERT INTO sample VALUES ({', '.join('{{ args.' + name + ' }}' for name in types)})"
    later = "SELECT count(*) FROM sample WHERE moment > '2026-02-28 22:00:00' AND amount * 2 > {{ args.least }}"
    shop.build(
        put={"params": types, "sql": {"writes": True, "query": insert}},
        get={"sql": "SELECT * FROM sample"},
        typed={"returns": returns, "sql": f"SELECT {', '.join(returns)} FROM sample"},
        later={"params": {"least": "decimal"}, "returns": "integer", "sql": later},
    )
    assert shop.call("put", **values).content == 1
    values["moment"] = "2026-02-28T22:30:00Z"
    as_stored = {"moment": "2026-02-28 22:30:00", "amount": 19.99} if shop.dialect == "sqlite" else {}
    assert shop.call("get").content == [values | as_stored]
    assert shop.call("typed").content == {name: values[name] for name in returns}
    assert shop.call("later", least="39.97").content == 1
    assert shop.ask("SELECT content FROM sample") == [(b"\0\xff",)]


def test_one_row_is_exactly_one_and_an_optional_one_at_most(shop):
    tool = {"params": {"least": "integer"}, "sql": "SELECT name FROM item WHERE stock >= {{ args.least }}"}
    shop.build(one=tool | {"returns": {"name": "string"}}, maybe=tool | {"returns": "optional string"})
    assert shop.call("one", least=6).content == {"name": "100% ? $1"}
    assert [shop.call("maybe", least=least).content for least in (6, 8)] == ["100% ? $1", None]
    assert "no row" in shop.call("one", least=8).content
    assert "several rows" in shop.call("maybe", least=0).content


def test_too_many_rows_fail_without_all_being_fetched(shop):
    shop.build(endless={"sql": ENDLESS}, three={"sql": {"query": "SELECT id FROM item", "max_rows": 3}})
    answer = shop.call("endless")
    assert (answer.outcome, "more than 200 rows" in answer.content) == ("failed", True)
    assert len(shop.call("three").content) == 3


def test_a_broken_constraint_goes_to_the_model(shop):
    shop.build(
        sell={"sql": {"writes": True, "query": "UPDATE item SET stock = stock - 1 WHERE id < 3"}},
        record={"sql": {"writes": True, "query": "INSERT INTO sale VALUES (9)"}},
    )
    for tool in ("sell", "record"):
        answer = shop.call(tool)
        assert answer.outcome == "failed"
        assert "constraint" in answer.content
        assert answer.content.endswith("Nothing was changed.")
        assert "stool" not in answer.content
    assert shop.ask(STOCK) + shop.ask("SELECT * FROM sale") == [(5,)]


def test_a_write_whose_result_does_not_fit_is_rolled_back(shop):
    query = "UPDATE item SET stock = stock + 1 WHERE id <= {{ args.last }} RETURNING stock"
    returns = {"stock": {"type": "integer", "max": 6}}
    shop.build(add={"params": {"last": "integer"}, "returns": returns, "sql": {"writes": True, "query": query}})
    assert "several rows" in shop.call("add", last=3).content
    assert shop.call("add", last=1).content == {"stock": 6}
    assert "not what the tool declares" in shop.call("add", last=1).content
    assert shop.ask(STOCK) == [(6,)]


@postgres_only
def test_a_reading_tool_cannot_write_through_a_function(shop):
    shop.run("CREATE FUNCTION clear() RETURNS int LANGUAGE sql AS 'DELETE FROM item RETURNING 1'")
    shop.build(read={"sql": "SELECT clear() AS done"})
    with pytest.raises(ToolError, match="read-only"):
        shop.call("read")


def test_a_time_out_stops_the_query_and_leaves_the_loop_free(shop):
    slow = f"UPDATE item SET stock = (SELECT max(i) FROM ({ENDLESS}) AS every) WHERE id = 1"
    shop.build(slow={"timeout": 0.3, "sql": {"writes": True, "query": slow}}, sell=SELL)
    assert shop.call("slow").content == "The tool timed out after 0.3 seconds."
    assert shop.call("sell").content == 1
    if shop.dialect == "postgres":
        eventually(lambda: not shop.sessions("state <> 'idle'"), 10)


def test_a_write_that_is_cancelled_while_it_waits_for_a_lock_never_happens(shop):
    shop.build(sell=SELL)
    holder = shop.connect()
    holder.execute("BEGIN")
    holder.execute("UPDATE item SET stock = 9 WHERE id = 1")
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(shop.agent.run("Go.", model=calling("sell", {})), 0.5))
    holder.execute("COMMIT")
    holder.close()
    assert shop.call("sell").content == 1
    assert shop.ask(STOCK) == [(8,)]


def test_many_runs_on_many_loops_share_a_few_connections(shop):
    shop.build(add={"sql": {"writes": True, "query": "UPDATE item SET stock = stock + 1 WHERE id = 1"}})

    async def many():
        await asyncio.gather(*(shop.agent.run("Go.", model=calling("add", {})) for _ in range(20)))

    for _ in range(3):
        asyncio.run(many())
    assert shop.ask(STOCK) == [(65,)]
    assert shop.dialect == "sqlite" or 1 <= shop.sessions() <= 4


@sqlite_only
def test_a_missing_file_is_not_created_and_a_replaced_one_is_followed(shop):
    shop.build(sell=SELL)
    assert shop.call("sell").content == 1
    file = Path(shop.url)
    content = file.read_bytes()
    file.unlink()
    with pytest.raises(ToolError, match="no SQLite file"):
        shop.call("sell")
    assert not file.exists()
    file.write_bytes(content)
    assert shop.call("sell").content == 1
    assert shop.ask(STOCK) == [(3,)]


def test_a_schema_that_has_drifted_ends_the_run_with_advice(shop):
    shop.build(read={"sql": STOCK})
    shop.run("ALTER TABLE item RENAME COLUMN stock TO units")
    with pytest.raises(ToolError, match="agentc lock --check"):
        shop.call("read")


@postgres_only
def test_a_connection_that_broke_while_idle_is_replaced(shop):
    shop.build(sell=SELL)
    shop.call("sell")
    assert shop.sessions("CASE WHEN state = 'idle' AND datname = current_database() THEN pg_terminate_backend(pid) END")
    eventually(lambda: not shop.sessions(), 10)
    assert shop.call("sell").content == 1


@postgres_only
@pytest.mark.parametrize("silent", [False, True], ids=["cut", "silent"])
@pytest.mark.parametrize(("trigger", "stock"), [(b"UPDATE", 5), (b"COMMIT", 4)])
def test_a_write_is_unknown_only_once_its_commit_was_sent(shop, monkeypatch, trigger, stock, silent):
    shop.build(sell=SELL | {"timeout": 1})
    with Proxy(shop.url, trigger, silent=silent) as proxy:
        monkeypatch.setenv("TEST_DB", proxy.url)
        said = shop.call("sell").content
    assert ("timed out" if silent else "was lost") in said
    assert ("outcome is unknown" in said) == (trigger == b"COMMIT")
    assert (proxy.triggered, shop.ask(STOCK)) == (1, [(stock,)])


@postgres_only
@pytest.mark.parametrize("login", ["nobody:swordfish9", "nobody:sword%zzfish9", "nobody:sword@fish9"])
def test_the_password_is_in_no_error_or_log(shop, monkeypatch, caplog, login):
    shop.build(sell=SELL)
    monkeypatch.setenv("TEST_DB", f"postgresql://{login}@{shop.url.partition('@')[2]}")
    caplog.set_level("DEBUG")
    caplog.set_level("DEBUG", "psycopg")
    with pytest.raises(ToolError, match=r'"nobody" does not exist|not a PostgreSQL URL') as caught:
        shop.call("sell")
    assert "fish9" not in f"{caught.getrepr(style='native')} {caplog.text}"


@postgres_only
def test_a_missing_driver_names_the_extra(shop, scratch):
    shop.build(sell=SELL)
    program = """if True:
        import sys
        sys.modules["psycopg"] = None
        from agentc_runtime import ToolCallPart
        from agentc_runtime.testing import ScriptedModel
        from generated.shop import agent
        agent.run_sync("Go.", model=ScriptedModel([ToolCallPart("sell", {})]))
    """
    ended = subprocess.run([sys.executable, "-c", program], cwd=scratch.root, capture_output=True, text=True)
    assert "[sql]'" in ended.stderr.splitlines()[-1]
