import asyncio
import json

import pytest
from openai.types.responses.response_create_params import ResponseCreateParams

from agentc_runtime import (
    FilePart,
    ModelError,
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
    UnexpectedModelBehavior,
    Usage,
    UserPromptPart,
)
from support.agents import Answer, answer_output, make_agent
from support.asking import HELLO, ask, failure
from support.model_server import Reply, Stream, error_reply, events
from support.sdk_types import assert_conforms

NAME = "gpt-5.6-terra"
MODEL = f"openai:{NAME}"
TOOL = ToolDefinition(name="add", description="Adds.", parameters=Answer.model_json_schema())
SEARCH = {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search", "query": "q"}}


@pytest.fixture(autouse=True)
def every_request_has_the_sdks_types(server):
    yield
    for request in server.requests:
        assert request.path == "/v1/responses"
        assert_conforms(request.json, ResponseCreateParams)


def add(a: int, b: int):
    return a + b


def reasoning(*summary, id="rs_1"):
    summary = [{"type": "summary_text", "text": text} for text in summary]
    return {"type": "reasoning", "id": id, "summary": summary, "encrypted_content": f"sealed+{id}/="}


def message(text, **more):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content, **more}


def call(name, arguments, number=1):
    ids = {"id": f"fc_{number}", "call_id": f"call_{number}"}
    return {"type": "function_call", "name": name, "arguments": arguments, **ids}


def whole(*items, **fields):
    counts = {"cached_tokens": 6, "cache_write_tokens": 2}
    usage = {"input_tokens": 10, "output_tokens": 5, "input_tokens_details": counts}
    return {"status": "completed", "error": None, "output": list(items), "usage": usage} | fields


def deltas(item):
    if item["type"] == "function_call":
        return [{"type": "response.function_call_arguments.delta", "delta": char} for char in item["arguments"]]
    kind, field = ("reasoning_summary_text", "summary") if "summary" in item else ("output_text", "content")
    return [
        {"type": f"response.{kind}.delta", f"{field}_index": index, "delta": char}
        for index, piece in enumerate(item.get(field, []))
        for char in piece["text"]
    ]


def stream_of(reply, numbered=True):
    """Without numbers, as llama.cpp sends it."""
    documents = [{"type": "response.created", "response": {"status": "in_progress", "output": []}}]
    for index, item in enumerate(reply["output"]):
        place = {"output_index": index} if numbered else {}
        opening = {name: item[name] for name in ("type", "id", "name", "call_id", "phase") if name in item}
        documents.append({"type": "response.output_item.added", "item": opening, **place})
        documents += [delta | place | {"item_id": item["id"]} for delta in deltas(item)]
        documents.append({"type": "response.output_item.done", "item": item, **place})
    return [*documents, {"type": f"response.{reply['status']}", "response": reply}]


def run(agent):
    return agent.run_sync("Go", model=MODEL)


def run_streamed(agent):
    async def follow():
        async with agent.stream("Go", model=MODEL) as streamed:
            told = [event async for event in streamed if isinstance(event, PartDeltaEvent)]
        return streamed.result, told

    return asyncio.run(follow())


WORKING = whole(
    reasoning("Précis ☃", "Second"),
    SEARCH,
    reasoning(id="rs_2"),
    message("Adding…", phase="commentary"),
    call("add", '{"a":1,"b":2}'),
    call("add", '{"a":3,"b":4}', 2),
)
DONE = whole(message("Here:", phase="commentary"), message('{"value":3}', id="msg_2", phase="final_answer"))


def test_a_reply_is_read_in_order_and_server_side_tools_are_not_calls(server):
    server.script(Reply(WORKING))
    response = ask(MODEL)
    assert [part.content for part in response.parts[:2]] == ["Précis ☃\n\nSecond", ""]
    assert response.text == "Adding…"
    assert [part.tool_call_id for part in response.tool_calls] == ["call_1", "call_2"]
    assert response.usage == Usage(input_tokens=10, output_tokens=5, cache_read_tokens=6, cache_write_tokens=2)
    assert response.finish_reason == "tool_calls"


