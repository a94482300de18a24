"""Signing in to services, keys in the query and multipart bodies."""

import json
import logging
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from urllib.parse import parse_qsl

import pytest

from agentc_runtime import ToolError
from support.mcp_projects import lock
from support.mcp_server import over_http
from support.model_server import ModelServer, Reply
from support.openapi import TEXT, called, content, document, offered, operation, parameter, toolset

SECRET = "client/secret-4711"
DEPS = "deps: {key: {type: secret, env: SHOP_KEY}}\n"


@pytest.fixture(autouse=True)
def _secret(monkeypatch):
    monkeypatch.setenv("SHOP_KEY", SECRET)
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "0,0")


@pytest.fixture
def login(request):
    def issue(_):
        return Reply(
            {"access_token": f"token-number-{len(server.requests)}", "expires_in": server.lifetime}, delay=0.05
        )

    with ModelServer(default=issue) as server:
        server.lifetime = 3600
        # Tokens are kept for the whole process, and a port can come round again.
        client = {"client_id": "app", "client_secret": "{{ deps.key }}", "scopes": ["orders", request.node.name]}
        server.auth = {"oauth2": {"token_url": f"{server.url}/token", **client}}
        yield server


@pytest.fixture
def shop():
    with ModelServer(default=lambda request: Reply({"saw": request.headers.get("authorization")})) as server:
        yield server


def spec(url, auth, **http):
    tool = {"description": "Act.", "params": {"id": "optional string"}, "http": {"url": url, "auth": auth, **http}}
    return f"{DEPS}tools: {json.dumps({'act': tool})}"


def seen(server):
    return [request.headers.get("authorization") for request in server.requests]


def test_runs_on_many_loops_share_one_token_that_nobody_sees(scratch, login, shop, caplog):
    caplog.set_level(logging.DEBUG)
    agent = scratch.agent(spec(shop.url, login.auth)).agent
    with ThreadPoolExecutor(6) as threads:
        answers = [*threads.map(lambda _: called(agent, "act", {}).content, range(6))]
    assert answers == [{"saw": "Bearer [secret]"}] * 6
    assert seen(shop) == ["Bearer token-number-1"] * 6
    assert seen(login) == [f"Basic {b64encode(b'app:client%2Fsecret-4711').decode()}"]
    assert dict(parse_qsl(login.requests[0].body.decode()))["scope"].startswith("orders test_")
    assert "token-number" not in caplog.text


def test_a_token_is_renewed_when_it_expires_and_once_after_a_401(scratch, login, shop):
    agent, login.lifetime = scratch.agent(spec(shop.url, login.auth, method="POST")).agent, 0
    called(agent, "act", {})
    login.lifetime = "3600"
    shop.script(Reply("token-number-2", 401), Reply("token-number-2 and token-number-3", 401))
    assert called(agent, "act", {}).content.endswith("HTTP 401. [secret] and [secret]")
    assert seen(shop) == [f"Bearer token-number-{number}" for number in (1, 2, 3)]


def test_a_refused_sign_in_is_explained_and_not_remembered(scratch, login, shop):
    agent = scratch.agent(spec(shop.url, login.auth)).agent
    refusal = Reply({"error": "invalid_client", "error_description": SECRET}, 401)
    login.script(refusal, refusal, Reply("", 307, {"Location": shop.url}))
    with pytest.raises(ToolError, match=r"invalid_client: \[secret\]"):
        called(agent, "act", {})
    assert dict(parse_qsl(login.requests[1].body.decode()))["client_secret"] == SECRET
    with pytest.raises(ToolError, match="HTTP 307"):
        called(agent, "act", {})
    assert not shop.requests
    assert called(agent, "act", {}).outcome == "success"


def test_basic_credentials_are_hidden_and_stay_with_their_host(scratch, shop):
    agent = scratch.agent(spec(shop.url, {"basic": {"user": "ada", "password": "{{ deps.key }}"}})).agent
    assert called(agent, "act", {}).content == {"saw": "Basic [secret]"}
    assert seen(shop) == [f"Basic {b64encode(f'ada:{SECRET}'.encode()).decode()}"]
    with ModelServer(Reply("Moved.")) as other:
        shop.script(Reply("", 302, {"Location": other.url}))
        called(agent, "act", {})
        assert seen(other) == [None]


