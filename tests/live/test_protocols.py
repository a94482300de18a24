"""A tool call and a structured output through each protocol that llama.cpp serves. Opt-in."""

import asyncio
import os
from urllib.parse import urlsplit

import pytest

pytestmark = pytest.mark.slow

MODEL = os.environ.get("AGENTC_LIVE_MODEL", "qwen3")
SPEC = """
model: {model}
model_settings: {{max_tokens: 96, temperature: 0, timeout: 180s}}
instructions: Call get_stock first. Then give the count with final_result.
tools:
  get_stock:
    description: How many of an item are in stock.
    params: {{item: string}}
    returns: integer
    python: stock:get_stock
output:
  count: integer
output_mode: tool
retries: {{http: 0}}
limits: {{requests: 4}}
"""
TOOL = """
async def get_stock(item: str) -> int:
    return 42
"""
PROMPT = "How many teapots are in stock?"


@pytest.fixture(autouse=True)
def _llama(monkeypatch):
    if not (url := os.environ.get("AGENTC_LIVE_LLAMA", "").rstrip("/")):
        pytest.skip("set AGENTC_LIVE_LLAMA to a server on loopback")
    assert urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost"), "AGENTC_LIVE_LLAMA must be a URL on loopback"
    for vendor in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{url}/v1")
        monkeypatch.delenv(f"{vendor}_API_KEY", raising=False)


async def streamed(agent):
    async with agent.stream(PROMPT) as run:
        kinds = [event.kind async for event in run]
    assert {"tool-call", "tool-result", "final-result"} <= set(kinds)
    # A reply that arrives whole is told in one piece for each part.
    assert kinds.count("part-delta") > kinds.count("part-start")
    return run.result


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("provider", ["openai-chat", "openai", "anthropic"])
def test_a_tool_call_and_a_structured_output(scratch, provider, stream):
    scratch.write("stock.py", TOOL)
    agent = scratch.agent(SPEC.format(model=f"{provider}:{MODEL}")).agent
    result = asyncio.run(streamed(agent) if stream else agent.run(PROMPT))
    print(result.messages)
    returns = [part for message in result.messages for part in message.parts if part.kind == "tool-return"]
    assert ("get_stock", 42) in [(part.tool_name, part.content) for part in returns]
    # A small model may get the number wrong, which says nothing of the protocol.
    assert isinstance(result.output.count, int)
    assert result.usage.input_tokens > 0
    assert result.usage.output_tokens > 0
