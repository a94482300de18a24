"""One spec on all four protocols, and a run that moves from one to another."""

import asyncio
import json
from itertools import permutations

import pytest

from support.anthropic_wire import answering, assert_valid_request, message, text, thinking, tool_use
from support.model_server import Reply, Stream, chat_reply, chat_stream, error_reply, events, tool_call

MODELS = {
    "chat": "openai-chat:gpt-4.1",
    "responses": "openai:gpt-5.6-terra",
    "anthropic": "anthropic:claude-sonnet-4-6",
    "gemini": "google:gemini-3.8-flash",
}
SPEC = """
model: {model}
instructions: Report the weather.
tools:
  forecast:
    description: The weather in a city.
    params: {{city: string}}
    returns: string
    python: weather:forecast
output:
  summary: string
  degrees: {{type: integer, min: -90}}
output_mode: {mode}
retries: {{http: 0}}
"""
TOOL = """
cities = []


async def forecast(city: str) -> str:
    cities.append(city)
    return "Drizzle all day"
"""
ARGUMENTS = {"city": "Zürich"}
OUTPUT = {"summary": "Wet ☔", "degrees": 9}
SIGNATURE = "c2lnbmVkIGJ5IHRoZSBmaXJzdCBob3N0"


# Each host says `value`: as the arguments of a signed call if `tool` is given, and otherwise as text.
def chat_host(request, tool, value):
    reply = chat_stream if request.json.get("stream") else chat_reply
    if tool is None:
        return reply(json.dumps(value))
    return reply(tool_calls=[tool_call(tool, value, f"functions.{tool}:0") | {"thought_signature": SIGNATURE}])


def responses_host(request, tool, value):
    said = {"type": "output_text", "text": json.dumps(value), "annotations": []}
    items = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [said]}]
    if tool:
        items = [
            {"type": "reasoning", "id": f"rs_{tool}", "summary": [], "encrypted_content": SIGNATURE},
            {
                "type": "function_call",
                "id": f"fc_{tool}",
                "call_id": f"call_{tool}",
                "name": tool,
                "arguments": json.dumps(value),
            },
        ]
    whole = {"id": "resp_1", "status": "completed", "output": items, "usage": {"input_tokens": 10, "output_tokens": 5}}
    if not request.json.get("stream"):
        return Reply(whole)
    done = [
        {"type": "response.output_item.done", "output_index": index, "item": item} for index, item in enumerate(items)
    ]
    return Stream(events(*done, {"type": "response.completed", "response": whole}, named=True))


def anthropic_host(request, tool, value):
    blocks = [thinking("Hm.", SIGNATURE), tool_use(tool, value, f"toolu_{tool}")] if tool else [text(json.dumps(value))]
    return answering(message(*blocks))(request)


def gemini_host(request, tool, value):
    call = {"functionCall": {"name": tool, "args": value}, "thoughtSignature": SIGNATURE}
    content = {"role": "model", "parts": [call if tool else {"text": json.dumps(value)}]}
    whole = {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5},
    }
    return Stream(events(whole)) if "streamGenerateContent" in request.path else Reply(whole)


HOSTS = {"chat": chat_host, "responses": responses_host, "anthropic": anthropic_host, "gemini": gemini_host}
PATHS = {"chat": "/chat/completions", "responses": "/responses", "anthropic": "/messages", "gemini": "/models/"}


def calling(protocol):
    return lambda request: HOSTS[protocol](request, "forecast", ARGUMENTS)


def concluding(protocol):
    return lambda request: HOSTS[protocol](request, "final_result" if b"final_result" in request.body else None, OUTPUT)


def exchange_in(protocol, body):
    """The call and its result in a request: the call's id and arguments, then the result's id and content."""
    match protocol:
        case "chat":
            (call,), result = body["messages"][-2]["tool_calls"], body["messages"][-1]
            return call["id"], json.loads(call["function"]["arguments"]), result["tool_call_id"], result["content"]
        case "responses":
            call, result = body["input"][-2:]
            return call["call_id"], json.loads(call["arguments"]), result["call_id"], result["output"]
        case "anthropic":
            call, result = (turn["content"][-1] for turn in body["messages"][-2:])
            return call["id"], call["input"], result["tool_use_id"], result["content"]
    said, answered = (turn["parts"][-1] for turn in body["contents"][-2:])
    call, result = said["functionCall"], answered["functionResponse"]
    return call.get("id"), call["args"], result.get("id"), *result["response"].values()


@pytest.fixture
def run(scratch, server, monkeypatch):
    """Builds the spec and runs it to the right output, with the tool run once and its result sent last."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    scratch.write("weather.py", TOOL)

    def run(*protocols, mode="auto", stream):
        models = json.dumps([MODELS[protocol] for protocol in protocols])
        agent = scratch.agent(SPEC.format(model=models, mode=mode)).agent
        result = asyncio.run(streamed(agent) if stream else agent.run("Zürich?"))
        assert result.output.model_dump() == OUTPUT
        assert (result.usage.requests, result.usage.input_tokens, result.usage.output_tokens) == (2, 20, 10)
        assert scratch.load("weather").cities == ["Zürich"]
        last = server.requests[-1]
        assert PATHS[protocols[-1]] in last.path
        call_id, arguments, answered_id, content = exchange_in(protocols[-1], last.json)
        assert (answered_id, arguments, content) == (call_id, ARGUMENTS, "Drizzle all day")
        assert b"Report the weather." in last.body
        if protocols[-1] == "anthropic":
            assert_valid_request(last)
        return last

    return run


async def streamed(agent):
    async with agent.stream("Zürich?") as run:
        async for _ in run:
            pass
    return run.result


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("mode", ["auto", "tool", "native", "prompted"])
@pytest.mark.parametrize("protocol", MODELS)
def test_only_the_model_changes(run, server, protocol, mode, stream):
    server.script(calling(protocol), concluding(protocol))
    assert SIGNATURE.encode() in run(protocol, mode=mode, stream=stream).body


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize(("first", "second"), list(permutations(MODELS, 2)))
def test_a_fallback_carries_the_history_without_its_signatures(run, server, first, second, stream):
    server.script(calling(first), error_reply(503), concluding(second))
    assert SIGNATURE.encode() not in run(first, second, stream=stream).body
