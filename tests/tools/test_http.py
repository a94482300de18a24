"""`http` tools, against a real server."""

import json
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import pytest

from agentc_runtime import RetryPromptPart, ToolError
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.model_server import ModelServer, Reply, refusing_url

TOKEN = "tok/en+4711-private"


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "0,0")


@pytest.fixture
def shop():
    with ModelServer(default=Reply({"ok": True})) as server:
        yield server


def spec(http, params=None, **tool):
    fetch = {"description": "Ask the shop.", "params": params or {"id": "optional string"}, "http": http, **tool}
    deps = {"shop": "url", "token": {"type": "secret"}, "tenant": "optional string"}
    return "\n".join(f"{key}: {json.dumps(value)}" for key, value in {"deps": deps, "tools": {"fetch": fetch}}.items())


def answer(module, url, /, **args):
    model = ScriptedModel([call("fetch", **args), "Done."])
    return module.agent.run_sync("Go.", deps=module.Deps(shop=url, token=TOKEN), model=model).messages[2].parts[0]


ORDER = {"url": "{{ deps.shop }}/orders/{{ args.id | default('1') }}"}
AWKWARD = ["a/b", "a?b=c&d", "a#b", "50%", "%2e%2e", "a b+c", "订单", 'q"\\', "@evil.example", "x\r\nX-Evil: 1", "..."]


def test_a_value_stays_a_value_in_every_place(scratch, shop):
    http = {
        "method": "POST",
        "url": "{{ deps.shop }}/orders/{{ args.id }}/items?fixed={{ args.id }}",
        "query": {"q": "{{ args.id }}"},
        "headers": {"X-Note": "about {{ args.id }}"},
        "json": {"note": "about {{ args.id }}"},
    }
    module = scratch.agent(spec(http, {"id": "string"}))
    for value in AWKWARD:
        assert answer(module, f"{shop.url}/v1/", id=value).content == {"ok": True}
        request = shop.requests[-1]
        url = urlsplit(request.path)
        assert [unquote(step) for step in url.path.split("/")] == ["", "v1", "orders", value, "items"]
        assert parse_qsl(url.query) == [("fixed", value), ("q", value)]
        assert request.json == {"note": f"about {value}"}
        assert request.headers["x-note"].encode("latin-1").decode() == f"about {value}".replace("\r\n", "%0D%0A")
        assert "x-evil" not in request.headers


def test_a_value_cannot_move_through_the_path(scratch, shop):
    module = scratch.agent(spec({"method": "DELETE", "url": "{{ deps.shop }}/orders/{{ args.id }}"}, {"id": "string"}))
    for value in ["..", ".", "", "../admin", "a/../../b", "..\\x", "..;"]:
        assert isinstance(answer(module, shop.url, id=value), RetryPromptPart)
    assert shop.requests == []


def test_a_lone_value_keeps_its_type_and_null_omits_the_key(scratch, shop):
    params = {
        "count": "integer",
        "price": "decimal",
        "rush": "boolean",
        "note": "optional string",
        "tags": "list of string",
        "to": {"fields": {"from": "date"}},
    }
    lone = {name: f"{{{{ args.{name} }}}}" for name in params}
    body = lone | {"text": "{{ args.count }} items", "cleared": None, "fixed": [1, {"a": True}]}
    query = {name: template for name, template in lone.items() if name != "to"} | {"version": "1.10"}
    scratch.spec("example", spec({"method": "PUT", "url": "{{ deps.shop }}", "query": query, "json": body}, params))
    assert scratch.build(typecheck=True) == []
    args = {"count": 2, "price": "19.90", "rush": False, "tags": ["a", "b"], "to": {"from": "2026-01-02"}}
    answer(scratch.load("generated.example"), f"{shop.url}/x?key=1", **args)
    [request] = shop.requests
    assert request.path == "/x?key=1&count=2&price=19.90&rush=false&tags=a&tags=b&version=1.10"
    assert request.json == args | {"price": 19.9, "text": "2 items", "cleared": None, "fixed": [1, {"a": True}]}
    assert b'"price":19.90' in request.body


def test_forms_tags_in_the_path_and_empty_headers(scratch, shop):
    http = {
        "method": "POST",
        "url": "{{ deps.shop }}/a{% if args.id %}/{{ args.id }}{% endif %}",
        "headers": {"X-Tenant": "{% if deps.tenant %}{{ deps.tenant }}{% endif %}"},
        "form": {"key": "{{ deps.token }}", "id": "{{ args.id }}"},
    }
    module = scratch.agent(spec(http))
    answer(module, shop.url)
    answer(module, shop.url, id="a&b")
    assert [(request.path, dict(parse_qsl(request.body.decode()))) for request in shop.requests] == [
        ("/a", {"key": TOKEN}),
        ("/a/a%26b", {"key": TOKEN, "id": "a&b"}),
    ]
    assert shop.requests[0].headers["content-type"] == "application/x-www-form-urlencoded"
    assert "x-tenant" not in shop.requests[0].headers


