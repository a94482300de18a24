"""The OpenAPI document is valid, and true."""

import asyncio
import json
import re

import httpx
import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import OpenAPIV31SpecValidator

from agentc_runtime.serving import create_app
from serving.shop import read_events


def assert_valid(document):
    OpenAPIV31SpecValidator(document).validate()
    schemas = document["components"]["schemas"]
    for name, schema in schemas.items():
        assert re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        Draft202012Validator.check_schema(schema)
    assert set(re.findall(r'"\$ref": "(?:#/components/schemas/)?([^"]*)"', json.dumps(document))) == schemas.keys()
    ids = [operation["operationId"] for item in document["paths"].values() for operation in item.values()]
    assert len(ids) == len(set(ids))


def validator(document, name):
    return Draft202012Validator({"$ref": f"#/components/schemas/{name}", "components": document["components"]})


def test_it_is_openapi_3_1(shop):
    document = shop.http.get("/openapi.json").json()
    assert document["openapi"] == "3.1.0"
    assert_valid(document)
    assert [*document["components"]["schemas"]["RefundDeps"]["properties"]] == ["customer"]


@pytest.mark.parametrize(
    ("agent", "body", "wrong_output"),
    [
        ("chat", {"prompt": "hi"}, 1),
        ("invoice", {"input": {"amount": "1e-7", "scan": None}, "deps": {"currency": "USD"}}, {"price": 1.5}),
        ("triage", {"prompt": 'say {"kind": "Passed", "value": {"team": "legal"}}'}, {"kind": "Solved", "value": {}}),
        (
            "outline",
            {"prompt": 'say {"title": "A", "more": 1, "below": [{"title": "B", "$ref": "abc"}]}'},
            {"title": "A", "below": [{"title": "B", "$ref": "abcd"}]},
        ),
    ],
)
def test_outputs_conform(shop, agent, body, wrong_output):
    document = shop.http.get("/openapi.json").json()
    validator(document, f"{agent.title()}Request").validate(body)
    runs = validator(document, f"{agent.title()}Run")
    for run in (
        shop.post(f"{agent}/run", **body).json(),
        read_events(shop.post(f"{agent}/stream", **body).text)[-1][1],
    ):
        assert run["status"] == "completed"
        runs.validate(run)
        assert not runs.is_valid(run | {"output": wrong_output})


def test_every_other_status_conforms(shop):
    document = shop.http.get("/openapi.json").json()
    paused = shop.post("refund/run", 'call pay {"amount": 5}').json()
    queued = shop.post("refund/runs", "wait").json()
    assert shop.model.wait_for_requests(2, 60)
    runs = [queued, shop.fetch(f"refund/runs/{queued['id']}", 0), paused, shop.post("refund/run", "fail").json()]
    runs.append(shop.post(f"refund/runs/{queued['id']}/cancel").json())
    assert [run["status"] for run in runs] == ["queued", "running", "paused", "failed", "cancelled"]
    for run in runs:
        validator(document, "RefundRun").validate(run)
    validator(document, "RefundRequest").validate({"prompt": "hi", "history": paused["history"]})


def test_lists_and_conversations_conform(shop):
    document = shop.http.get("/openapi.json").json()
    id_ = shop.post("refund/conversations").json()["id"]
    path = "refund/runs/" + shop.post("refund/run", 'call pay {"amount": 5}', conversation=id_).json()["id"]
    shop.post(f"{path}/decisions", decisions={"call_pay": "approve"})
    validator(document, "RefundRun").validate(shop.fetch(path))
    validator(document, "Conversation").validate(shop.http.get(f"/agents/refund/conversations/{id_}").json())
    validator(document, "ListedRun").validate(shop.http.get("/runs").json()["runs"][0])
    validator(document, "Total").validate(shop.http.get("/runs/totals").json()["totals"][0])


def test_odd_names(scratch):
    names = [
        "paused",
        "a-b",
        "ab",
        "aB1",
        "a_b_1",
        "2nd",
        "class",
        "客服",
        "助手",
        "Größe",
        "x" * 60,
        "é" + "x" * 59,
        "health",
    ]
    for number, name in enumerate(names):
        types = "types:\n  Run: {fields: {a%d: optional Run}}\n  Größe: {fields: {$ref: Run}}\n  Request: list of Größe"
        scratch.spec(f"spec{number}", f"name: {name}\n{types % number}\noutput: {{it: Request}}")
    assert scratch.build() == []
    modules = sorted(path.parent.name for path in scratch.root.glob("generated/*/__init__.py"))
    app = create_app([scratch.load(f"generated.{module}").agent for module in modules], mcp=True)
    assert_valid(app.openapi())

    async def ask():
        async with app, httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
            statuses = [(await http.post(p, json={})).status_code for p in app.openapi()["paths"] if p.endswith("/run")]
            listed = await http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
            return statuses, {tool["name"] for tool in listed.json()["result"]["tools"]}

    statuses, tools = asyncio.run(ask())
    assert statuses == [422] * len(names)
    assert len(tools) == len(names)
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in tools)
