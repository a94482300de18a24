"""The official client, on both generations of the protocol."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from jsonschema import Draft202012Validator
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from serving.shop import KEY, SECRET, SPECS, TOKEN, Shop

pytestmark = pytest.mark.parametrize("mode", ["auto", "legacy"])


@asynccontextmanager
async def connected(shop, mode):
    headers = {"authorization": f"Bearer {shop.token}"} if shop.token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60) as http,
        Client(streamable_http_client(f"{shop.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def call(shop, mode, *calls):
    """The client checks each result against the tool's output schema."""

    async def each():
        async with connected(shop, mode) as client:
            return [await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(each())


def test_each_agent_is_one_tool(shop, mode):
    async def listed():
        async with connected(shop, mode) as client:
            with pytest.raises(MCPError, match="no tool 'decide'"):
                await client.call_tool("decide", {})
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    tools = asyncio.run(listed())
    assert tools.keys() == SPECS.keys()
    assert tools["refund"].description == "Pays money back."
    assert [*tools["refund"].input_schema["properties"]["deps"]["properties"]] == ["customer"]
    assert tools["invoice"].input_schema["required"] == ["input", "deps"]
    assert tools["invoice"].output_schema["properties"]["output"]["required"] == ["price"]
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
        Draft202012Validator.check_schema(tool.output_schema)


def test_output_is_structured(shop, mode):
    outline = {"title": "A", "level": 1, "below": [{"title": "B", "level": 2, "$ref": "abc"}]}
    results = call(
        shop,
        mode,
        ("chat", {"prompt": "say Hej"}),
        ("invoice", {"input": {"amount": "1.10"}, "deps": {"currency": "EUR"}}),
        ("outline", {"prompt": f"say {json.dumps(outline)}"}),
    )
    text, invoice, tree = (result.structured_content["output"] for result in results)
    assert (text, invoice["price"], invoice["parts"][0]["note"], tree) == ("Hej", "1.10", "EUR", outline)
    assert json.loads(results[0].content[0].text) == results[0].structured_content


def test_failures_and_refusals_are_tool_errors(shop, mode, tmp_path):
    (scan := tmp_path / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    calls = {
        "No such model": ("chat", {"prompt": "fail"}),
        "No luck": ("refund", {"prompt": "call crash"}),
        "'prompt' is missing": ("chat", None),
        "no key 'history'": ("chat", {"prompt": "hi", "history": {"version": 1, "messages": []}}),
        "Only the server": ("refund", {"prompt": "hi", "deps": {"shop-url": shop.model.url}}),
        "file's URL": ("invoice", {"input": {"amount": 1, "scan": str(scan)}, "deps": {"currency": "EUR"}}),
    }
    for words, result in zip(calls, call(shop, mode, *calls.values()), strict=True):
        assert result.is_error
        assert words in result.content[0].text
        assert SECRET not in str(result)
        assert KEY not in str(result)


def test_a_pause_is_decided_over_http_only(shop, mode):
    approval = {"decisions": {"call_pay": "approve"}}
    paused, refused = call(
        shop, mode, ("refund", {"prompt": 'call pay {"amount": 5}'}), ("refund", {"prompt": "hi", **approval})
    )
    run = paused.structured_content
    assert (paused.is_error, run["status"], run["pending"][0]["args"]) == (False, "paused", {"amount": 5})
    assert refused.is_error
    assert shop.service.requests == []
    assert shop.post(f"refund/runs/{run['id']}/decisions", **approval).status_code == 202
    assert shop.fetch(f"refund/runs/{run['id']}")["status"] == "completed"
    assert len(shop.service.requests) == 1


@pytest.mark.slow
def test_with_a_token(project, mode):
    with Shop(project, "--mcp", token=TOKEN) as shop:
        assert call(shop, mode, ("chat", {"prompt": "say Hej"}))[0].structured_content["output"] == "Hej"