def test_the_second_turn_replays_every_item_intact(server):
    server.script(Reply(WORKING), Reply(DONE))
    assert run(make_agent(add)).output == Answer(value=3)
    second = server.requests[1].json
    assert second["input"][1:-2] == WORKING["output"]
    assert [(item["call_id"], item["output"]) for item in second["input"][-2:]] == [("call_1", "3"), ("call_2", "7")]
    assert second["store"] is False
    assert second["text"]["format"]["strict"] is second["tools"][0]["strict"] is True


@pytest.mark.parametrize("seed", range(6))
def test_a_stream_split_anywhere_ends_as_the_whole_reply_does(server, seed):
    streams = [Stream(events(*stream_of(reply, seed % 2), named=True), seed=seed) for reply in (WORKING, DONE)]
    server.script(Reply(WORKING), Reply(DONE), *streams)
    expected = run(make_agent(add))
    result, told = run_streamed(make_agent(add))
    assert (result.output, result.messages) == (expected.output, expected.messages)
    assert server.requests[3].json == server.requests[1].json | {"stream": True}
    assert "".join(event.delta for event in told) == (
        'Précis ☃\n\nSecondAdding…{"a":1,"b":2}{"a":3,"b":4}Here:{"value":3}'
    )
    assert max(len(event.delta) for event in told) <= len("\n\nS")


@pytest.mark.parametrize(
    ("ending", "complaint"),
    [
        ([], "before the reply was complete"),
        (["[DONE]"], "before the reply was complete"),
        ([{"type": "error", "code": "odd", "message": "It broke."}], "It broke."),
        ([{"type": "response.failed", "response": {"error": {"message": "It broke."}}}], "It broke."),
    ],
)
def test_a_stream_that_does_not_complete_is_an_error(server, ending, complaint):
    server.script(*[Stream(events(*stream_of(DONE)[:-1], *ending))] * 3)
    with pytest.raises(ModelError, match=complaint):
        run_streamed(make_agent())


@pytest.mark.parametrize("reply", [whole(status="failed"), whole(status="queued"), whole(error={"message": "No"}), {}])
def test_a_200_without_a_finished_reply_is_an_error(server, reply):
    server.script(Reply(reply))
    assert MODEL in str(failure(MODEL, http_retries=0))


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (whole(message("", content=[{"type": "refusal", "refusal": "I won't."}])), "content filter. I won't."),
        (whole(status="incomplete", incomplete_details={"reason": "content_filter"}), "content filter"),
        (whole(reasoning(), status="incomplete", incomplete_details={"reason": "max_output_tokens"}), "cut off"),
    ],
)
def test_a_refused_or_cut_off_reply_ends_the_run(server, reply, complaint):
    server.script(Reply(reply))
    with pytest.raises(UnexpectedModelBehavior, match=complaint):
        run(make_agent())


def test_a_reply_that_fills_the_limit_counts_as_cut_off(server):
    server.script(Reply(whole(message("Once upon"))))
    assert ask("openai:local", settings={"max_tokens": 5}).finish_reason == "length"


def test_a_malformed_call_is_a_model_retry(server):
    server.script(Reply(whole(call("final_result", '{"value'))), Reply(whole(call("final_result", '{"value":3}', 2))))
    assert run(make_agent(output=answer_output(mode="tool"))).output == Answer(value=3)
    second = server.requests[1].json
    assert json.loads(second["input"][1]["arguments"]) == {"invalid_arguments": '{"value'}
    assert second["tool_choice"] == "required"


@pytest.mark.parametrize("maker", [("anthropic", NAME), ("openai", "another")])
def test_another_models_history_loses_its_reasoning_and_ids(server, maker):
    data, call_id = {"item": reasoning()}, "x" * 200
    parts = [ThinkingPart("Hm", provider_data=data), TextPart("So"), ToolCallPart("a.b", {}, call_id)]
    made = ModelResponse(parts, provider=maker[0], model_name=maker[1])
    server.script(Reply(DONE))
    ask(MODEL, [HELLO, made, ModelRequest([ToolReturnPart("a.b", 1, call_id)])])
    _, said, called, answered = server.requests[0].json["input"]
    assert said == {"type": "message", "role": "assistant", "content": "So"}
    assert (called["name"], called["call_id"], len(called["call_id"])) == ("a_b", answered["call_id"], 64)


