"""What each host of Chat Completions is sent, and that OpenAI's own types allow what goes to OpenAI."""

import asyncio

import pytest
from openai.types.chat.completion_create_params import CompletionCreateParams

from agentc_runtime import (
    FilePart,
    ModelRequest,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
    UserPromptPart,
)
from agentc_runtime import compiled as rt
from support.agents import answer_output, make_agent
from support.asking import HELLO, ask, failure, resolve_model
from support.model_server import chat_reply, chat_stream, tool_call
from support.sdk_types import assert_conforms, problems

SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"], "additionalProperties": False}
TOOLS = [ToolDefinition(name="add", description=None, parameters=SCHEMA)]
IMAGE = FilePart(media_type="image/png", data="aW1n")
PDF = FilePart(media_type="application/pdf", data="cGRm", name="a.pdf")
LINKED_PDF = FilePart(media_type="application/pdf", url="https://example.com/a.pdf")
PRIVATE = {"signature": "private", "field": "reasoning", "extra_content": "private"}
FOREIGN = [
    HELLO,
    ModelResponse(
        [ThinkingPart("private", provider_data=PRIVATE), ToolCallPart("add", {}, "toolu_1", provider_data=PRIVATE)],
        provider="anthropic",
        model_name="m",
        provider_data=PRIVATE,
    ),
    ModelRequest([ToolReturnPart("add", 3, "toolu_1"), UserPromptPart("And?")]),
]
HOSTS = ["openai-chat", "ollama", "openrouter", "groq", "deepseek", "mistral", "azure"]


@pytest.fixture
def sent(server):
    def send(model, messages=(HELLO,), *, path="", **options):
        server.script(chat_reply("Hi"))
        ask(model, messages, base_url=server.url + path, **options)
        return server.requests[-1].json

    return send


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        ("openrouter", "/api/v1", "/api/v1/chat/completions"),
        ("deepseek", "", "/chat/completions"),
        ("groq", "", "/openai/v1/chat/completions"),
        ("groq", "/openai/v1/", "/openai/v1/chat/completions"),
        ("mistral", "", "/v1/chat/completions"),
        ("mistral", "/v1", "/v1/chat/completions"),
        ("azure", "/openai/v1/", "/openai/v1/chat/completions"),
        ("azure", "/", "/openai/deployments/a%2Fb/chat/completions?api-version=new"),
        ("azure", "/openai?api-version=own", "/openai/deployments/a%2Fb/chat/completions?api-version=own"),
    ],
)
def test_paths_and_keys(sent, server, monkeypatch, provider, given, path):
    monkeypatch.setenv("OPENAI_API_VERSION", "new")
    monkeypatch.setenv("MY_KEY", "k")
    sent(f"{provider}:a/b", path=given, api_key_env="MY_KEY")
    (request,) = server.requests
    assert request.path == path
    credentials = {name: value for name, value in request.headers.items() if name in ("api-key", "authorization")}
    assert credentials == ({"api-key": "k"} if provider == "azure" else {"authorization": "Bearer k"})


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openrouter", {"max_tokens", "seed", "reasoning", "cache_control"}),
        ("deepseek", {"max_tokens", "seed", "thinking", "reasoning_effort"}),
        ("groq", {"max_completion_tokens", "seed", "reasoning_effort"}),
        ("mistral", {"max_tokens", "random_seed", "reasoning_effort", "prompt_cache_key"}),
        ("azure", {"max_completion_tokens", "seed", "reasoning_effort", "prompt_cache_key"}),
    ],
)
def test_the_names_of_settings(sent, provider, fields):
    body = sent(f"{provider}:m", settings={"max_tokens": 9, "seed": 1, "thinking": "low", "cache": True})
    assert body.keys() - {"model", "messages"} == fields


def test_extra_body_merges_objects_of_one_type(sent):
    extra = {"reasoning": {"exclude": True}, "response_format": {"type": "text"}}
    body = sent("openrouter:m", output_schema=SCHEMA, settings={"thinking": "low", "extra_body": extra})
    assert body["reasoning"] == {"effort": "low", "exclude": True}
    assert body["response_format"] == {"type": "text"}


@pytest.mark.parametrize("provider", HOSTS)
def test_another_providers_data_is_never_sent(sent, provider):
    assert "private" not in str(sent(f"{provider}:m", FOREIGN))


