"""What a build says of the `[serve]` settings."""

import pytest

from support.library import Project, build
from support.project import Scratch

GOOD = """\
[serve]
origins = ["https://app.example"]
keep = "30d"
on_pause = "https://app.example/paused"

[serve.callers.website]
key_env = "WEBSITE_KEY"
can = ["run"]
agents = ["order-help"]

[serve.callers.customers]
jwt = { issuer = "https://login.example", audience = "agents" }
can = [
  "run",
  "read",
]
deps = { customer_id = "sub" }
"""


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    scratch = Scratch(tmp_path_factory.mktemp("settings"))
    scratch.spec("order-help", "deps: {customer_id: string, token: {type: secret, env: SHOP_TOKEN}}")
    return scratch


def findings(scratch, text, name="agentc.toml"):
    (scratch.root / name).write_text(text)
    try:
        found = build(Project.find(scratch.root), with_mypy=False).diagnostics
    finally:
        (scratch.root / name).unlink()
    return [(each.span.line, f"{each.message}; {each.help}") for each in found if each.severity == "error"]


def test_an_agent_that_no_claim_binds_is_pointed_out(tmp_path):
    def warnings(text):
        (tmp_path / "agentc.toml").write_text(text)
        found = build(Project.find(tmp_path), with_mypy=False).diagnostics
        return [(each.severity, each.span.line, each.message) for each in found if each.code.name == "unbound-agent"]

    project = Scratch(tmp_path)
    project.spec("order-help", "deps: {customer_id: string}")
    project.spec("refund", "deps: {customer_name: string}")
    project.spec("chat", "description: Chats.")
    [(severity, line, message)] = warnings(GOOD)
    assert (severity, line) == ("warning", 17)
    assert "can also run 'refund', where" in message
    assert warnings(GOOD + 'agents = ["order-help", "refund"]') == []


def test_right_settings_build(scratch):
    assert findings(scratch, GOOD) == []


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ('"read"', '"reed"', 15, "there is no right 'reed'; did you mean 'read'?"),
        ('"order-help"', '"order-hlp"', 9, "did you mean 'order_help'?"),
        ("customer_id", "customer", 17, "did you mean 'customer_id'?"),
        ("customer_id", "token", 17, "is a secret, so no claim can set it"),
        ("keep", "kep", 3, "did you mean 'keep'?"),
        ('"30d"', "30", 3, "a whole number and a unit"),
        ('["https://app.example"]', '["https://app.example/shop"]', 2, "no path"),
        ('["https://app.example"]', '["*"]', 2, "one whole address"),
        ('["https://app.example"]', '"https://app.example"', 2, 'origins = ["https://app.example"]'),
        ("https://login", "http://login", 12, "needs https://"),
        (', audience = "agents"', "", 12, "'audience' is missing"),
        ('can = ["run"]\n', "", 6, "'can' is missing"),
        ('key_env = "WEBSITE_KEY"\n', "", 6, "either 'key_env' or 'jwt'"),
        ('agents = ["order-help"]', 'deps = {customer_id = "sub"}', 9, "a key has no claims"),
        ("callers.website", 'callers."customers:ada"', 6, "a caller's name"),
    ],
)
@pytest.mark.parametrize("name", ["agentc.toml", "pyproject.toml"])
def test_a_mistake_is_reported_on_its_line(scratch, name, right, wrong, line, words):
    text = GOOD.replace(right, wrong).replace("[serve", "[serve" if name == "agentc.toml" else "[tool.agentc.serve")
    [(found_line, message)] = findings(scratch, text, name)
    assert found_line == line
    assert words in message
