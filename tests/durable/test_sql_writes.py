"""A write that is stored as done is not made again."""

import httpx
import pytest

from support.databases import TestDatabase
from support.model_server import ModelServer, chat_reply, tool_call
from support.patience import eventually
from support.refund_world import Worker, database_url

SCHEMA = "CREATE TABLE refund (amount INTEGER NOT NULL);"
SPEC = """\
deps:
  db: {type: secret, env: TEST_DB}
databases:
  shop: {dialect: DIALECT, schema: _db/shop.sql, url: "{{ deps.db }}"}
tools:
  pay:
    description: Pay a refund.
    sql: {writes: true, query: INSERT INTO refund VALUES (5)}
"""


@pytest.mark.parametrize("dialect", ["sqlite", "postgres"])
def test_a_finished_write_is_not_repeated_after_a_crash(scratch, tmp_path_factory, dialect):
    shop = TestDatabase(dialect, tmp_path_factory.mktemp("shop"), SCHEMA)
    scratch.write("specs/_db/shop.sql", SCHEMA)
    scratch.spec("refund", SPEC.replace("DIALECT", dialect))
    runs, stalled = database_url("sqlite", scratch.root), chat_reply("Never sent.")
    stalled.delay = 3600
    with ModelServer(chat_reply(None, tool_calls=[tool_call("pay", {})]), stalled, chat_reply("Paid.")) as model:
        model.environment = {"OPENAI_BASE_URL": model.base_url, "TEST_DB": shop.url}
        with Worker(scratch.root, runs, model) as worker:
            run_id = httpx.post(f"{eventually(lambda: worker.url)}/runs", json={"prompt": "Pay."}).json()["id"]
            eventually(lambda: len(model.requests) == 2)
        with Worker(scratch.root, runs, model) as worker:
            run = httpx.get(f"{eventually(lambda: worker.url)}/runs/{run_id}?wait=50", timeout=60).json()
    assert (run["output"], shop.ask("SELECT * FROM refund")) == ("Paid.", [(5,)])
