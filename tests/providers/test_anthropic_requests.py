"""What is sent to Anthropic. Every request is also checked against its SDK's types."""

import json

import pytest

from agentc_runtime import (
    FilePart,
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
    UserPromptPart,
)
from support.anthropic_wire import assert_valid_request, message, refusal, text, thinking, tool_use
from support.asking import HELLO, ask, failure, resolve_model
from support.model_server import Reply, Request

SONNET = "anthropic:claude-sonnet-4-6"
HAIKU = "anthropic:claude-haiku-4-5"
SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "integer", "minimum": 1}},
    "required": ["n"],
    "additionalProperties": False,
}
RECURSIVE = SCHEMA | {"properties": {"n": {"type": "array", "items": {"$ref": "#"}}}}
TOOLS = [ToolDefinition(name="count", description="Counts.", parameters=SCHEMA)]
DONE = Reply(message(text("Done.")))


@pytest.fixture(autouse=True)
def _valid_requests(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    yield
    for request in server.requests:
        assert_valid_request(request)


@pytest.fixture
def sent(server):
    def sent(model=SONNET, *args, **parameters):
        server.script(DONE)
        ask(model, *args, **parameters)
        return server.requests[-1].json

    return sent


@pytest.mark.parametrize(
    "wrong",
    [
        {"seed": 1},
        {"temperature": 0},
        {"max_tokens": "9"},
        {"tools": [{"name": "a"}]},
        {"messages": [{"role": "user", "content": [text("Hi", unknown=1)]}]},
    ],
)
def test_the_check_refuses_what_the_sdk_does_not_describe(sent, server, wrong):
    body = json.dumps(sent() | wrong).encode()
    with pytest.raises(AssertionError):
        assert_valid_request(Request("/", server.requests[0].headers, body))


@pytest.mark.parametrize("suffix", ["", "/", "/v1"])
def test_address_and_key(sent, server, monkeypatch, suffix):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url + suffix)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    assert sent().keys() == {"model", "max_tokens", "messages"}
    assert (server.requests[0].path, server.requests[0].headers["x-api-key"]) == ("/v1/messages", "test-key")


def test_a_model_knows_its_facts():
    model = resolve_model(HAIKU)
    assert (model.context_window, model.default_output_mode(has_tools=True)) == (200_000, "native")


def test_instructions_and_system_prompt(sent):
    body = sent(SONNET, [ModelRequest([SystemPromptPart("System."), UserPromptPart("Hi")])], instructions="Be brief.")
    assert body["system"] == [text("Be brief."), text("System.")]
    assert body["messages"] == [{"role": "user", "content": [text("Hi")]}]


@pytest.mark.parametrize(
    ("model", "settings", "fields", "version"),
    [
        (SONNET, {"max_tokens": 9, "stop": ["END"]}, {"max_tokens": 9, "stop_sequences": ["END"]}, "2026-10-21"),
        (SONNET, {"temperature": 0}, {"temperature": 0}, "2023-06-01"),
        (SONNET, {"top_p": 0.5}, {"top_p": 0.5}, "2023-06-01"),
        (SONNET, {"extra_body": {"top_k": 3}}, {"top_k": 3}, "2023-06-01"),
        ("anthropic:claude-opus-5", {"temperature": 0, "seed": 1}, {"temperature": None}, "2026-10-21"),
        (SONNET, {"thinking": "off"}, {"thinking": {"type": "disabled"}, "output_config": None}, "2026-10-21"),
        (
            SONNET,
            {"thinking": "low"},
            {"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": "low"}},
            "2026-10-21",
        ),
        (
            HAIKU,
            {"thinking": "high", "max_tokens": 4000},
            {"thinking": {"type": "enabled", "budget_tokens": 2000}},
            "2026-10-21",
        ),
    ],
)
def test_settings(sent, server, model, settings, fields, version):
    body = sent(model, settings=settings)
    assert {name: body.get(name) for name in fields} == fields
    assert server.requests[0].headers["anthropic-version"] == version


@pytest.mark.parametrize(
    ("model", "settings", "choice"),
    [
        (SONNET, {}, {"type": "any"}),
        (SONNET, {"parallel_tool_calls": False}, {"type": "any", "disable_parallel_tool_use": True}),
        (HAIKU, {"thinking": "low"}, None),
        (
            "anthropic:claude-opus-5-5",
            {"parallel_tool_calls": False},
            {"type": "auto", "disable_parallel_tool_use": True},
        ),
    ],
)
def test_a_call_is_forced_where_the_model_allows_it(sent, model, settings, choice):
    body = sent(model, tools=TOOLS, require_tool_call=True, settings=settings)
    assert body.get("tool_choice") == choice
    assert [(tool["name"], tool["description"], tool["strict"]) for tool in body["tools"]] == [
        ("count", "Counts.", True)
    ]


