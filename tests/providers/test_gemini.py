import asyncio
import json

import pytest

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
from support.agents import Answer, make_agent
from support.asking import HELLO, ask, failure
from support.model_server import Reply, Stream, events
from support.vendor_requests import assert_valid_gemini_request

MODEL = "google:gemini-3.5-flash"
TOOL = ToolDefinition(name="add", description=None, parameters=Answer.model_json_schema())
CODE = {"executableCode": {"language": "PYTHON", "code": "print(1)"}, "thoughtSignature": "Y29kZQ=="}


@pytest.fixture(autouse=True)
def every_request_has_the_sdks_types(server, monkeypatch):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    yield
    for request in server.requests:
        assert_valid_gemini_request(request)


def add(a: int, b: int):
    return a + b


def whole(*parts, finish="STOP", **candidate):
    counts = {"promptTokenCount": 10, "toolUsePromptTokenCount": 1, "cachedContentTokenCount": 6}
    return {
        "candidates": [{"content": {"role": "model", "parts": list(parts)}, "finishReason": finish, **candidate}],
        "usageMetadata": counts | {"candidatesTokenCount": 5, "thoughtsTokenCount": 2},
    }


def stream_of(reply):
    """Text comes a character at a time, and its signature on an empty piece after it."""
    pieces = []
    for part in reply["candidates"][0]["content"]["parts"]:
        pieces += [{"text": char, "thought": part.get("thought", False)} for char in part.get("text", "")]
        pieces.append(part | {"text": ""} if "text" in part else part)
    so_far = {"usageMetadata": {"promptTokenCount": 99}}
    documents = [so_far | {"candidates": [{"content": {"parts": [piece]}}]} for piece in pieces]
    return [*documents, whole({"text": ""})]


def run(agent):
    return agent.run_sync("Go", model=MODEL)


def run_streamed(agent):
    async def follow():
        async with agent.stream("Go", model=MODEL) as streamed:
            told = [event.delta async for event in streamed if isinstance(event, PartDeltaEvent)]
        return streamed.result, told

    return asyncio.run(follow())


PARTS = [
    {"text": "Précis ☃", "thought": True},
    CODE,
    {"text": "Adding…", "thoughtSignature": "dGV4dA=="},
    {"functionCall": {"id": "c1", "name": "add", "args": {"a": 1, "b": 2}}, "thoughtSignature": "a+b/cA=="},
    {"functionCall": {"id": "c2", "name": "add", "args": {"a": 3, "b": 4}}},
    {"text": "", "thoughtSignature": "bGFzdA=="},
]
WORKING = whole(*PARTS)
DONE = whole({"text": '{"value":3}'})


def test_a_reply_is_read_in_order_and_server_side_tools_are_not_calls(server):
    server.script(Reply(WORKING))
    response = ask(MODEL)
    assert [part.kind for part in response.parts] == ["thinking", "text", "tool-call", "tool-call"]
    assert response.usage == Usage(input_tokens=11, output_tokens=7, cache_read_tokens=6)
    assert response.finish_reason == "tool_calls"


def test_the_second_turn_replays_every_part_intact(server):
    server.script(Reply(WORKING), Reply(DONE))
    assert run(make_agent(add)).output == Answer(value=3)
    second = server.requests[1].json
    _, echo, answers = second["contents"]
    assert echo == {"role": "model", "parts": PARTS}
    assert answers["parts"][1] == {"functionResponse": {"id": "c2", "name": "add", "response": {"output": "7"}}}
    assert second["store"] is False
    assert second["generationConfig"]["responseJsonSchema"]["required"] == ["value"]


@pytest.mark.parametrize("seed", range(6))
def test_a_stream_split_anywhere_ends_as_the_whole_reply_does(server, seed):
    streams = [Stream(events(*stream_of(reply), newline="\r\n"), seed=seed) for reply in (WORKING, DONE)]
    server.script(Reply(WORKING), Reply(DONE), *streams)
    expected = run(make_agent(add))
    result, told = run_streamed(make_agent(add))
    assert (result.output, result.messages) == (expected.output, expected.messages)
    assert server.requests[3].json == server.requests[1].json
    assert server.requests[3].path == "/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse"
    assert told == [*"Précis ☃Adding…", '{"a":1,"b":2}', '{"a":3,"b":4}', *'{"value":3}']


@pytest.mark.parametrize(
    ("ending", "complaint"),
    [("", "before the reply was complete"), (json.dumps({"error": {"message": "It broke."}}, indent=2), "It broke.")],
)
def test_a_stream_that_does_not_finish_is_an_error(server, ending, complaint):
    server.script(*[Stream(events(*stream_of(DONE)[:-1]) + ending, seed=1)] * 3)
    with pytest.raises(ModelError, match=complaint):
        run_streamed(make_agent())


@pytest.mark.parametrize("reply", [{}, {"error": {"message": "No"}}, whole(finish="MISSING_THOUGHT_SIGNATURE")])
def test_a_200_without_an_answer_is_an_error(server, reply):
    server.script(Reply(reply))
    assert MODEL in str(failure(MODEL, http_retries=0))


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ({"promptFeedback": {"blockReason": "OTHER"}}, "content filter"),
        (whole({"text": '{"value":3}'}, finish="RECITATION"), "content filter"),
        ({"candidates": [{"finishReason": "MAX_TOKENS"}]}, "cut off"),
    ],
)
def test_a_blocked_or_cut_off_reply_ends_the_run(server, reply, complaint):
    server.script(Reply(reply), Stream(events(reply)))
    for runner in (run, run_streamed):
        with pytest.raises(UnexpectedModelBehavior, match=complaint):
            runner(make_agent())


