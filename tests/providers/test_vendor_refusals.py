"""Requests that a vendor is known to refuse or to misread, and errors that look like others."""

import json

import pytest

from agentc_runtime import FilePart, ModelRequest, ModelResponse, TextPart, ThinkingPart, ToolDefinition, UserPromptPart
from support.asking import HELLO, ask, failure
from support.model_server import Reply, chat_reply, error_reply

CLAUDE = "anthropic:claude-sonnet-4-6"
MESSAGE = {"content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn"}


def sent(server, model, **parameters):
    server.script(error_reply(400))
    failure(model, base_url=server.url, **parameters)
    return server.requests[-1].json


def tool(field, **more):
    schema = {"type": "object", "properties": {"x": field}, "required": ["x"], "additionalProperties": False}
    return ToolDefinition(name="t", description=None, parameters=schema | more)


@pytest.mark.parametrize(
    ("model", "asked", "spelt"),
    [
        ("groq:openai/gpt-oss-120b", "off", '"reasoning_effort": "low"'),
        ("mistral:mistral-large-latest", "off", '"reasoning_effort": "low"'),
        ("mistral:mistral-small-latest", "medium", '"reasoning_effort": "high"'),
        ("openrouter:anthropic/claude-opus-5.5", "off", '"effort": "low"'),
        ("google:gemma-4-31b-it", "low", '"thinkingLevel": "HIGH"'),
        ("openai:gpt-5-pro", "low", '"effort": "high"'),
    ],
)
def test_a_level_that_the_model_lacks_gives_way_to_the_next(server, model, asked, spelt):
    assert spelt in json.dumps(sent(server, model, settings={"thinking": asked}))


def test_a_route_that_must_reason_is_asked_again(server):
    server.script(error_reply(400, "Reasoning is mandatory for this endpoint."), chat_reply("Hi"))
    ask("openrouter:x/y", base_url=server.url, settings={"thinking": "off"})
    assert server.requests[1].json["reasoning"] == {"effort": "low"}


def test_claude_is_not_forced_through_a_router_while_it_thinks(server):
    given = {"tools": [tool({"type": "string"})], "require_tool_call": True}
    model = "openrouter:anthropic/claude-sonnet-4.6"
    assert "tool_choice" in sent(server, model, **given)
    assert "tool_choice" not in sent(server, model, settings={"thinking": "low"}, **given)


@pytest.mark.parametrize("constraint", [{"pattern": r"^\p{L}+$"}, {"enum": ["a\nb", "c"]}, {"enum": ['5"']}])
def test_what_strict_mode_refuses_is_described(server, constraint):
    field = {"type": "string", "description": "Own words.", **constraint}
    written = sent(server, "openai:gpt-5.5", tools=[tool(field)])["tools"][0]["parameters"]["properties"]["x"]
    assert written.keys() == {"type", "description"}
    assert written["description"].startswith(f"Own words. ({next(iter(constraint))}: ")


def test_gpt_oss_gets_types_written_out(server):
    given = tool({"$ref": "#/$defs/Size"}, **{"$defs": {"Size": {"type": "integer"}}})
    schema = sent(server, "ollama:gpt-oss:20b", tools=[given])["tools"][0]["function"]["parameters"]
    assert schema == tool({"type": "integer"}).parameters


def test_instructions_go_where_they_are_cached(server):
    body = sent(server, "openai:gpt-6.2-sol", instructions="Be brief.")
    assert "instructions" not in body
    assert body["input"][0] == {"role": "developer", "content": "Be brief."}


@pytest.mark.parametrize(("tokens", "streamed"), [(21_333, None), (21_334, True)])
def test_a_long_reply_of_claude_is_streamed(server, tokens, streamed):
    assert sent(server, CLAUDE, settings={"max_tokens": tokens}).get("stream") is streamed


def test_an_image_that_is_too_large_is_not_sent(server):
    image = FilePart(media_type="image/png", data="A" * (10 * 2**20 + 4))
    assert "7.5 MiB" in str(failure(CLAUDE, [ModelRequest([image])]))
    assert server.requests == []


def test_refused_thinking_stays_out(server):
    parts = [ThinkingPart("Hm", provider_data={"signature": "old"}), TextPart("Hi")]
    history = [HELLO, ModelResponse(parts, provider="anthropic", model_name="claude-sonnet-4-6"), HELLO]
    server.script(error_reply(400, "Invalid `signature` in `thinking` block"), Reply(MESSAGE), Reply(MESSAGE))
    ask(CLAUDE, [*history, ask(CLAUDE, history), HELLO])
    assert ["signature" in json.dumps(request.json) for request in server.requests] == [True, False, False]


@pytest.mark.parametrize("code", ["server_is_overloaded", "too_many_requests", "timeout_error"])
def test_an_overload_inside_a_reply_is_retried(server, code):
    server.script(Reply({"error": {"code": code}}), chat_reply("Hi"))
    assert ask(http_retries=1).text == "Hi"


@pytest.mark.parametrize(
    "error", [{"code": "credit_balance_exhausted"}, {"details": {"error_code": "enforced_spend_limit_reached"}}]
)
def test_a_spent_budget_is_not_retried(server, error):
    server.script(Reply({"error": error}, status=429))
    failure(http_retries=2)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("counts", "is_cut"), [([50], True), ([4096, 4096], True), ([4096, 7], True), ([4096, 4103], False), ([130], False)]
)
def test_a_prompt_that_ollama_cut_fails(server, counts, is_cut):
    choices = [{"message": {"content": "Hi"}, "finish_reason": "stop"}]
    reply = {"system_fingerprint": "fp_ollama", "choices": choices}
    server.script(*(Reply(reply | {"usage": {"prompt_tokens": read}}) for read in counts))
    history = [ModelRequest([UserPromptPart("word " * 100)])]
    if is_cut:
        assert "OLLAMA_CONTEXT_LENGTH" in str(failure("ollama:m", history))
    else:
        assert ask("ollama:m", history).text == "Hi"