def test_a_refusal_goes_to_the_model_without_the_secret(scratch, shop):
    shop.script(Reply("x" * 1995 + TOKEN, 403), Reply({"error": f"bad token {TOKEN}"}, 401))
    module = scratch.agent(spec(ORDER) + "\nretries: 0")
    assert TOKEN[:5] not in answer(module, shop.url).content
    part = answer(module, shop.url)
    assert (part.outcome, part.content) == (
        "failed",
        'The service answered with HTTP 401. {"error": "bad token [secret]"}',
    )


@pytest.mark.parametrize(("method", "attempts"), [("GET", 3), ("PUT", 3), ("DELETE", 3), ("POST", 1), ("PATCH", 1)])
def test_only_idempotent_methods_are_retried(scratch, shop, method, attempts):
    module = scratch.agent(spec(ORDER | {"method": method}))
    shop.script(*[Reply("Down.", 503)] * attempts)
    with pytest.raises(ToolError, match="answered with HTTP 503"):
        answer(module, shop.url)
    assert len(shop.requests) == attempts


@pytest.mark.parametrize(("method", "retries"), [("PUT", 0), ("DELETE", 0), ("GET", 2)])
def test_a_lost_connection_repeats_a_request_only_as_often_as_the_spec_allows(scratch, shop, method, retries):
    module = scratch.agent(spec(ORDER | {"method": method}) + f"\nretries: {{http: {retries}}}")
    shop.script(*[Reply(reset=True)] * 6)
    with pytest.raises(ToolError, match="broke off its reply"):
        answer(module, shop.url)
    assert len(shop.requests) == 1 + retries


def test_a_post_is_not_repeated_on_a_reused_connection_that_breaks(scratch, shop):
    module = scratch.agent(spec(ORDER | {"method": "POST"}))
    shop.script(Reply({}), Reply(reset=True))
    model = ScriptedModel([call("fetch"), call("fetch"), "Done."])
    result = module.agent.run_sync("Go.", deps=module.Deps(shop=shop.url, token=TOKEN), model=model)
    assert "may or may not have taken effect" in result.messages[4].parts[0].content
    assert len(shop.requests) == 2


def test_a_passing_fault_is_survived_and_a_dead_service_is_named(scratch, shop):
    module = scratch.agent(spec(ORDER))
    shop.script(Reply({"ok": 1}, cut_after=3), Reply("Wait.", 429, {"retry-after": "0"}))
    assert answer(module, shop.url).content == {"ok": True}
    with refusing_url() as url, pytest.raises(ToolError, match=f"{url} cannot be reached"):
        answer(module, url)


def test_a_reply_is_narrowed_and_held_to_returns_at_no_cost_to_the_model(scratch, shop):
    module = scratch.agent(spec(ORDER | {"select": "orders[0]"}, returns={"day": "date"}) + "\nretries: 0")
    shop.script(Reply({"orders": [{"day": "2026-01-02", "card": "4111"}]}), Reply({"orders": [{"day": 5}]}))
    assert answer(module, shop.url).content == {"day": "2026-01-02"}
    broken = answer(module, shop.url)
    assert broken.outcome == "failed"
    assert "not what the tool declares: day" in broken.content


@pytest.mark.parametrize(
    ("reply", "returns", "result"),
    [
        (Reply("123", headers={"content-type": "text/plain"}), "string", "123"),
        (Reply("123", headers={"content-type": "text/plain"}), "integer", 123),
        (Reply('{"a": 1}', headers={"content-type": "text/html"}), "json", {"a": 1}),
        (Reply('\ufeff"paid"'), "string", "paid"),
        (Reply("é".encode("latin-1"), headers={"content-type": "text/plain; charset=latin-1"}), "string", "é"),
        (Reply(b""), "json", None),
        (Reply(b""), "string", ""),
    ],
)
def test_replies_as_services_send_them(scratch, shop, reply, returns, result):
    shop.script(reply)
    part = answer(scratch.agent(spec(ORDER, returns=returns)), shop.url)
    assert (part.outcome, part.content) == ("success", result)