def test_deepseek(sent):
    body = sent("deepseek:deepseek-v4-pro", FOREIGN, tools=TOOLS, require_tool_call=True)
    assert "tool_choice" not in body
    assert body["messages"][1]["reasoning_content"] == ""
    body = sent("deepseek:deepseek-v4-pro", tools=TOOLS, require_tool_call=True, settings={"thinking": "off"})
    assert (body["tool_choice"], body["thinking"]) == ("required", {"type": "disabled"})
    assert sent("deepseek:m", output_schema=SCHEMA)["response_format"] == {"type": "json_object"}


def test_mistral_gets_short_ids_and_alternating_turns(sent):
    turns = sent("mistral:m", [*FOREIGN, ModelResponse([]), HELLO])["messages"]
    assert [turn["role"] for turn in turns] == ["user", "assistant", "tool", "assistant", "user", "assistant", "user"]
    assert turns[1]["tool_calls"][0]["id"] == turns[2]["tool_call_id"]
    assert len(turns[2]["tool_call_id"]) == 9
    assert all(turn["content"] for turn in turns[2:])


def test_mistral_gets_its_signed_thinking_back(sent, server):
    content = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}], "signature": "s"}]
    server.script(chat_reply(content, tool_calls=[tool_call("add", id="abcdefghi")]))
    history = [HELLO, ask("mistral:m", base_url=server.url), ModelRequest([ToolReturnPart("add", 3, "abcdefghi")])]
    assert sent("mistral:m", history)["messages"][1]["content"] == content


def test_the_facts_of_a_known_model_are_used(sent):
    assert resolve_model("openai-chat:gpt-4o").context_window == 128_000
    body = sent("openai-chat:gpt-4o", tools=TOOLS, output_schema=SCHEMA, settings={"thinking": "low"})
    assert body["tools"][0]["function"]["strict"] is body["response_format"]["json_schema"]["strict"] is True
    assert "reasoning_effort" not in body
    assert "temperature" not in sent("openai-chat:gpt-5", settings={"temperature": 0})
    assert sent("openai-chat:gpt-5.6", tools=TOOLS)["reasoning_effort"] == "none"


def test_files(sent):
    body = sent("openai-chat:m", [ModelRequest([UserPromptPart("Read"), IMAGE, PDF])])
    assert_conforms(body, CompletionCreateParams)
    assert body["messages"][0]["content"] == [
        {"type": "text", "text": "Read"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,aW1n"}},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,cGRm"}},
    ]
    linked = [ModelRequest([LINKED_PDF])]
    assert sent("mistral:m", linked)["messages"][0]["content"][0]["document_url"] == LINKED_PDF.url
    assert sent("openrouter:m", linked)["messages"][0]["content"][0]["file"]["file_data"] == LINKED_PDF.url


@pytest.mark.parametrize(
    ("model", "file", "words"),
    [
        ("ollama:m", PDF, "cannot read"),
        ("openai-chat:m", FilePart(media_type="video/mp4", data=""), "video/mp4"),
        ("openai-chat:m", LINKED_PDF, "Attach the file itself"),
    ],
)
def test_a_file_that_cannot_be_sent(server, model, file, words):
    assert words in str(failure(model, [ModelRequest([file])]))
    assert not server.requests


@pytest.mark.parametrize("mode", ["tool", "native", "prompted"])
@pytest.mark.parametrize("stream", [False, True])
def test_every_request_of_a_run_has_openais_own_type(server, mode, stream):
    def add(a: int):
        return a + 1

    reply = chat_stream if stream else chat_reply
    final = reply(tool_calls=[tool_call("final_result", {"value": 2})]) if mode == "tool" else reply('{"value": 2}')
    server.script(
        reply("Adding.", tool_calls=[tool_call("add", {"a": 1}), tool_call("add", "{", "b")]), reply("?"), final
    )
    settings = {"max_tokens": 9, "stop": ["x"], "seed": 1, "thinking": "low", "cache": True}
    model = rt.ModelEntry("openai-chat:gpt-5.1", settings=settings | {"parallel_tool_calls": True})
    agent = make_agent(add, models=[model], output=answer_output(mode=mode))
    history = [*FOREIGN, ModelResponse([TextPart("3")])]

    async def follow():
        async with agent.stream("Go", history=history) as run:
            async for _ in run:
                pass
        return run.result

    assert asyncio.run(follow() if stream else agent.run("Go", history=history)).output.value == 2
    assert len(server.requests) == 3
    for request in server.requests:
        assert_conforms(request.json, CompletionCreateParams)


@pytest.mark.parametrize(
    "turn", [{"role": "user"}, {"role": "user", "content": 1}, {"role": "user", "content": "", "extra": ""}]
)
def test_the_check_against_the_sdk_can_fail(turn):
    assert problems({"model": "m", "messages": [turn]}, CompletionCreateParams)