@pytest.mark.parametrize(
    ("token_url", "words"),
    [
        ("https://{{ args.id }}/token", "would choose the host"),
        ("https://shop.example/{{ args.id | default('a') }}", "cannot use 'args'"),
        ("https://other.example/token", "does not allow the host"),
    ],
)
def test_who_may_choose_the_token_url(scratch, token_url, words):
    scratch.write("agentc.toml", '[policy]\nhosts = ["shop.example"]')
    auth = {"oauth2": {"token_url": token_url, "client_id": "a", "client_secret": "{{ deps.key }}"}}
    scratch.spec("mistaken", spec("https://shop.example", auth))
    assert words in scratch.agentc("build", "--no-typecheck").output


def test_a_caller_of_the_server_cannot_set_a_dep_of_the_token_url(scratch):
    auth = {"oauth2": {"token_url": "https://a.example/{{ deps.realm }}", "client_id": "a", "client_secret": "b"}}
    scratch.spec("example", spec("https://shop.example", auth).replace(DEPS, "deps: {realm: string}\n"))
    assert scratch.build(typecheck=True) == []
    assert 'withheld={"realm": "host"}' in (scratch.root / "generated/example/__init__.py").read_text()


@pytest.mark.parametrize("inside", [True, False])
def test_an_mcp_server_is_locked_and_called_with_a_token(scratch, login, inside):
    login.script(Reply({"access_token": "wrong"}))
    with over_http() as server:
        auth, mcp = {"auth": login.auth}, {"url": f"{server.url}/mcp"}
        text = f"{DEPS}toolsets: {json.dumps({'shop': {'mcp': mcp | auth} if inside else {'mcp': mcp} | auth})}"
        scratch.spec("example", text)
        lock(scratch)
        answer = called(scratch.agent(text).agent, "whoami", {}).content
    assert "Bearer [secret]" in str(answer) and len(login.requests) == 2


FIELDS = {"title": TEXT, "file": {"type": "string", "format": "binary"}}
UPLOAD = {"requestBody": content({"type": "object", "properties": FIELDS}, "multipart/form-data")}
KEY = {"key": {"type": "apiKey", "in": "query", "name": "key"}}
FORM = [{"name": "title", "in": "formData", **TEXT}, {"name": "file", "in": "formData", "type": "file"}]
DOCUMENTS = {
    "3.1": document(
        {"/a": {"post": operation(parameters=[parameter("key", "query")], **UPLOAD)}},
        components={"securitySchemes": KEY},
    ),
    "2.0": {"swagger": "2.0", "paths": {"/a": {"post": operation(parameters=FORM)}}, "securityDefinitions": KEY},
}


@pytest.mark.parametrize("version", DOCUMENTS)
def test_an_upload_with_a_key_in_the_query_and_a_token(scratch, login, shop, version, caplog):
    caplog.set_level(logging.DEBUG)
    keys = {"base_url": shop.url, "query": {"key": "{{ deps.key }}"}, "auth": login.auth}
    agent = scratch.agent(DEPS + toolset(scratch, DOCUMENTS[version] | {"security": [{"key": []}]}, **keys)).agent
    assert [*offered(agent)["act"].parameters["properties"]] == ["body"]
    shop.script(Reply("", 401))
    assert called(agent, "act", {"body": {"title": "订单", "file": "a,b\r\n--"}}).outcome == "success"
    request = shop.requests[1]
    parts = message_from_bytes(f"Content-Type: {request.headers['content-type']}\n\n".encode() + request.body)
    sent = [(bool(part.get_filename()), part.get_payload(decode=True).decode()) for part in parts.get_payload()]
    assert sent == [(False, "订单"), (True, "a,b\r\n--")]
    assert request.path == "/a?key=client%2Fsecret-4711" and "4711" not in caplog.text
