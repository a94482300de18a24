import asyncio
import json
import pickle
import subprocess
import sys
from dataclasses import asdict
from decimal import Decimal

import pytest

from agentc_runtime import ModelRequest, RequestParameters, Usage, UserPromptPart, dump_messages, load_messages
from agentc_runtime.compiled import ModelEntry, Price
from support.model_server import ModelServer, Reply

SONNET = "anthropic:claude-sonnet-4-5"


@pytest.fixture
def ask(monkeypatch):
    def ask(model, reply, price=None):
        with ModelServer(default=lambda request: Reply(json.dumps(reply))) as server:
            for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
                monkeypatch.setenv(name, server.url)
            model = ModelEntry(model, price=price).choice.model
            return asyncio.run(model.request([ModelRequest([UserPromptPart("Hi")])], RequestParameters()))

    return ask


def claude(**usage):
    return {"content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn", "usage": usage}


def test_each_response_is_priced_by_its_own_length(ask):
    short, long = (ask(SONNET, claude(input_tokens=count)).usage for count in (150_000, 300_000))
    assert ((short + short).cost, long.cost) == (Decimal("0.9"), Decimal("1.8"))


def test_the_cache_and_searches_count(ask):
    cache = {"cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 1000}
    reply = claude(input_tokens=1000, output_tokens=100, server_tool_use={"web_search_requests": 2}, **cache)
    assert ask(SONNET, reply).usage.cost == Decimal("0.03125")
    assert ask(SONNET, reply, Price(input=1, output=10, cache_read=0.1, web_search=0.5)).usage.cost == Decimal("1.004")
    assert ask(SONNET, reply, Price(input=1, output=10)).usage.cost is None


def test_searches_count_in_the_other_protocols(ask):
    price = Price(input=0, output=0, web_search=1)
    calls = [{"type": "web_search_call", "action": {"type": kind}} for kind in ("search", "open_page", "search")]
    text = {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}
    assert ask("openai:gpt-5", {"output": [*calls, text], "status": "completed"}, price).usage.cost == 2
    candidate = {"content": {"parts": [{"text": "Hi"}]}, "finishReason": "STOP"}
    reply = {"candidates": [candidate | {"groundingMetadata": {"webSearchQueries": ["a", "b"]}}]}
    assert [ask(f"google:gemini-{version}-flash", reply, price).usage.cost for version in ("2.5", "3")] == [1, 2]


def test_what_is_unknown_is_never_zero(ask):
    assert ask("anthropic:nonesuch", claude(input_tokens=5)).usage.cost is None
    assert ask(SONNET, claude()).usage.cost is None
    assert (Usage(requests=1, cost=Decimal(1)) + Usage(requests=1)).cost is None
    assert (Usage(requests=1, cost=Decimal(1)) + Usage(tool_calls=1)).cost == 1


def test_cost_is_stored_and_leaves_the_counts_as_they_are(ask):
    response = ask(SONNET, claude(input_tokens=1000))
    stored = dump_messages([response])
    assert load_messages(stored)[0].usage.cost == pickle.loads(pickle.dumps(response)).usage.cost == Decimal("0.003")
    assert response.usage == Usage(input_tokens=1000) == Usage(**json.loads(json.dumps(asdict(response.usage))))
    assert response.usage.cost and dump_messages([response]) == stored


@pytest.mark.parametrize(("before", "cost"), [("pass", "0.003"), ("sys.modules['genai_prices'] = None", "None")])
def test_the_price_list_is_optional_and_loaded_when_a_cost_is_read(ask, before, cost):
    code = f"""import sys; {before}
from agentc_runtime import dump_messages, load_messages
dump_messages(messages := load_messages(input()))
total = messages[0].usage + messages[0].usage
print(bool(sys.modules.get('genai_prices')), messages[0].usage.cost)"""
    stored = dump_messages([ask(SONNET, claude(input_tokens=1000))])
    assert subprocess.check_output([sys.executable, "-c", code], input=stored, text=True) == f"False {cost}\n"
