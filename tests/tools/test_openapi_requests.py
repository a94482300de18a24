"""What the operations of an OpenAPI document put on the wire, and make of the reply."""

from urllib.parse import parse_qsl

import pytest

from agentc_runtime import Approve, Paused, RetryPromptPart, ToolCallPart
from agentc_runtime.testing import ScriptedModel
from support.model_server import ModelServer, Reply
from support.openapi import TEXT, called, content, document, offered, operation, parameter, ref, toolset

VALUES = ["a b", ["x", "y,z"], {"R": 1, "G": True}]
PATH_STYLES = {
    ("simple", False): ["a%20b", "x,y%2Cz", "R,1,G,true"],
    ("simple", True): ["a%20b", "x,y%2Cz", "R=1,G=true"],
    ("label", False): [".a%20b", ".x,y%2Cz", ".R,1,G,true"],
    ("label", True): [".a%20b", ".x.y%2Cz", ".R=1.G=true"],
    ("matrix", False): [";c=a%20b", ";c=x,y%2Cz", ";c=R,1,G,true"],
    ("matrix", True): [";c=a%20b", ";c=x;c=y%2Cz", ";R=1;G=true"],
}
QUERY_STYLES = {
    ("form", False): ["c=a%20b", "c=x,y%2Cz", "c=R,1,G,true"],
    ("form", True): ["c=a%20b", "c=x&c=y%2Cz", "R=1&G=true"],
    ("spaceDelimited", False): ["c=a%20b", "c=x%20y%2Cz", "c=R%201%20G%20true"],
    ("pipeDelimited", False): ["c=a%20b", "c=x%7Cy%2Cz", "c=R%7C1%7CG%7Ctrue"],
    ("deepObject", True): ["c=a%20b", "c%5B0%5D=x&c%5B1%5D=y%2Cz", "c%5BR%5D=1&c%5BG%5D=true"],
}
FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def service():
    with ModelServer(default=Reply({})) as server:
        yield server


@pytest.fixture
def build(scratch, service):
    def build(described, path="/things", method="post", keys=None, **rest):
        paths = {path: {method: operation(**described)}}
        return scratch.agent(toolset(scratch, document(paths, url=service.url, **rest), **(keys or {}))).agent

    return build


@pytest.mark.parametrize(("style", "explode"), PATH_STYLES)
def test_path_styles(style, explode, build, service):
    agent = build({"parameters": [parameter("c", "path", {}, style=style, explode=explode)]}, "/things/{c}/x")
    for value in VALUES:
        called(agent, "act", {"c": value})
    assert [request.path for request in service.requests] == [f"/things/{t}/x" for t in PATH_STYLES[style, explode]]


@pytest.mark.parametrize(("style", "explode"), QUERY_STYLES)
def test_query_styles(style, explode, build, service):
    agent = build({"parameters": [parameter("c", "query", {}, style=style, explode=explode)]})
    for value in VALUES:
        called(agent, "act", {"c": value})
    assert [request.path for request in service.requests] == [f"/things?{t}" for t in QUERY_STYLES[style, explode]]


def test_headers_cookies_and_json_parameters(build, service):
    parameters = [
        parameter("X-Tags", "header", {"type": "array", "items": TEXT}),
        parameter("X-Note", "header"),
        parameter("session", "cookie"),
        parameter("size", "cookie", {"type": "number"}),
        {"name": "where", "in": "query", **content({"type": "object"})},
    ]
    args = {"X_Tags": ["a", "b"], "X_Note": "one\r\nX-Two: 2", "session": "s; admin=1", "size": 2, "where": {"a": [1]}}
    called(build({"parameters": parameters}), "act", args)
    [request] = service.requests
    assert request.headers["x-tags"] == "a,b"
    assert "x-two" not in request.headers
    assert request.headers["cookie"] == "session=s%3B%20admin%3D1; size=2"
    assert parse_qsl(request.path.partition("?")[2]) == [("where", '{"a":[1]}')]