@pytest.mark.parametrize(
    "items", [[message("Hi"), reasoning()], [reasoning() | {"encrypted_content": None}, message("Hi")]]
)
def test_reasoning_that_the_host_would_refuse_is_not_replayed(server, items):
    server.script(Reply(whole(*items)), Reply(DONE))
    ask(MODEL, [HELLO, ask(MODEL), HELLO])
    assert [item.get("role") for item in server.requests[1].json["input"]] == ["user", "assistant", "user"]


def test_reasoning_from_another_account_is_dropped_once(server):
    refusal = error_reply(400, "It could not be verified.", code="invalid_encrypted_content")
    server.script(Reply(WORKING), refusal, refusal)
    with pytest.raises(ModelError, match="could not be verified"):
        run(make_agent(add))
    (last,) = server.requests[2:]
    assert not any("id" in item for item in last.json["input"])
    assert last.json["input"][1]["content"] == "Adding…"


def test_an_organisation_that_may_not_read_summaries_still_thinks(server):
    server.script(error_reply(400, "You must be verified to generate reasoning summaries."), Reply(DONE))
    ask(MODEL, settings={"thinking": "high"})
    sent = [request.json["reasoning"] for request in server.requests]
    assert sent == [{"effort": "high", "summary": "auto"}, {"effort": "high"}]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"thinking": "off", "temperature": 0, "top_p": 0.5}, {"temperature": 0, "top_p": 0.5}),
        ({"thinking": "off"}, {"reasoning": {"effort": "none"}}),
        ({"thinking": "low", "temperature": 0, "seed": 1, "stop": ["x"]}, {"temperature": None}),
        ({"max_tokens": 99}, {"max_output_tokens": 99}),
        ({"parallel_tool_calls": False}, {"parallel_tool_calls": False}),
        ({"cache": False}, {"prompt_cache_options": {"mode": "explicit"}}),
        ({"extra_body": {"store": True}}, {"store": True}),
    ],
)
def test_settings_reach_the_request(server, settings, expected):
    server.script(Reply(WORKING))
    response = ask(MODEL, settings=settings, tools=[TOOL])
    assert {name: server.requests[0].json.get(name) for name in expected} == expected
    assert len(response.tool_calls) == (1 if "parallel_tool_calls" in settings else 2)


def test_the_cache_key_follows_the_instructions(server):
    server.script(*[Reply(DONE)] * 3)
    for instructions in ("A", "A", "B"):
        ask(MODEL, instructions=instructions, settings={"cache": True})
    first, same, other = (request.json["prompt_cache_key"] for request in server.requests)
    assert first == same != other


def test_an_unknown_model_is_shown_the_output_schema(server):
    server.script(Reply(DONE))
    ask("openai:local", output_schema=TOOL.parameters)
    assert '"minimum":1' in server.requests[0].json["instructions"]


def test_an_unknown_model_gets_a_lone_prompt_as_bare_text(server):
    server.script(Reply(DONE))
    ask("openai:local")
    assert server.requests[0].json["input"] == "Hello"


def test_instructions_system_prompt_and_files(server):
    files = [
        FilePart(media_type="image/png", data="aW1n"),
        FilePart(media_type="image/png", url="https://example.com/a.png"),
        FilePart(media_type="application/pdf", data="cGRm", name="a.pdf"),
        FilePart(media_type="application/pdf", url="https://example.com/a.pdf"),
    ]
    server.script(Reply(DONE))
    ask(MODEL, [ModelRequest([SystemPromptPart("System"), UserPromptPart("Look"), *files])], instructions="Rules")
    assert server.requests[0].json["instructions"] == "Rules\n\nSystem"
    assert server.requests[0].json["input"][0]["content"] == [
        {"type": "input_text", "text": "Look"},
        {"type": "input_image", "image_url": "data:image/png;base64,aW1n", "detail": "auto"},
        {"type": "input_image", "image_url": "https://example.com/a.png", "detail": "auto"},
        {"type": "input_file", "file_data": "data:application/pdf;base64,cGRm", "filename": "a.pdf"},
        {"type": "input_file", "file_url": "https://example.com/a.pdf"},
    ]