@pytest.mark.parametrize("parts", [[], [{"text": '{"value":9}'}]])
def test_a_malformed_call_is_a_model_retry(server, parts):
    server.script(Reply(whole(*parts, finish="MALFORMED_FUNCTION_CALL", finishMessage="Bad: add(")), Reply(DONE))
    result = run(make_agent(add))
    assert (result.output, result.usage.requests) == (Answer(value=3), 2)
    assert "Bad: add(" in server.requests[1].json["contents"][-1]["parts"][0]["text"]


def test_a_paused_reply_is_continued(server):
    server.script(Reply(whole({"text": "Hel"}, finish="CONTINUATION", continuationToken="bW9yZQ==")))
    server.script(Reply(whole({"text": "lo"})))
    response = ask(MODEL)
    assert (response.text, response.finish_reason, response.usage.output_tokens) == ("Hello", "stop", 14)
    assert server.requests[1].json == server.requests[0].json | {"continuationToken": "bW9yZQ=="}


def test_another_models_history_gets_the_placeholder_signature(server):
    calls = [
        ToolCallPart("add", "{oops", "a", provider_data={"thoughtSignature": "eA=="}),
        ToolCallPart("add", {}, "b"),
    ]
    made = ModelResponse([ThinkingPart("Hm"), TextPart(""), *calls], provider="openrouter")
    answers = [ToolReturnPart("add", "No", "a", outcome="failed"), ToolReturnPart("add", 1, "b")]
    server.script(Reply(DONE))
    ask(MODEL, [HELLO, made, ModelRequest([*answers, UserPromptPart("And?")])])
    _, called, answered, said = (turn["parts"] for turn in server.requests[0].json["contents"])
    assert [part.get("thoughtSignature") for part in called] == ["skip_thought_signature_validator", None]
    assert called[0]["functionCall"]["args"] == {"invalid_arguments": "{oops"}
    assert [list(part["functionResponse"]["response"]) for part in answered] == [["error"], ["output"]]
    assert said == [{"text": "And?"}]


def test_settings_reach_the_request(server):
    settings = {"temperature": 0, "top_p": 0.5, "max_tokens": 99, "stop": ["x"], "seed": 1}
    settings |= {"cache": False, "parallel_tool_calls": False, "extra_body": {"generationConfig": {"topK": 2}}}
    server.script(Reply(WORKING))
    assert len(ask(MODEL, settings=settings, tools=[TOOL], require_tool_call=True).tool_calls) == 1
    sent = server.requests[0].json
    expected = {"temperature": 0, "topP": 0.5, "maxOutputTokens": 99, "stopSequences": ["x"], "seed": 1, "topK": 2}
    assert sent["generationConfig"] == expected
    assert (sent["cacheControl"], sent["toolConfig"]["functionCallingConfig"]) == ({"mode": "OFF"}, {"mode": "ANY"})


@pytest.mark.parametrize(
    ("model", "thinking", "expected"),
    [
        (MODEL, "high", {"thinkingLevel": "HIGH", "includeThoughts": True}),
        ("google:gemini-2.5-flash", "off", {"thinkingBudget": 128, "includeThoughts": False}),
    ],
)
def test_thinking_is_spelt_as_the_model_takes_it(server, model, thinking, expected):
    server.script(Reply(DONE))
    ask(model, settings={"thinking": thinking})
    assert server.requests[0].json["generationConfig"] == {"thinkingConfig": expected}


def test_a_schema_that_cannot_go_with_tools_is_shown_instead(server):
    server.script(Reply(DONE))
    ask("google:gemini-2.5-flash", tools=[TOOL], output_schema=TOOL.parameters)
    assert "generationConfig" not in server.requests[0].json
    assert '"minimum":1' in server.requests[0].json["systemInstruction"]["parts"][0]["text"]


def test_instructions_system_prompt_and_files(server):
    files = [
        FilePart(media_type="image/png", data="aW1n"),
        FilePart(media_type="application/pdf", url="https://a.test"),
    ]
    server.script(Reply(DONE))
    ask(MODEL, [ModelRequest([SystemPromptPart("System"), UserPromptPart(""), *files])], instructions="Rules")
    assert server.requests[0].json["systemInstruction"] == {"parts": [{"text": "Rules\n\nSystem"}]}
    assert server.requests[0].json["contents"][0]["parts"] == [
        {"inlineData": {"mimeType": "image/png", "data": "aW1n"}},
        {"fileData": {"mimeType": "application/pdf", "fileUri": "https://a.test"}},
    ]


@pytest.mark.parametrize(
    ("base", "name", "path"),
    [("/v1/", "models/m", "/v1/models/m"), ("/proxy", "../a?b", "/proxy/v1beta/models/..%2Fa%3Fb")],
)
def test_the_name_stays_one_segment_of_the_path(server, base, name, path):
    server.script(Reply(DONE))
    ask(f"google:{name}", base_url=server.url + base)
    assert server.requests[0].path == f"{path}:generateContent"


@pytest.mark.parametrize(
    ("status", "detail", "advice"),
    [(429, {"retryDelay": "900s"}, "900 seconds"), (400, {"reason": "API_KEY_INVALID"}, "GEMINI_API_KEY")],
)
def test_an_errors_details_are_heeded(server, monkeypatch, status, detail, advice):
    monkeypatch.setenv("GEMINI_API_KEY", "a-test-key")
    server.script(Reply({"error": {"code": status, "message": "No", "details": [detail]}}, status))
    assert advice in str(failure(MODEL))
    assert [request.headers["x-goog-api-key"] for request in server.requests] == ["a-test-key"]
