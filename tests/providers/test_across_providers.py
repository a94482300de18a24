"""One spec on all four protocols, and a run that moves from one to another."""

import asyncio
import json
from itertools import permutations

import pytest

from support.anthropic_wire import assert_valid_request
from support.hosts import HOSTS, MODELS, PATHS, SIGNATURE
from support.model_server import error_reply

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
def run(scratch, server):
    """Builds the spec and runs it to the right output, with the tool run once and its result sent last."""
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
