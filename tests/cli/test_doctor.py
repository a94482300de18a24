import sqlite3
import sys
from contextlib import closing

import pytest

from support.model_server import ModelServer, chat_reply, error_reply, refusing_url, tool_call


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ModelServer(default=chat_reply(tool_calls=[tool_call("pay", {"amount": 1})])) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


def shop(url):
    return f"""
        model: ollama:m
        deps:
          token: {{type: secret, env: SHOP_TOKEN}}
        tools:
          pay:
            description: Pays.
            params: {{amount: integer}}
            http:
              method: POST
              url: {url}/pay
              headers: {{authorization: "{{{{ deps.token }}}}"}}
              json: {{amount: "{{{{ args.amount }}}}"}}
        output: {{reply: string}}
    """


def test_it_sends_nothing_and_shows_no_secret(scratch, server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hush-hush")
    scratch.spec("a", shop(server.url))
    result = scratch.agentc("doctor", "a")
    assert result.exit_code == 0, result.output
    assert result.stdout.count("accepts connections") == 2
    assert "hush" not in result.output
    assert server.requests == []


def test_it_follows_a_workflow_to_its_agents(scratch, server):
    scratch.spec("flow", "steps:\n  - {id: ask, agent: a, prompt: Hi}\noutput: {reply: string}\n")
    with refusing_url() as url:
        scratch.spec("a", shop(url))
        result = scratch.agentc("doctor", "flow")
    assert result.exit_code == 1
    assert "variable SHOP_TOKEN: it is not set" in result.stdout, result.output
    assert "service of pay: nothing answers" in result.stdout


def test_live_sends_the_schemas_and_runs_no_tool(scratch, server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hush-hush")
    scratch.spec("a", shop(server.url))
    assert scratch.agentc("doctor", "--live").exit_code == 0
    [request] = server.requests
    assert [tool["function"]["name"] for tool in request.json["tools"]] == ["pay", "final_result"]
    server.script(error_reply(400, "m does not support tools"))
    result = scratch.agentc("doctor", "--live")
    assert result.exit_code == 1
    assert "it refused the request" in result.stdout
    assert "m does not support tools" in result.stdout


def test_a_missing_database_is_reported_and_not_made(scratch, server):
    scratch.write("specs/_shop.sql", "CREATE TABLE orders (id INTEGER);")
    scratch.spec("a", "model: ollama:m\ndatabases:\n  shop: {dialect: sqlite, url: shop.db, schema: _shop.sql}\n")
    result = scratch.agentc("doctor")
    assert "wrong     database shop" in result.stdout, result.output
    assert not list(scratch.root.rglob("shop.db"))
    with closing(sqlite3.connect(scratch.root / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id INTEGER)")
    assert "matches its schema" in scratch.agentc("doctor").stdout


def test_a_missing_program_is_reported(scratch, server):
    scratch.write("agentc.toml", '[policy]\ncommands = ["no-such-program *"]\n')
    scratch.spec("a", "model: ollama:m\ntools:\n  go: {description: Goes., command: [no-such-program, now]}\n")
    result = scratch.agentc("doctor")
    assert "'no-such-program' is not installed" in result.stdout, result.output


@pytest.mark.parametrize("link", ["handoffs: [b]", "tools:\n  ask: {description: Asks., agent: b}"])
def test_it_follows_handoffs_and_sub_agents(scratch, server, link):
    scratch.spec("a", f"model: ollama:m\n{link}")
    scratch.spec("b", "description: Helps.\nmodel: vertex:gemini-3.8-flash")
    result = scratch.agentc("doctor", "a")
    assert result.exit_code == 1
    assert "set GOOGLE_CLOUD_PROJECT" in result.stdout, result.output


def test_a_clouds_region_and_extra_are_checked(scratch, server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
    scratch.spec("a", "model: bedrock:us.amazon.nova-pro-v1:0")
    assert "set AWS_REGION" in scratch.agentc("doctor").stdout
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert "only --live tries" in scratch.agentc("doctor").stdout
    monkeypatch.delitem(sys.modules, "agentc_runtime._providers.sign_in.bedrock")
    monkeypatch.setitem(sys.modules, "botocore", None)
    assert "needs the 'bedrock' extra" in scratch.agentc("doctor").stdout
    assert server.requests == []