def test_a_value_stays_in_its_place(build, service):
    agent = build({"parameters": [parameter("id", "path"), parameter("id", "query")]}, "/things/{id}")
    called(agent, "act", {"id": "a/b?c#{id}", "query_id": "1&admin=1"})
    assert service.requests[0].path == "/things/a%2Fb%3Fc%23%7Bid%7D?id=1%26admin%3D1"


@pytest.mark.parametrize(("style", "value"), [("simple", ".."), ("simple", ""), ("simple", []), ("label", ".")])
def test_a_value_cannot_lead_to_another_path(style, value, build, service):
    agent = build({"parameters": [parameter("id", "path", {}, style=style)]}, "/things/{id}")
    assert isinstance(called(agent, "act", {"id": value}), RetryPromptPart)
    assert service.requests == []


def test_the_model_cannot_set_what_the_toolset_sets(build, service):
    names = ["x-tenant", "X_Tenant", "Authorization", "Host", "X-Forwarded-Host", "X-HTTP-Method-Override", "X-Free"]
    parameters = [*(parameter(name, "header") for name in names), parameter("session", "cookie")]
    agent = build({"parameters": parameters}, keys={"headers": {"X-Tenant": "ours", "Cookie": "session=ours"}})
    assert list(offered(agent)["act"].parameters["properties"]) == ["X_Free"]
    assert isinstance(called(agent, "act", {"x_tenant": "theirs"}), RetryPromptPart)
    called(agent, "act", {})
    [request] = service.requests
    assert (request.headers["x-tenant"], request.headers["cookie"]) == ("ours", "session=ours")


def test_only_what_the_model_gives_is_sent(build, service):
    fields = {"size": {"type": "integer", "default": 1}, "note": {"type": ["string", "null"]}, "from": TEXT}
    described = {
        "parameters": [parameter("n", "query", fields["size"]), parameter("q", "query", fields["note"])],
        "requestBody": content({"type": "object", "properties": fields}, "application/merge-patch+json"),
    }
    agent = build(described)
    called(agent, "act", {"q": None, "body": {"note": None, "from": "é"}})
    called(agent, "act", {})
    first, second = service.requests
    assert (first.path, first.json) == ("/things", {"note": None, "from": "é"})
    assert first.headers["content-type"] == "application/merge-patch+json"
    assert (second.body, second.headers.get("content-type")) == (b"", None)


def test_a_form(build, service):
    body = content({"type": "object"}, FORM)
    body["content"][FORM]["encoding"] = {"card": {"style": "deepObject"}, "ids": {"explode": False}}
    given = {"a": "1&b=2", "tags": ["x", "y"], "meta": {"k": 1}, "card": {"to": {"zip": "1"}}, "ids": [1, 2], "n": None}
    called(build({"requestBody": body}), "act", {"body": given})
    [request] = service.requests
    assert request.headers["content-type"] == FORM
    assert parse_qsl(request.body.decode()) == [
        ("a", "1&b=2"),
        ("tags", "x"),
        ("tags", "y"),
        ("meta", '{"k":1}'),
        ("card[to][zip]", "1"),
        ("ids", "1,2"),
    ]


def test_the_nearest_server_is_used_with_its_defaults(scratch, service):
    server = {
        "url": "http://127.0.0.1:{port}/{v}/",
        "variables": {"port": {"default": service.port}, "v": {"default": "v2"}},
    }
    paths = {"/things": {"servers": [server], "get": operation()}}
    called(scratch.agent(toolset(scratch, document(paths, url="/unused"))).agent, "act", {})
    assert service.requests[0].path == "/v2/things"


@pytest.mark.parametrize("start", ["{{ deps.url }}", None])
def test_a_base_url_keeps_its_path_and_query(start, scratch, service):
    paths = {"/things": {"get": operation(parameters=[parameter("q", "query")])}}
    spec = toolset(scratch, document(paths, url="/unused"), base_url=f"{start or service.url}/api/?version=2")
    module = scratch.agent(f"deps: {{url: url}}\n{spec}")
    called(module.agent, "act", {"q": "x"}, deps=module.Deps(url=service.url))
    assert service.requests[0].path == "/api/things?version=2&q=x"


