"""`agentc lock` writes schema files from live databases."""

import pytest

from support.databases import TestDatabase

SCHEMA = """\
CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE);
CREATE TABLE "Order" (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, total NUMERIC(8, 2) DEFAULT 0);
CREATE VIEW big AS SELECT id, total FROM "Order" WHERE total > 100;
"""
SPEC = """\
deps:
  db: {type: secret, env: TEST_DB}
  customer: integer
databases:
  shop: {dialect: DIALECT, schema: PATH, url: "{{ deps.db }}"}
toolsets:
  sales: {sql: {tables: [customer, Order, big]}}
"""


@pytest.fixture(params=["sqlite", "postgres"])
def shop(request, scratch, monkeypatch):
    shop = TestDatabase(request.param, scratch.root, SCHEMA)
    monkeypatch.setenv("TEST_DB", shop.url)
    shop.spec = SPEC.replace("DIALECT", request.param).replace("PATH", "_db/shop.sql")
    scratch.spec("shop", shop.spec)
    return shop


def test_a_missing_schema_is_written_and_drift_is_reported(scratch, shop):
    file = scratch.root / "specs/_db/shop.sql"
    assert (scratch.agentc("lock", "--check").exit_code, file.exists()) == (1, False)
    assert scratch.agentc("lock").stderr.endswith("wrote specs/_db/shop.sql\nLocked 1 database.\n")
    assert scratch.build() == []
    assert scratch.agentc("lock", "--check").exit_code == 0

    shop.run("ALTER TABLE customer ADD COLUMN city TEXT; CREATE TABLE note (body TEXT)")
    result = scratch.agentc("lock", "--check")
    assert (result.exit_code, "city" in file.read_text()) == (1, False)
    assert "the column 'customer.city' is new" in result.stderr
    assert "the table 'note' is new" in result.stderr
    assert (scratch.agentc("lock").exit_code, "city" in file.read_text()) == (0, True)


def test_a_mistake_in_a_spec_is_not_blamed_on_a_toolset(scratch):
    scratch.spec("a", "agents: {writer: {instructions: Write.}}\nsteps: [{agent: writter, prompt: Hi}]")
    result = scratch.agentc("lock")
    assert result.exit_code == 1
    assert result.stderr.endswith("Found 1 error. Correct the spec, then run 'agentc lock' again.\n")


def test_a_schema_written_by_hand_is_kept_while_it_is_true(scratch, shop):
    file = scratch.write("specs/_db/shop.sql", f"-- Mine.\n{SCHEMA}")
    assert (scratch.agentc("lock").exit_code, file.read_text()) == (0, f"-- Mine.\n{SCHEMA}")


def test_migrations_are_compared_and_never_overwritten(scratch, shop):
    scratch.spec("shop", shop.spec.replace("_db/shop.sql", "_migrations"))
    file = scratch.write("specs/_migrations/1.sql", SCHEMA)
    assert scratch.agentc("lock").exit_code == 0
    shop.run("ALTER TABLE customer ADD COLUMN city TEXT")
    result = scratch.agentc("lock")
    assert (result.exit_code, "never overwritten" in result.stderr) == (1, True)
    assert ([*file.parent.iterdir()], file.read_text()) == ([file], SCHEMA)


def test_a_shared_files_database_is_locked_once(scratch, shop):
    scratch.write("specs/_shop.yaml", shop.spec.replace(", env: TEST_DB", ""))
    for name in ("shop", "other"):
        scratch.spec(name, "imports: [_shop.yaml]\n" + shop.spec.partition("databases:")[0])
    assert scratch.agentc("lock").stderr.endswith("Locked 1 database.\n")
    assert scratch.build() == []


def test_a_database_that_cannot_be_read_costs_no_schema(scratch, shop, monkeypatch):
    file = scratch.write("specs/_db/shop.sql", SCHEMA)
    shop.run('DROP VIEW big; DROP TABLE "Order"; DROP TABLE customer')
    assert "no tables" in scratch.agentc("lock").stderr
    monkeypatch.delenv("TEST_DB")
    result = scratch.agentc("lock")
    assert (result.exit_code, "--deps" in result.stderr, file.read_text()) == (1, True, SCHEMA)


def test_no_file_outside_the_project_is_written(scratch, shop):
    scratch.spec("shop", shop.spec.replace("_db/shop.sql", "../../outside.sql"))
    assert scratch.agentc("lock").exit_code == 1
    assert not (scratch.root.parent / "outside.sql").exists()


@pytest.mark.parametrize("shop", ["postgres"], indirect=True)
def test_the_policy_on_hosts_holds_for_an_address_from_deps(scratch, shop):
    scratch.write("agentc.toml", '[policy]\nhosts = ["db.example.com"]\n')
    result = scratch.agentc("lock")
    assert (result.exit_code, "policy does not allow" in result.stderr) == (1, True)
