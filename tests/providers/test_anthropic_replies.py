"""Anthropic's replies, whole and streamed, and how they go back in the next request."""

import asyncio

import pytest

from agentc_runtime import AgentError, ModelError, ModelResponse, UnexpectedModelBehavior, Usage
from support.agents import Answer, answer_output, make_agent
from support.anthropic_wire import (
    answering,
    assert_valid_request,
    message,
    message_events,
    streamed,
    text,
    thinking,
    tool_use,
)

SONNET = "anthropic:claude-sonnet-4-6"
SEARCH = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "thé"}}
PAGE = {"url": "https://example.com", "title": "Tea"}
FOUND = {
    "type": "web_search_tool_result",
    "tool_use_id": "srvtoolu_1",
    "content": [{"type": "web_search_result", "encrypted_content": "ZW5j", **PAGE}],
}
CITATION = {"type": "web_search_result_location", "cited_text": "Tea.", "encrypted_index": "aWR4", **PAGE}
EVERY_BLOCK = [
    thinking("Très bien 🍵\n", "Zmlyc3Q="),
    {"type": "redacted_thinking", "data": "aGlkZGVu"},
    SEARCH,
    FOUND,
    thinking("", "c2Vjb25k"),
    text("お茶です。", citations=[CITATION]),
    tool_use("note", {"word": "thé 🍵"}) | {"caller": {"type": "direct"}},
    tool_use("wait", id="toolu_2"),
]
ANSWER = message(text('{"value": 3}'))
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture(autouse=True)
def _valid_requests(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    yield
    for request in server.requests:
        assert_valid_request(request)


class Runner:
    """Runs an agent, and keeps the words that its tool noted and the events of its stream."""

    def __init__(self, mode="native"):
        self.notes, self.events = [], []

        async def note(word: str):
            self.notes.append(word)

        async def wait():
            return "Waited."

        self._agent = make_agent(note, wait, output=answer_output(mode=mode))

    def run(self, stream):
        return asyncio.run(self._stream() if stream else self._agent.run("Go.", model=SONNET))

    async def _stream(self):
        async with self._agent.stream("Go.", model=SONNET) as run:
            self.events = [event async for event in run]
        return run.result


def responses(outcome):
    return [message for message in outcome.messages if isinstance(message, ModelResponse)]


@both_ways
def test_every_block_goes_back_intact_and_in_order(server, stream):
    server.script(answering(message(*EVERY_BLOCK)), answering(ANSWER))
    runner = Runner()
    result = runner.run(stream)
    assert (result.output, runner.notes, result.usage.tool_calls) == (Answer(value=3), ["thé 🍵"], 2)
    assert server.requests[1].json["messages"][1] == {"role": "assistant", "content": EVERY_BLOCK}


@pytest.mark.parametrize("seed", range(12))
def test_a_stream_split_anywhere_gives_the_same_history(server, seed):
    server.script(*[answering(message(*EVERY_BLOCK), seed=seed), answering(ANSWER, seed=seed)] * 2)
    runner = Runner()
    assert runner.run(stream=True).messages == runner.run(stream=False).messages
    deltas = [event for event in runner.events if event.kind == "part-delta" and event.step == 1]
    assert [event.delta for event in deltas if event.part_kind == "text"] == ["お茶です。"]
    assert [event.delta for event in deltas if event.part_kind == "thinking"] == ["Très ", "bien ", "🍵\n"]


@both_ways
@pytest.mark.parametrize("mode", ["tool", "native", "prompted"])
def test_output_modes(server, stream, mode):
    server.script(answering(message(tool_use("final_result", {"value": 3})) if mode == "tool" else ANSWER))
    assert Runner(mode).run(stream).output == Answer(value=3)
    field = {"tool": "tool_choice", "native": "output_config", "prompted": "system"}
    assert server.requests[0].json.keys() & field.values() == {field[mode]}


@both_ways
def test_input_tokens_include_the_cache(server, stream):
    usage = {"input_tokens": 3, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20, "output_tokens": 7}
    server.script(answering(ANSWER | {"usage": usage}))
    assert Runner().run(stream).usage == Usage(
        requests=1, input_tokens=123, output_tokens=7, cache_read_tokens=100, cache_write_tokens=20
    )


@both_ways
@pytest.mark.parametrize(
    ("stop", "finish"), [("stop_sequence", "stop"), ("model_context_window_exceeded", "length"), ("new", None)]
)
def test_finish_reasons(server, stream, stop, finish):
    server.script(answering(ANSWER | {"stop_reason": stop}))
    assert responses(Runner().run(stream))[0].finish_reason == finish


@both_ways
def test_a_paused_turn_is_continued(server, stream):
    legs = [[SEARCH], [FOUND, thinking("Hm.")], [tool_use("wait")]]
    paused = [message(*blocks, stop="pause_turn", container={"id": "box"}) for blocks in legs[:2]]
    server.script(*map(answering, [*paused, message(*legs[2]), ANSWER]))
    result = Runner().run(stream)
    assert (result.usage.requests, result.usage.output_tokens) == (2, 20)
    echoes = [request.json["messages"][1]["content"] for request in server.requests[1:]]
    assert echoes == [legs[0], legs[0] + legs[1], legs[0] + legs[1] + legs[2]]
    assert server.requests[1].json["container"] == "box"


@both_ways
def test_calls_that_broke_their_schema_never_run(server, stream):
    broken = message(tool_use("note", {"word": "no"}), stop="schema_enforcement_failed")
    server.script(answering(broken), answering(ANSWER))
    runner = Runner()
    result = runner.run(stream)
    assert (result.output, result.usage.output_tokens, runner.notes) == (Answer(value=3), 10, [])


@both_ways
@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ({"stop": "max_tokens"}, "cut off"),
        ({"stop": "refusal", "stop_details": {"type": "refusal", "explanation": "Not allowed."}}, "Not allowed"),
    ],
)
def test_a_call_that_was_stopped_never_runs(server, stream, ending, words):
    server.script(answering(message(tool_use("note", {"word": "half"}), **ending)))
    runner = Runner()
    with pytest.raises(UnexpectedModelBehavior, match=words):
        runner.run(stream)
    assert runner.notes == []


def test_streamed_arguments_that_are_not_json_go_back_to_the_model(server):
    server.script(answering(message(tool_use("note", '{"word": oops}'))), answering(ANSWER))
    assert Runner().run(stream=True).output == Answer(value=3)
    assert server.requests[1].json["messages"][2]["content"][0]["is_error"]


@pytest.mark.parametrize("ending", [[], ["[DONE]"]])
@pytest.mark.parametrize("kept", [0, 1, 4, -2])
def test_a_stream_that_is_cut_short_is_an_error(server, kept, ending):
    server.script(*[streamed(message_events(ANSWER)[:kept] + ending)] * 3)
    with pytest.raises(ModelError, match="3 attempts") as caught:
        Runner().run(stream=True)
    assert responses(caught.value) == []


def failing(kind):
    begun = message_events(message(tool_use("note", {"word": "no"})))[:-2]
    return streamed([*begun, {"type": "error", "error": {"type": kind, "message": "It went wrong."}}])


def test_an_overload_inside_a_stream_is_retried(server):
    server.script(failing("overloaded_error"), answering(ANSWER))
    runner = Runner()
    assert (runner.run(stream=True).output, runner.notes) == (Answer(value=3), [])
    assert [event.cause for event in runner.events if event.kind == "retry"] == ["transport"]


def test_another_error_inside_a_stream_ends_the_run(server):
    server.script(failing("invalid_request_error"))
    with pytest.raises(AgentError, match="It went wrong"):
        Runner().run(stream=True)
