"""Deps that only the server sets."""

import asyncio
import sqlite3
from contextlib import closing

import httpx
import pytest

from agentc_runtime.serving import create_app
from support import mcp_projects
from support.model_server import ModelServer, Reply, chat_reply, refusing_url, tool_call

GET = 'tools:\n  get: {description: Gets., http: {url: "%s"}}\n'
FROM_SCHEMA = """\
deps_schema:
  allOf:
    - $ref: "#/$defs/Server"
    - {type: object, properties: {note: {type: string}}}
  $defs:
    Server:
      type: object
      properties: {the-host: {type: string, enum: [a, b]}}
      required: [the-host]
"""
COUNT = """
    from sqlite3 import Connection

    def count(ctx) -> int:
        return ctx.deps.the_host.execute("select 7").fetchone()[0]
"""


def post(app, *bodies, agent="example"):
    async def each():
        async with app, httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
            return [await http.post(f"/agents/{agent}/run", json={"prompt": "hi", "deps": deps}) for deps in bodies]

    return asyncio.run(each())


@pytest.fixture
def model(monkeypatch):
    with ModelServer(default=chat_reply("Hello.")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def assert_withheld(agent, value, reason, model, name="the-host", **own):
    with pytest.raises(ValueError, match=f"needs deps that no caller may set.*{name}"):
        create_app([agent])
    app = create_app([agent], deps={name: value})
    assert repr(name) not in str(app.openapi())
    *refused, fine = post(app, {name: "a"}, {name.replace("-", "_"): "a"}, {name: None}, own)
    for reply in refused:
        assert reply.json() == {"error": f"Only the server can set the dep '{name}', which {reason}."}
    assert fine.json()["status"] == "completed"
    assert len(model.requests) == 1
    return app


@pytest.mark.parametrize(
    ("definition", "value", "reason"),
    [
        ("secret", "open sesame", "is a secret"),
        ("{fields: {keys: list of secret}}", {"keys": ["open sesame"]}, "is a secret"),
        ("{type: string, env: EXAMPLE_NOT_SET}", "north", "comes from the environment"),
    ],
)
def test_kinds_of_dep(scratch, model, definition, value, reason):
    agent = scratch.agent(f"deps:\n  the-host: {definition}\n  note: string").agent
    assert_withheld(agent, value, reason, model, note="mine")


def test_a_python_object_reaches_tools_as_it_is(scratch, model):
    scratch.write("db_tools.py", COUNT)
    agent = scratch.agent("""
        deps:
          the-host: {python: "db_tools:Connection"}
          note: string
        tools:
          count: {description: Counts., python: "db_tools:count", context: true}
    """).agent
    with pytest.raises(ValueError, match=r"the-host.*Connection"):
        create_app([agent], deps={"the-host": "text"})
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as connection:
        app = assert_withheld(agent, connection, "is a Python object", model, note="mine")
        model.script(chat_reply(tool_calls=[tool_call("count")]))
        post(app, {"note": "mine"})
    assert model.requests[-1].json["messages"][-1]["content"] == "7"


@pytest.mark.parametrize(
    ("deps", "url"),
    [
        ("deps: {the-host: url, note: string}\n", "{{ deps['the-host'] }}/a"),
        ("deps: {the-host: [a, b], note: string}\n", "https://{{ deps['the-host'] }}.shop.example/a"),
        (FROM_SCHEMA, "https://{{ deps['the-host'] }}.shop.example/a"),
    ],
)
def test_a_dep_that_chooses_a_host(scratch, model, deps, url):
    with refusing_url() as closed:
        value = closed if url.startswith("{{") else "b"
        agent = scratch.agent(deps + GET % url).agent
        app = assert_withheld(agent, value, "has a say in where requests go", model, note="mine")
    assert "note" in str(app.openapi()["components"]["schemas"]["ExampleDeps"])


def test_a_host_of_a_sub_agents_sub_agent(scratch, model):
    scratch.spec("inner", "description: Inner.\ndeps: {base: url}\n" + GET % "{{ deps.base }}/a")
    scratch.spec("middle", "description: Middle.\ndeps: {at: url}\ntools: {ask: {agent: inner, deps: {base: deps.at}}}")
    outer = "deps: {the-host: url}\ntools: {ask: {agent: middle, deps: {at: \"deps['the-host']\"}}}"
    with refusing_url() as closed:
        assert_withheld(scratch.agent(outer).agent, closed, "has a say in where requests go", model)


def test_a_dep_that_a_command_is_given(scratch, model, monkeypatch):
    mcp_projects.allow_the_shop(scratch)
    scratch.spec("example", mcp_projects.STDIO)
    monkeypatch.setenv("SHOP_TOKEN", "for the lock file")
    mcp_projects.lock(scratch)
    agent = scratch.agent(mcp_projects.STDIO.replace("{type: secret, env: SHOP_TOKEN}", "string")).agent
    assert_withheld(agent, "plain", "has a say in where requests go", model, name="token")


def test_unlisted_deps_do_not_reach_a_command_that_is_given_all(scratch, model):
    mcp_projects.allow_the_shop(scratch)
    toolsets = mcp_projects.STDIO[mcp_projects.STDIO.index("toolsets") :].replace("deps.token", "deps | tojson")
    spec = "deps_schema: {type: object, properties: {token: {type: string, default: plain}}}\n" + toolsets
    scratch.spec("example", spec)
    mcp_projects.lock(scratch)
    refused, fine = post(create_app([scratch.agent(spec).agent]), {"unlisted": "mine"}, {})
    assert "no deps that a caller can set" in refused.json()["error"]
    assert fine.json()["status"] == "completed"


def test_a_caller_sets_the_rest_of_a_url(scratch, model):
    agent = scratch.agent("deps: {base: url, id: string}\n" + GET % "{{ deps.base }}/users/{{ deps.id }}").agent
    model.script(chat_reply(tool_calls=[tool_call("get")]))
    with ModelServer(Reply({})) as service:
        post(create_app([agent], deps={"base": service.url}), {"id": "a/b"})
    assert service.requests[0].path == "/users/a%2Fb"


def test_a_dep_that_is_set_for_all_runs(scratch, model):
    agent = scratch.agent("deps: {shop: string}\ninstructions: For {{ deps.shop }}.").agent
    refused, _ = post(create_app([agent], deps={"shop": "Ours"}), {"shop": "Theirs"}, {})
    assert "is set for all runs" in refused.json()["error"]
    assert model.requests[0].json["messages"][0]["content"] == "For Ours."
    with pytest.raises(ValueError, match="None of the agents has a dep 'shoop'"):
        create_app([agent], deps={"shoop": "Ours"})


def test_a_refusal_shows_none_of_the_servers_deps(scratch, model):
    agent = scratch.agent("""
        deps_schema:
          type: object
          properties: {own: {type: string}, a: {type: integer}, b: {type: integer}}
          oneOf: [{required: [a]}, {required: [b]}]
          maxProperties: 3
    """).agent
    app = create_app([agent], deps={"own": "confidential"})
    for reply in post(app, {}, {"a": 1, "b": 1}, {"a": 1, "x": 1, "y": 1}, {"a": "1"}):
        assert reply.status_code == 422
        assert "confid" not in reply.text
