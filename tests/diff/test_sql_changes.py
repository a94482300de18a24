"""What a review says of queries."""

DATABASE = "databases: {shop: {dialect: sqlite, schema: _db.sql, url: shop.sqlite}}\n"
SCHEMA = "CREATE TABLE item (id INTEGER PRIMARY KEY); CREATE TABLE staff (id INTEGER PRIMARY KEY);"


def test_a_first_write_is_a_new_permission(repo):
    repo.write("specs/_db.sql", SCHEMA)
    tool = DATABASE + "tools: {t: {description: T., sql: %s}}"
    old, new = tool % "SELECT id FROM item", tool % "{writes: true, query: DELETE FROM item WHERE id = 1}"
    assert "may now change the database 'shop'" in repo.said(old, new, "permission")


def test_another_table_for_the_model_is_a_new_permission(repo):
    repo.write("specs/_db.sql", SCHEMA)
    toolset = DATABASE + "toolsets: {all: {sql: {tables: [%s]}}}"
    assert "read 'item, staff'" in repo.said(toolset % "item", toolset % "item, staff", "permission")
