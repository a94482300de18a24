import copy
import random

import pytest

from agentc_runtime import ModelError, Usage
from support.asking import ask, failure
from support.model_server import Reply, chat_reply, tool_call


@pytest.fixture
def read(server):
    def read(reply, **parameters):
        server.script(reply)
        return ask(**parameters)

    return read


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ({"content": " Hi "}, [("text", " Hi ")]),
        ({"content": ""}, []),
        ({"content": "Hi", "reasoning_content": "Hm"}, [("thinking", "Hm"), ("text", "Hi")]),
        ({"reasoning": "Hm", "reasoning_content": "Hm"}, [("thinking", "Hm")]),
        ({"reasoning_details": [{"summary": "Hm"}]}, [("thinking", "Hm")]),
        ({"content": "\n<think>Hm</think>\nHi"}, [("thinking", "Hm"), ("text", "Hi")]),
        ({"content": "<think>Cut off"}, [("thinking", "Cut off")]),
        ({"content": "Use <think>a</think>"}, [("text", "Use <think>a</think>")]),
        (
            {"content": [{"type": "thinking", "thinking": [{"text": "H"}, {"text": "m"}]}, {"text": "Hi"}]},
            [("thinking", "Hm"), ("text", "Hi")],
        ),
    ],
)
def test_text_and_reasoning(read, message, parts):
    assert [(part.kind, part.content) for part in read(chat_reply(message=message)).parts] == parts


def test_tool_calls(read):
    calls = [
        tool_call("a", '{"x":'),
        {"id": "", "function": {"name": "b"}},
        {"function": {"name": "c", "arguments": {"x": 1}}},
    ]
    got = [(call.tool_name, call.args, call.tool_call_id) for call in read(chat_reply(tool_calls=calls)).tool_calls]
    assert got == [("a", '{"x":', "call_a"), ("b", "{}", ""), ("c", '{"x":1}', "")]
    only = read(chat_reply(tool_calls=calls), settings={"parallel_tool_calls": False})
    assert [call.tool_name for call in only.tool_calls] == ["a"]


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ({"total_tokens": 30}, {"output_tokens": 20}),
        ({"prompt_tokens_details": {"cached_tokens": 4}}, {"cache_read_tokens": 4}),
        ({"prompt_tokens_details": {"cache_write_tokens": 4}}, {"cache_write_tokens": 4}),
        ({"prompt_tokens_details": None, "prompt_cache_hit_tokens": 4}, {"cache_read_tokens": 4}),
        ({"num_cached_tokens": 4}, {"cache_read_tokens": 4}),
    ],
)
def test_usage(read, extra, expected):
    response = read(chat_reply("Hi", usage={"prompt_tokens": 10, "completion_tokens": 5, **extra}))
    assert response.usage == Usage(**{"input_tokens": 10, "output_tokens": 5, **expected})


@pytest.mark.parametrize(("raw", "finish"), [("length", "length"), ("content_filter", "content_filter"), ("", None)])
def test_finish_reasons(read, raw, finish):
    assert read(chat_reply("Hi", finish=raw)).finish_reason == finish


def test_a_refusal(read):
    response = read(chat_reply(message={"refusal": "No."}))
    assert (response.text, response.finish_reason) == ("No.", "content_filter")


@pytest.mark.parametrize(("generation", "calls"), [('{"name": "add", "arguments": {"a": 1}}', ["add"]), ("<f", [])])
def test_a_call_that_the_host_rejects_is_left_to_the_run(read, generation, calls):
    response = read(Reply({"error": {"code": "tool_use_failed", "failed_generation": generation}}, 400))
    assert [part.tool_name for part in response.parts] == calls


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize("body", [{"error": {"message": "Bad.", "code": 7}}, {"error": "Bad."}, {"message": "Bad."}])
def test_errors_in_every_shape(server, status, body):
    server.script(Reply(body, status))
    error = failure()
    assert str(error).endswith(": Bad.")
    assert getattr(error, "status", 200) == status
    assert len(server.requests) == 1


def test_a_mangled_reply_is_read_or_is_a_model_error(read):
    rng = random.Random(1)
    whole = chat_reply("Hi", tool_calls=[tool_call("a")], message={"reasoning_details": [{"text": "Hm"}]}).body
    outcomes = set()
    for _ in range(80):
        body = holder = copy.deepcopy(whole)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or rng.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = rng.choice([None, 1.5, "x", [], [[]], {}, {"a": None}, True])
        try:
            outcomes.add(read(Reply(body), http_retries=0).kind)
        except ModelError:
            outcomes.add("error")
    assert outcomes == {"response", "error"}