def test_unusable_replies_are_failed_results(scratch, shop):
    module = scratch.agent(spec(ORDER | {"method": "POST"}))
    for body, reason in [
        (b" " * (8 * 2**20 + 1), "larger than 8 MiB"),
        (json.dumps("x" * 200_001), "longer than 200,000"),
        ("{broken", "Invalid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (b"\x89PNG\0\0", "not text"),
    ]:
        shop.script(Reply(body))
        part = answer(module, shop.url)
        assert part.outcome == "failed"
        assert reason in part.content
        assert "do not repeat it" in part.content


def test_credentials_follow_a_redirect_only_within_the_host(scratch, shop):
    http = ORDER | {"headers": {"X-Key": "{{ deps.token }}"}, "query": {"key": "{{ deps.token }}"}}
    module = scratch.agent(spec(http))
    with ModelServer(default=Reply("1")) as other:
        shop.script(Reply(b"", 302, {"location": "/moved"}), Reply(b"", 307, {"location": f"{other.url}/file"}))
        assert answer(module, shop.url).content == 1
        assert shop.requests[1].headers["x-key"] == TOKEN
        assert (other.requests[0].path, "x-key" in other.requests[0].headers) == ("/file", False)

        shop.script(lambda request: Reply(b"", 301, {"location": other.url + request.path}))
        with pytest.raises(ToolError, match="may not follow"):
            answer(module, shop.url)
        assert len(other.requests) == 1


def test_a_secret_does_not_follow_a_redirect_inside_its_address(scratch, shop):
    module = scratch.agent(spec(ORDER | {"headers": {"X-Key": "{{ deps.token }}"}}))
    once = quote(TOKEN, safe="")
    with ModelServer() as other:
        for location in [
            f"{other.url}/{TOKEN}",
            f"{other.url}/login?next={quote(f'/orders?key={once}', safe='')}",
            f"http://ada:{once}@127.0.0.1:{other.port}/",
        ]:
            shop.script(Reply(b"", 302, {"location": location}))
            with pytest.raises(ToolError, match="may not follow"):
                answer(module, shop.url)
        assert other.requests == []


def test_a_body_never_follows_a_redirect_to_another_host(scratch, shop):
    module = scratch.agent(spec(ORDER | {"method": "POST", "json": {"key": "{{ deps.token }}"}}))
    with ModelServer() as other:
        shop.script(Reply(b"", 307, {"location": other.url}))
        with pytest.raises(ToolError, match="may not follow"):
            answer(module, shop.url)
        assert other.requests == []


@pytest.mark.parametrize(
    ("http", "code"),
    [
        ({"url": "{{ args.site }}/orders"}, "model-chooses-host"),
        ({"url": "https://shop.example{{ args.id }}"}, "model-chooses-host"),
        ({"url": "https://shop.example:{{ args.id }}/"}, "model-chooses-host"),
        ({"url": "https://{{ args.id }}.shop.example/"}, "model-chooses-host"),
        ({"url": "{{ deps.shop }}{{ args.id }}"}, "model-chooses-host"),
        ({"url": "{{ deps.shop }}.{{ args.id }}/"}, "model-chooses-host"),
        ({"url": "{{ deps.shop if args.id == 'a' else args.site }}/"}, "model-chooses-host"),
        ({"url": "{% set h = args.id %}https://{{ h }}/"}, "invalid-url"),
        ({"url": "https://a.example{% if args.id %}.b.example{% endif %}/"}, "invalid-url"),
        ({"url": "http{{ args.id }}://shop.example/"}, "invalid-url"),
        ({"url": "{{ deps.tenant | default('') }}/orders"}, "invalid-url"),
        ({"url": "/orders"}, "invalid-url"),
        ({"url": "file:///etc/hosts"}, "invalid-url"),
        ({"url": "https://ada:pw@shop.example/"}, "invalid-url"),
        ({"url": "https://shop.example:port/"}, "invalid-url"),
        ({"url": "https://shop.example/a b"}, "invalid-url"),
        ({"url": "https://shop.example/{args.id}"}, "not-filled-in"),
        ({"url": "https://shop.example/{id}"}, "not-filled-in"),
        ({"url": "https://shop.example/{order}/items"}, "not-filled-in"),
        ({"url": "https://shop.example/:id"}, "not-filled-in"),
        ({"url": "https://shop.example/<id>.json"}, "not-filled-in"),
        ({"url": "https://shop.example/args.id/items"}, "not-filled-in"),
        ({"url": "GET https://shop.example/"}, "invalid-url"),
        ({"url": "{{ deps.shop }}", "headers": {"A": "Bearer ${SHOP_TOKEN}"}}, "not-filled-in"),
        ({"url": "{{ deps.shop }}", "headers": {"A": "Bearer $SHOP_TOKEN"}}, "not-filled-in"),
        ({"url": "{{ deps.shop }}", "headers": {"A": "Bearer deps.token"}}, "not-filled-in"),
        ({"url": "{{ deps.shop }}", "query": {"id": "args.id"}}, "not-filled-in"),
        ({"url": "{{ deps.shop }}", "query": {"f[{{ args.id }}]": "1"}}, "not-filled-in"),
        ({"url": "{{ deps.shop }}", "method": "PUT", "json": [{"{{ args.id }}": 1}]}, "not-filled-in"),
        ({"url": "{{ deps.shop }}", "method": "PUT", "json": '{"id": "{{ args.id }}"}'}, "invalid-value"),
        ({"url": "https://shop.example/{{ deps.tenant }}"}, "unguarded-optional"),
        ({"url": "{{ deps.shp }}/orders"}, "unknown-field"),
        ({"url": "{{ deps.shop }}/{{ args.id"}, "template-syntax"),
        ({"url": "{{ deps.shop }}", "headers": {"Host": "{{ args.id }}"}}, "invalid-value"),
        ({"url": "{{ deps.shop }}", "headers": {"A b": "c"}}, "invalid-value"),
        ({"url": "{{ deps.shop }}", "headers": {"A": "{{ deps.tenant }}"}}, "unguarded-optional"),
        ({"url": "{{ deps.shop }}", "query": {"a": "{{ args }}"}}, "invalid-value"),
        ({"url": "{{ deps.shop }}", "json": {"a": 1}}, "missing-key"),
        ({"url": "{{ deps.shop }}", "method": "GET", "json": {"a": 1}}, "misplaced-key"),
        ({"url": "{{ deps.shop }}", "method": "POST", "json": "{{ deps }}"}, "secret-exposed"),
        ({"url": "{{ deps.shop }}", "select": "$.order"}, "invalid-select"),
        ({"url": "{{ deps.shop }}", "select": "lenght(items)"}, "invalid-select"),
        ({"url": "{{ deps.shop }}", "select": "length(a, b)"}, "invalid-select"),
    ],
)
def test_mistakes(scratch, http, code):
    scratch.spec("example", spec(http, {"id": "string", "site": "url"}))
    assert [(found["code"], found["line"], found["severity"]) for found in scratch.build()] == [(code, 2, "error")]


@pytest.mark.parametrize(
    "http",
    [
        {"url": "https://shop.example/:batch/a:id/$metadata?$id={{ args.id }}"},
        {"url": "https://shop.example/{% raw %}:id{% endraw %}"},
        {
            "url": "https://shop.example",
            "method": "POST",
            "json": {"query": "query($id: ID) { order(id: $id) { id } }"},
        },
        {"url": "https://shop.example", "query": {"price": "$5", "ticker": "$AAPL", "file": "args.txt"}},
    ],
)
def test_what_only_looks_like_a_placeholder(scratch, http):
    scratch.spec("example", spec(http, {"id": "string"}))
    assert scratch.build() == []


@pytest.mark.parametrize("rule", [100, 0, "'args.id'"])
def test_an_approval_rule_that_reads_nothing_is_a_mistake(scratch, rule):
    scratch.spec("example", spec(ORDER, approval=rule))
    assert [found["code"] for found in scratch.build()] == ["invalid-value"]


def test_a_dep_can_be_the_port(scratch, shop):
    tool = "{description: A., http: {url: 'http://127.0.0.1:{{ deps.port }}/a'}}"
    module = scratch.agent(f"deps: {{port: integer}}\ntools: {{fetch: {tool}}}")
    module.agent.run_sync("Go.", deps=module.Deps(port=shop.port), model=ScriptedModel([call("fetch"), "Done."]))
    assert [request.path for request in shop.requests] == ["/a"]


def test_the_parts_of_a_secret_address_are_hidden(scratch, shop):
    module = scratch.agent(spec({"method": "POST", "url": "{{ deps.token }}"}))
    step, key = "private-0123456789", "private-9876543210"
    shop.script(lambda sent: Reply(f"No {sent.path} for {sent.headers['authorization']}: {step}, {key}, hooks", 404))
    hook = f"http://ada:pw@127.0.0.1:{shop.port}/hooks/{step}?v=1&key={key}"
    model = ScriptedModel([call("fetch"), "Done."])
    result = module.agent.run_sync("Go.", deps=module.Deps(shop=shop.url, token=hook), model=model)
    assert (
        result.messages[2]
        .parts[0]
        .content.endswith("No [secret]?[secret] for Basic [secret]: [secret], [secret], hooks")
    )


def test_a_link_that_held_a_secret_is_still_a_url_to_checks(scratch, shop):
    checks = [{"assert": "calls.fetch | length < 2", "message": "Enough."}]
    module = scratch.agent(spec(ORDER, returns={"next": "url"}, checks=checks))
    shop.script(*[Reply({"next": f"https://shop.example/orders?key={TOKEN}"})] * 2)
    model = ScriptedModel([call("fetch"), call("fetch"), "Done."])
    result = module.agent.run_sync("Go.", deps=module.Deps(shop=shop.url, token=TOKEN), model=model)
    assert result.messages[4].parts[0].content == {"next": "https://shop.example/orders?key=%5Bsecret%5D"}
