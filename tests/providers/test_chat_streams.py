"""A streamed reply reads as the same reply unstreamed, and its pieces add up to it."""

import asyncio
import random

import pytest

from agentc_runtime import ModelError, RequestParameters, TextPart, ThinkingPart, ToolCallPart
from support.asking import HELLO, ask, resolve_model
from support.model_server import Stream, chat_chunk, chat_reply, chat_stream, error_reply, events, tool_call

USAGE = {"prompt_tokens": 9, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 3}}
SIGNED = {"extra_content": {"google": {"thought_signature": "s"}}}
DETAIL = {"type": "reasoning.text", "index": 0}
ENCRYPTED = [{"type": "reasoning.encrypted", "index": 0, "data": data} for data in "xy"]


class Sink:
    def __init__(self):
        self.parts, self.restarts = {}, []

    def _add(self, key, kind, delta):
        self.parts[key] = (kind, self.parts.get(key, ("", ""))[1] + delta)

    def text(self, key, delta):
        self._add(key, "text", delta)

    def thinking(self, key, delta):
        self._add(key, "thinking", delta)

    def tool_call(self, key, delta, *, name="", call_id=""):
        self._add(key, name, delta)

    def restart(self, reason):
        self.parts.clear()
        self.restarts.append(reason)

    async def flush(self):
        pass


def streamed(sink=None, **parameters):
    """The response, once the sink is seen to have been told just that."""
    sink = sink or Sink()
    response = asyncio.run(resolve_model("openai-chat:m").stream([HELLO], RequestParameters(**parameters), sink))
    parts = [(p.tool_name, p.args) if isinstance(p, ToolCallPart) else (p.kind, p.content) for p in response.parts]
    assert [part for part in sink.parts.values() if part[1]] == [part for part in parts if part[1]]
    return response


def fragment(index, arguments):
    return {"tool_calls": [{"index": index, "function": {"arguments": arguments}}]}


def listed(text, **fields):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}], **fields}


A, B = tool_call("a", {"x": "é"}), tool_call("b", {"y": 2})
REPLIES = {
    "text": ({"content": "héllo 🙂"}, [{"content": "hé"}, {"content": None}, {"content": "llo 🙂"}]),
    "refusal": ({"refusal": "No."}, [{"refusal": "N"}, {"refusal": "o."}]),
    "reasoning": (
        {"reasoning_content": "Hm.", "content": "Hi"},
        [{"reasoning_content": "H", "content": ""}, {"reasoning_content": "m."}, {"content": "Hi"}],
    ),
    "signed reasoning": (
        {"reasoning": "Hm.", "reasoning_details": [DETAIL | {"text": "Hm.", "signature": "s"}, *ENCRYPTED]},
        [
            *({"reasoning": t, "reasoning_details": [DETAIL | {"text": t, "signature": ""}]} for t in ("H", "m.")),
            {"reasoning_details": [DETAIL | {"signature": "s"}, *ENCRYPTED]},
        ],
    ),
    "listed reasoning": (
        {"content": [listed("Hm.", signature="s"), {"type": "text", "text": "Hi"}]},
        [{"content": [listed("H")]}, {"content": [listed("m.", signature="s")]}, {"content": "Hi"}],
    ),
    "interleaved calls": (
        {"tool_calls": [tool_call("a", "[1]"), tool_call("b", "[2]")]},
        [
            {"tool_calls": [tool_call("a", "[") | {"index": 0}, tool_call("b", "") | {"index": 1}]},
            fragment(1, "[2]"),
            fragment(0, "1]"),
        ],
    ),
    "calls with one index": ({"tool_calls": [A, B]}, [{"tool_calls": [call | {"index": 0}]} for call in (A, B)]),
    "calls with no index or id": (
        {"tool_calls": [A | {"id": ""} | SIGNED, B | {"id": ""}]},
        [{"tool_calls": [A | {"id": ""} | SIGNED]}, {"tool_calls": [B | {"id": ""}]}],
    ),
}


@pytest.mark.parametrize("name", REPLIES)
def test_a_stream_split_anywhere_equals_the_whole_reply(server, name):
    message, deltas = REPLIES[name]
    server.script(chat_reply(message=message, usage=USAGE))
    whole = ask()
    assert whole.parts
    chunks = [*(chat_chunk(**delta) for delta in deltas), chat_chunk("stop"), {"choices": [], "usage": USAGE}]
    for seed, newline in enumerate(["\n", "\r\n", "\r"] * 2):
        server.script(Stream(events(*chunks, {"usage": None}, "[DONE]", newline=newline), seed=seed))
        assert streamed() == whole


