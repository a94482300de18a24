"""Failures and limits that must be met alike on all four protocols."""

import asyncio
from dataclasses import replace

import pytest

from agentc_runtime import FilePart, ModelError, ModelRequest, ModelResponse, TextPart, UserPromptPart
from agentc_runtime import compiled as rt
from support.agents import answer_output, make_agent
from support.anthropic_wire import answering, assert_valid_request, message, refusal, text, thinking
from support.asking import HELLO, ask, failure
from support.hosts import HOSTS, MODELS, start_of_ending
from support.model_server import Reply, Stream, error_reply, events

KEY = "sk-0123456789abcdef"
everywhere = pytest.mark.parametrize("protocol", MODELS)


def concluding(protocol):
    return lambda request: HOSTS[protocol](request, "final_result", {"value": 3})


def streamed(protocol, *, retries, **settings):
    model = rt.ModelEntry(MODELS[protocol], settings=settings)
    agent = make_agent(models=[model], output=answer_output(mode="tool"), retries=rt.Retries(http=retries))

    async def follow():
        async with agent.stream("Go") as run:
            async for _ in run:
                pass
        return run.result

    return asyncio.run(follow())


@everywhere
@pytest.mark.parametrize(
    ("field", "clean_end", "says"),
    [
        ("cut_after", True, "before the reply was complete|not a JSON"),
        ("cut_after", False, "broke off"),
        ("stall_after", False, "timed out"),
    ],
)
def test_a_stream_that_stops_just_short_is_an_error(server, protocol, field, clean_end, says):
    def stopping(request):
        stream = concluding(protocol)(request)
        return replace(stream, clean_end=clean_end, **{field: start_of_ending(stream)})

    server.script(stopping)
    with pytest.raises(ModelError, match=says):
        streamed(protocol, retries=0, timeout=0.3 if field == "stall_after" else 30)


@everywhere
@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (error_reply(429, "No credit.", code="insufficient_quota"), "No credit"),
        (error_reply(402, "Pay first.", headers={"x-should-retry": "true"}), "Pay first"),
        (Stream(events({"error": {"code": 429, "type": "billing_error", "message": "Unpaid."}})), "Unpaid"),
        (error_reply(429, headers={"retry-after": "3600"}), "3600 seconds"),
    ],
)
def test_what_waiting_will_not_mend_is_not_retried(server, protocol, reply, says):
    server.script(reply)
    with pytest.raises(ModelError, match=says):
        streamed(protocol, retries=2)
    assert len(server.requests) == 1


@everywhere
def test_retry_after_replaces_the_back_off(server, monkeypatch, protocol):
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "not read")
    server.script(error_reply(429, headers={"retry-after": "0.01"}), concluding(protocol))
    assert streamed(protocol, retries=1).output.value == 3


@everywhere
@pytest.mark.parametrize(
    "reply",
    [error_reply(401, f"Bad key {KEY}"), Stream(events({"error": {"message": KEY}})), Stream(events(KEY)), Reply(KEY)],
)
def test_no_error_shows_the_key(server, monkeypatch, protocol, reply):
    for vendor in ("OPENAI", "ANTHROPIC", "GOOGLE"):
        monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
    server.script(reply)
    with pytest.raises(ModelError, match=r"\*\*\*") as caught:
        streamed(protocol, retries=0)
    assert KEY not in repr(caught.value)


@pytest.mark.parametrize("model", ["openai:o3-mini", "openai-chat:o3-mini"])
@pytest.mark.parametrize("media_type", ["image/png", "application/pdf"])
def test_a_file_is_not_sent_to_a_model_that_cannot_read_it(server, model, media_type):
    assert "cannot read" in str(failure(model, [ModelRequest([FilePart(media_type=media_type, data="AAAA")])]))
    assert not server.requests


@pytest.mark.parametrize(
    ("limit", "sent"), [(1024, {"type": "disabled"}), (1025, {"type": "enabled", "budget_tokens": 1024})]
)
def test_a_thinking_budget_stays_below_max_tokens(server, limit, sent):
    server.script(answering(message(text("Hi"))))
    ask("anthropic:claude-haiku-4-5", settings={"thinking": "high", "max_tokens": limit})
    assert server.requests[0].json["thinking"] == sent


def test_another_messages_server_gets_text_as_plain_strings(server):
    server.script(answering(message(thinking("Hm."), text("Two"))), refusal("Invalid thinking block"))
    server.script(answering(message(text("Done"))))
    more = ModelRequest([UserPromptPart("More"), UserPromptPart("please")])
    ask("anthropic:local", [HELLO, ModelResponse([TextPart("One")]), more, ask("anthropic:local"), HELLO])
    contents = [turn["content"] for turn in server.requests[-1].json["messages"]]
    assert contents == ["Hello", "One", "More\n\nplease", [text("Two")], "Hello"]
    assert_valid_request(server.requests[-1])
