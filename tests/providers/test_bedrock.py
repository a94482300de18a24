import asyncio
import hashlib
import hmac
import logging
from functools import cache
from urllib.parse import quote

import pytest

from agentc_runtime import (
    FilePart,
    ModelRequest,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from support.asking import HELLO, Listener, ask, ask_streamed, failure
from support.bedrock_wire import delta, frame, stream
from support.model_server import Reply
from support.vendor_requests import SCHEMA, tool

CLAUDE = "bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0"
USAGE = {"inputTokens": 10, "outputTokens": 5, "cacheReadInputTokens": 100}
SESSION_TOKEN = "session-token-of-the-test"


@pytest.fixture(autouse=True)
def account(server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIDTEST")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("AWS_SESSION_TOKEN", SESSION_TOKEN)


def reply(*blocks, stop="end_turn"):
    return Reply({"output": {"message": {"content": blocks or [{"text": "Hi"}]}}, "stopReason": stop, "usage": USAGE})


ENDING = frame("messageStop", {"stopReason": "end_turn"}) + frame("metadata", {"usage": USAGE})


@cache
def request_shape():
    from botocore.session import Session

    return Session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape


def sent(server, model=CLAUDE, messages=(HELLO,), **parameters):
    from botocore.validate import validate_parameters

    server.script(reply())
    ask(model, messages, **parameters)
    body = server.requests[-1].json
    validate_parameters(body | {"modelId": "m"}, request_shape())
    return body


def signature_of(request):
    """Signature Version 4, from what arrived."""
    fields = dict(part.split("=") for part in request.headers["authorization"].split(" ", 1)[1].split(", "))
    scope, names = fields["Credential"].partition("/")[2], fields["SignedHeaders"]
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    canonical = "\n".join(["POST", quote(request.path), "", headers, names, hashlib.sha256(request.body).hexdigest()])
    text = ["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, hashlib.sha256(canonical.encode()).hexdigest()]
    key = b"AWS4secret"
    for part in [*scope.split("/"), "\n".join(text)]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


@pytest.mark.parametrize("model", [CLAUDE, "bedrock:arn:aws:bedrock:eu-west-1:1:application-inference-profile/x"])
def test_each_attempt_is_signed_as_it_arrives(server, model):
    server.script(Reply({"message": "Slow down."}, 429), reply())
    ask(model, http_retries=1)
    assert len(server.requests) == 2
    for request in server.requests:
        assert request.path == f"/model/{quote(model.partition(':')[2], safe='')}/converse"
        assert "/eu-west-1/bedrock/aws4_request" in request.headers["authorization"]
        assert request.headers["authorization"].endswith(f"Signature={signature_of(request)}")


def test_the_session_token_is_in_no_error_and_no_log(server, caplog):
    caplog.set_level(logging.DEBUG)
    server.script(Reply({"message": f"Expected x-amz-security-token:{SESSION_TOKEN}"}, 403))
    message = str(failure(CLAUDE))
    assert "signed in" in message
    assert SESSION_TOKEN not in message + caplog.text


def test_a_key_comes_first_and_a_specs_address_gets_neither(server, monkeypatch):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "key")
    server.script(reply(), reply())
    ask(CLAUDE)
    ask(CLAUDE, base_url=server.url)
    assert [request.headers.get("authorization") for request in server.requests] == ["Bearer key", None]


def test_no_credentials(server, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "aws sso login" in str(failure(CLAUDE))
    assert not server.requests


@pytest.mark.parametrize("region", ["", "localhost/", "a.b", "US EAST", "s3", "s3-us-west-1"])
def test_a_region_that_is_none(server, monkeypatch, region):
    monkeypatch.setenv("AWS_REGION", region)
    assert "set AWS_REGION" in str(failure(CLAUDE))
    assert not server.requests


def test_tools_output_thinking_files_and_caching(server):
    files = [
        FilePart(media_type="image/png", data="aGk="),
        *[FilePart(media_type="application/pdf", data="aGk=", name="a_b.pdf")] * 2,
    ]
    settings = {"thinking": "low", "cache": True, "max_tokens": 4000, "stop": ["END"]}
    body = sent(
        server,
        "bedrock:global.anthropic.claude-opus-4-6-v1",
        [ModelRequest(files)],
        instructions="Be brief.",
        tools=[tool("look")],
        output_schema=SCHEMA,
        settings=settings,
    )
    blocks = body["messages"][0]["content"]
    assert [next(iter(block)) for block in blocks] == ["image", "document", "document", "text", "cachePoint"]
    assert [block["document"]["name"] for block in blocks[1:3]] == ["a b pdf (1)", "a b pdf (2)"]
    assert body["system"] == [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}]
    assert body["inferenceConfig"] == {"maxTokens": 4000, "stopSequences": ["END"]}
    assert body["additionalModelRequestFields"]["thinking"]["type"] == "adaptive"
    assert body["outputConfig"].keys() == {"effort", "textFormat"}


@pytest.mark.parametrize(("choice", "expected"), [("required", {"any": {}}), ("look", {"tool": {"name": "look"}})])
def test_forcing_a_call(server, choice, expected):
    body = sent(server, "bedrock:us.amazon.nova-pro-v1:0", tools=[tool("look")], settings={"tool_choice": choice})
    assert body["toolConfig"]["toolChoice"] == expected


def test_a_history_from_another_provider(server):
    call_id = "c" * 100
    parts = [ThinkingPart("Hm", provider_data={"signature": "s"}), ToolCallPart("look", "{}", call_id)]
    history = [
        ModelResponse(parts, provider="anthropic", model_name="m"),
        ModelRequest([ToolReturnPart("look", "", call_id), UserPromptPart("And?")]),
    ]
    opening, call, result = sent(server, messages=history, tools=[tool("look")])["messages"]
    assert (opening["role"], len(call["content"])) == ("user", 1)
    assert call["content"][0]["toolUse"]["toolUseId"] == result["content"][0]["toolResult"]["toolUseId"] != call_id
    body = sent(server, messages=history, tools=[tool("look")], settings={"tool_choice": "none"})
    assert "toolConfig" not in body
    assert {key for turn in body["messages"] for block in turn["content"] for key in block} == {"text"}


def test_a_refused_format_goes_into_the_instructions(server):
    server.script(Reply({"message": "This model doesn't support the outputConfig field."}, 400))
    body = sent(server, output_schema=SCHEMA)
    assert "outputConfig" not in body
    assert "JSON Schema" in body["system"][0]["text"]


def test_a_file_by_its_address_is_refused():
    message = ModelRequest([FilePart(media_type="image/png", url="https://example.com/a.png")])
    assert "needs the file itself" in str(failure(CLAUDE, [message]))


@pytest.mark.parametrize("seed", range(3))
def test_a_stream_split_anywhere(server, seed):
    start = {"contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "t1", "name": "look"}}}
    frames = [
        frame("messageStart", {"role": "assistant"}),
        delta(0, reasoningContent={"text": "Hm"}),
        delta(0, reasoningContent={"signature": "signed"}),
        *(delta(1, text=piece) for piece in ("Grü", "ße")),
        frame("contentBlockStart", start),
        *(delta(2, toolUse={"input": piece}) for piece in ('{"a"', ": 1}")),
    ]
    server.script(stream(*frames, ENDING, seed=seed))
    response = ask_streamed(listener := Listener(), CLAUDE)
    assert (listener.said, listener.calls) == ("Grüße", ["look"])
    thought = ThinkingPart("Hm", provider_data={"signature": "signed"})
    assert list(response.parts) == [thought, TextPart("Grüße"), ToolCallPart("look", {"a": 1}, "t1")]
    assert (response.usage.input_tokens, response.usage.cache_read_tokens) == (110, 100)
    assert server.requests[0].path.endswith("/converse-stream")


@pytest.mark.parametrize(
    "fault", [b"", ENDING[:-3], ENDING[:-1] + b"?", frame("throttlingException", {"message": "Wait."}, "exception")]
)
def test_a_broken_stream_is_asked_for_again(server, fault):
    server.script(stream(delta(0, text="Lost"), fault), stream(delta(0, text="Hi"), ENDING))
    ask_streamed(listener := Listener(), CLAUDE, http_retries=1)
    assert listener.said == "Hi"


def test_a_whole_run_and_its_cost(server, scratch):
    def output(request):
        name = request.json["toolConfig"]["tools"][0]["toolSpec"]["name"]
        return reply({"toolUse": {"toolUseId": "t1", "name": name, "input": {"city": "Oslo"}}}, stop="tool_use")

    server.script(reply({"text": "x"}, stop="malformed_tool_use"), output)
    spec = "model: {name: 'bedrock:us.amazon.nova-pro-v1:0', price: {input: 1, output: 1}}\noutput: {city: string}"
    result = scratch.agent(spec).agent.run_sync("Where?")
    assert (result.output.city, result.usage.input_tokens) == ("Oslo", 220)
    assert result.usage.cost > 0


def test_the_price_list_covers_bedrock_and_vertex(scratch):
    scratch.spec("a", f"model: ['{CLAUDE}', vertex:claude-sonnet-4-6, vertex:gemini-2.5-flash]\nlimits: {{cost: 1}}")
    assert scratch.build() == []


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("us.amazon.nova-2-lite-v1:0", {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": "low"}}),
        ("openai.gpt-oss-120b-1:0", {"reasoning_effort": "low"}),
        ("us.openai.gpt-5.6-terra", {"reasoning": {"effort": "low"}}),
    ],
)
def test_thinking_in_each_familys_words(server, model, fields):
    body = sent(server, f"bedrock:{model}", settings={"thinking": "low"})
    assert body["additionalModelRequestFields"] == fields
    assert "outputConfig" not in body


def test_text_that_is_refused_beside_results_gets_its_own_turn(server):
    refusal = Reply({"message": "Conversation blocks and tool result blocks cannot be provided in the same turn."}, 400)
    results = ModelRequest([ToolReturnPart("look", "Rain", "c1"), UserPromptPart("And?")])
    history = [HELLO, ModelResponse([ToolCallPart("look", "{}", "c1")]), results]
    server.script(refusal)
    turns = sent(server, "bedrock:us.meta.llama3-3-70b-instruct-v1:0", history, tools=[tool("look")])["messages"]
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user", "assistant", "user"]
    assert ([*map(list, turns[2]["content"])], turns[4]["content"]) == ([["toolResult"]], [{"text": "And?"}])
    server.script(refusal, refusal)
    assert failure(CLAUDE, history, tools=[tool("look")]).status == 400


def test_a_forced_call_that_the_model_itself_refuses(server):
    server.script(Reply({"message": 'tool_choice: type "tool" and "any" are not supported for this model.'}, 400))
    assert "toolChoice" not in sent(server, tools=[tool("look")], settings={"tool_choice": "required"})["toolConfig"]


def test_a_model_that_cannot_stream_with_tools_answers_whole(server, scratch):
    server.script(Reply({"message": "This model doesn't support tool use in streaming mode."}, 400), reply())
    agent = scratch.agent("model: bedrock:mistral.mistral-large-2407-v1:0").agent

    async def events():
        async with agent.stream("Hello") as run:
            return [event async for event in run]

    assert [event.delta for event in asyncio.run(events()) if event.kind == "part-delta"] == ["Hi"]
    assert [request.path.rpartition("/")[2] for request in server.requests] == ["converse-stream", "converse"]


@pytest.mark.parametrize(("region", "codes"), [("eu", []), ("us", ["not-allowed"])])
def test_a_policy_can_keep_to_one_regions_profiles(scratch, region, codes):
    scratch.write("agentc.toml", '[policy]\nmodels = ["bedrock:eu.*"]\n')
    scratch.spec("a", f"model: bedrock:{region}.amazon.nova-pro-v1:0")
    assert [found["code"] for found in scratch.build()] == codes