def test_a_toolset_in_a_shared_file(scratch, service):
    paths = {"/things": {"get": operation(responses={"200": content({"type": "array", "items": TEXT})})}}
    spec = toolset(scratch, document(paths, url=service.url), headers={"X-Key": "{{ deps.key }}"})
    scratch.write("specs/_shop.yaml", f"deps: {{key: secret}}\n{spec}")
    agent = scratch.agent("imports: [_shop.yaml]\ndeps: {key: secret}").agent
    service.script(Reply(["mug"]))
    assert called(agent, "act", {}, deps={"key": "our-own-key"}).content == ["mug"]
    assert service.requests[0].headers["x-key"] == "our-own-key"


def test_the_schemas_of_openapi_3_0(build, service):
    schemas = {
        "Id": {"type": "integer", "readOnly": True},
        "Owner": {"type": "object", "properties": {"name": TEXT}},
        "Base": {"properties": {"id": ref("Id"), "password": {**TEXT, "writeOnly": True}}},
        "Pet": {
            "allOf": [ref("Base")],
            "required": ["id", "password", "age"],
            "properties": {
                "age": {"type": "integer", "minimum": 0, "exclusiveMinimum": True},
                "owner": {"allOf": [ref("Owner")], "nullable": True},
                "size": {**TEXT, "enum": ["big"], "nullable": True},
                "born": {**TEXT, "format": "date-time", "nullable": True},
            },
        },
    }
    described = {
        "parameters": [parameter("id", "path", ref("Id"))],
        "requestBody": content(ref("Pet")),
        "responses": {"200": content(ref("Pet"))},
    }
    agent = build(described, "/pets/{id}", version="3.0.3", components={"schemas": schemas})
    assert list(offered(agent)["act"].parameters["$defs"]["Base"]["properties"]) == ["password"]
    assert isinstance(called(agent, "act", {"id": 1, "body": {"password": "p", "age": 0}}), RetryPromptPart)

    pet = {"id": 1, "age": 2, "owner": None, "size": None, "born": "2020-01-01 10:00"}
    service.script(Reply(pet), Reply({"fault": 2}))
    args = {"id": 1, "body": {"password": "p", "age": 2, "owner": None, "size": None, "born": None}}
    assert called(agent, "act", args).content == pet
    assert service.requests[0].json == args["body"]
    assert called(agent, "act", args).outcome == "failed"


def test_each_successful_reply_is_accepted(build, service):
    made, queued = ({"type": "object", "required": [name], "properties": {name: TEXT}} for name in ("id", "job"))
    agent = build({"responses": {"201": content(made), "202": content(queued), "204": {"description": "Nothing."}}})
    service.script(Reply({"id": "a"}, 201), Reply({"job": "b"}, 202), Reply(status=204))
    assert [called(agent, "act", {}).content for _ in range(3)] == [{"id": "a"}, {"job": "b"}, None]


def test_a_reply_may_be_text(build, service):
    service.script(Reply("a,b", headers={"Content-Type": "text/csv"}))
    assert called(build({"responses": {"200": content(TEXT, "text/csv")}}), "act", {}).content == "a,b"
    assert service.requests[0].headers["accept"] == "text/csv"


@pytest.mark.parametrize("decision", [Approve(), Approve({"body": {"size": 1}})])
def test_an_approved_call_sends_no_more_than_was_given(decision, build, service):
    fields = {"size": {"type": "integer"}, "note": {"type": ["string", "null"]}, "state": TEXT | {"default": "open"}}
    described = {
        "parameters": [parameter("notify", "query", {"type": "boolean", "default": True})],
        "requestBody": content({"type": "object", "properties": fields}),
    }
    agent = build(described, method="patch", keys={"tools": {"act": {"approval": True}}})
    model = ScriptedModel([ToolCallPart("act", {"body": {"size": 1}}), "Done."])
    paused = Paused.from_json(agent.run_sync("Go.", model=model).to_json())
    [pending] = paused.pending
    assert pending.args == {"body": {"size": 1}}
    agent.resume_sync(paused, {pending.tool_call_id: decision}, model=model)
    assert [(request.path, request.json) for request in service.requests] == [("/things", {"size": 1})]