def test_inline_thinking_is_told_as_it_will_be_read(server):
    chance = random.Random(1)
    words = ["<think>", "</think>", "<th", "</", "<", " ", "\n", "a", "b c"]
    for _ in range(60):
        text = chance.choice(["", "<think>", " <think>"]) + "".join(chance.choices(words, k=chance.randint(0, 6)))
        server.script(chat_stream(text, piece=chance.randint(1, 5)))
        streamed()
    server.script(chat_stream("<think> Hm. </think>\nHi", piece=1))
    assert streamed().parts == [ThinkingPart("Hm."), TextPart("Hi")]


def test_one_call_at_a_time(server):
    server.script(chat_stream(tool_calls=[A, B]))
    assert [call.tool_name for call in streamed(settings={"parallel_tool_calls": False}).tool_calls] == ["a"]


@pytest.mark.parametrize("clean_end", [False, True])
def test_a_stream_cut_before_its_finish_is_an_error(server, clean_end):
    before = len(events(chat_chunk(content="Hello")))
    body = events(chat_chunk(content="Hello"), chat_chunk("stop"), "[DONE]")
    for cut in (0, 3, 20, before - 2, before, before + 30):
        server.script(Stream(body, cut_after=cut, clean_end=clean_end))
        with pytest.raises(ModelError, match=r"broke off|before the reply was complete|not a JSON object"):
            streamed(http_retries=0)


@pytest.mark.parametrize("ending", [chat_chunk("stop"), "[DONE]"])
def test_either_ending_will_do(server, ending):
    server.script(Stream(events(chat_chunk(content="Hi"), ending)))
    assert streamed().text == "Hi"


def test_a_host_that_stays_connected_after_the_end_is_not_waited_for(server):
    server.script(chat_stream("Hi", stall_after=10**6))
    assert streamed(http_retries=0).text == "Hi"


@pytest.mark.parametrize(
    "error",
    [
        'data: {"error": {"message": "Busy", "code": 503}}\n\n',
        'event: error\ndata: {"message": "Busy", "code": "server_error"}\n\n',
        '{\n  "error": {\n    "message": "Busy",\n    "code": 503\n  }\n}\n',
        'data: {"choices": [{"error": {"message": "Busy", "code": 502}}]}\n\n',
    ],
)
def test_an_error_in_the_stream_voids_what_came_before(server, error):
    broken = Stream(events(chat_chunk(content="Wrong")) + error)
    server.script(broken, chat_stream("Right"), broken)
    sink = Sink()
    assert streamed(sink).text == "Right"
    assert sink.restarts == ["openai-chat:m reported an error"]
    with pytest.raises(ModelError, match="Busy"):
        streamed(http_retries=0)


def test_a_call_rejected_in_the_stream_is_the_models_mistake(server):
    error = {"code": "tool_use_failed", "failed_generation": '{"name": "a", "arguments": {}}'}
    server.script(Stream(events(chat_chunk(reasoning="Hm."), {"error": error})))
    sink = Sink()
    response = asyncio.run(resolve_model("openai-chat:m").stream([HELLO], RequestParameters(), sink))
    assert response.parts == [ToolCallPart("a")]
    assert not sink.parts


def test_a_whole_reply_to_a_streamed_request(server):
    server.script(chat_reply("Hi"))
    assert asyncio.run(resolve_model("openai-chat:m").stream([HELLO], RequestParameters(), Sink())).text == "Hi"


def test_a_host_that_refuses_stream_options(server):
    server.script(error_reply(422, "stream_options: extra inputs are not permitted"), chat_stream("Hi"))
    sink = Sink()
    assert streamed(sink, http_retries=0).text == "Hi"
    assert ["stream_options" in request.json for request in server.requests] == [True, False]
    assert not sink.restarts


def test_a_stalled_stream_times_out(server):
    server.script(chat_stream("Hello", stall_after=200))
    with pytest.raises(ModelError, match="timed out"):
        streamed(settings={"timeout": 0.2}, http_retries=0)


def test_a_slow_reader_is_not_the_hosts_fault(server):
    class SlowSink(Sink):
        pause = 1.1

        async def flush(self):
            pause, self.pause = self.pause, 0
            await asyncio.sleep(pause)

    server.script(chat_stream("Hello", drip=0.02))
    assert streamed(SlowSink(), settings={"timeout": 1}, http_retries=0).text == "Hello"
