"""A workflow over HTTP and MCP."""

import asyncio

from mcp import Client
from openapi_spec_validator import OpenAPIV31SpecValidator

from serving.shop import Shop
from support.review_workflow import NOTES, REVIEW


def test_a_pause_in_several_branches_is_decided_over_http(scratch):
    scratch.write("notes.py", NOTES)
    without_a_model = "value: {topic: order, codes: [a1]}\n    type: {topic: [spam, order], codes: list of string}"
    scratch.spec("review", REVIEW.replace('agent: classify\n    prompt: "{{ input.body }}"', without_a_model))
    with Shop(scratch, "--mcp") as shop:
        document = shop.http.get("/openapi.json").json()
        OpenAPIV31SpecValidator(document).validate()
        assert "/agents/review/runs/{id}/decisions" in document["paths"]
        assert not any("draft" in path for path in document["paths"])

        async def call():
            async with Client(f"{shop.url}/mcp") as client:
                assert [tool.name for tool in (await client.list_tools()).tools] == ["review"]
                return (await client.call_tool("review", {"input": {"body": "Hi"}})).structured_content

        paused = asyncio.run(call())
        assert paused["status"] == "paused" and len(paused["pending"]) == 3
        run, decisions = f"review/runs/{paused['id']}", {"first": "approve", "second": "approve"}
        assert shop.post(f"{run}/decisions", decisions=decisions | {"agreed": {"result": "x"}}).status_code == 422
        assert shop.post(f"{run}/decisions", decisions=decisions | {"agreed": {"result": True}}).status_code == 202
        assert shop.fetch(run)["output"] == {"reply": "Hello.", "agreed": True}
        assert len(shop.model.requests) == 1