@pytest.mark.parametrize(
    ("model", "schema", "enforced", "shown"),
    [
        (SONNET, SCHEMA, True, False),
        (SONNET, RECURSIVE, False, True),
        ("anthropic:claude-sonnet-4-0", SCHEMA, False, True),
        ("anthropic:local", SCHEMA, True, True),
    ],
)
def test_native_output(sent, model, schema, enforced, shown):
    body = sent(model, output_schema=schema)
    assert ("output_config" in body, "JSON Schema" in str(body.get("system"))) == (enforced, shown)
    assert '"minimum":' not in json.dumps(body.get("output_config"))


def test_cache_marks(sent):
    mark = {"type": "ephemeral"}
    body = sent(instructions="Be brief.", tools=TOOLS, settings={"cache": True})
    assert body["cache_control"] == body["system"][-1]["cache_control"] == mark
    assert sent(tools=TOOLS, settings={"cache": True})["tools"][-1]["cache_control"] == mark
    assert "cache_control" not in str(sent(instructions="Be brief.", tools=TOOLS, settings={"cache": False}))


def test_files(sent):
    files = [
        FilePart(media_type="image/png", data="aGk="),
        FilePart(media_type="image/png", url="https://example.com/a.png"),
        FilePart(media_type="application/pdf", data="aGk=", name="a.pdf"),
        FilePart(media_type="application/pdf", url="https://example.com/a.pdf"),
    ]
    assert sent(SONNET, [ModelRequest([UserPromptPart(""), *files])])["messages"][0]["content"] == [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aGk="}},
        {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}},
        {
            "type": "document",
            "source": {"type": "base64", "media_type": "application/pdf", "data": "aGk="},
            "title": "a.pdf",
        },
        {"type": "document", "source": {"type": "url", "url": "https://example.com/a.pdf"}},
    ]


def test_history_from_another_provider(sent):
    ids = ["functions.count:0", "functions:count.0", "call_2"]
    calls = list(map(ToolCallPart, ["count", "no such", "count"], ['{"n": 1}', "[1]", '{"n'], ids))
    reasoning = ThinkingPart("Hm.", provider_data={"signature": "foreign"})
    answers = [
        ToolReturnPart("count", {"n": 1}, ids[0]),
        RetryPromptPart("Unknown.", "no such", ids[1]),
        ToolReturnPart("count", "No.", ids[2], outcome="failed"),
    ]
    history = [
        ModelRequest([UserPromptPart(" ")]),
        ModelResponse([TextPart(""), reasoning], provider="google"),
        ModelRequest([RetryPromptPart("Say something.")]),
        ModelResponse([reasoning, TextPart("\n"), *calls], provider="openai", model_name="claude-sonnet-4-6"),
        ModelRequest([*answers, UserPromptPart("And?")]),
    ]
    _, said, answered = (turn["content"] for turn in sent(SONNET, history)["messages"])
    assert [block["input"] for block in said] == [{"n": 1}, {"invalid_arguments": "[1]"}, {"invalid_arguments": '{"n'}]
    assert len({block["id"] for block in said}) == 3
    assert [block.get("is_error") for block in answered] == [False, True, True, None]


def after_a_signed_call(server):
    server.script(Reply(message(thinking("Hm."), tool_use("count"))))
    return [HELLO, ask(HAIKU), ModelRequest([ToolReturnPart("count", 1, "toolu_1")])]


def test_thinking_does_not_go_to_another_model(sent, server):
    assert sent("anthropic:local", after_a_signed_call(server))["messages"][1]["content"] == [tool_use("count")]


def test_thinking_that_is_refused_is_left_out(server):
    history = after_a_signed_call(server)
    server.script(*[refusal("messages.1.content.0: Invalid `signature` in `thinking` block")] * 3)
    assert failure(HAIKU, history, settings={"thinking": "low"}).status == 400
    tries = [("signature" in str(request.json), "thinking" in request.json) for request in server.requests[1:]]
    assert tries == [(True, True), (False, True), (False, False)]


def test_schemas_that_are_too_complex_are_no_longer_enforced(server):
    server.script(*[refusal("Schema is too complex for compilation.")] * 2, DONE)
    assert ask(SONNET, tools=TOOLS, output_schema=SCHEMA, http_retries=0).text == "Done."
    _, second, third = (request.json for request in server.requests)
    assert ("strict" in second["tools"][0], "format" in second["output_config"]) == (False, True)
    assert "format" not in third["output_config"]
    assert "JSON Schema" in third["system"][0]["text"]
