import json
from types import MappingProxyType

import pytest

from agentc_runtime import (
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolDefinition,
    ToolReturnPart,
    UserPromptPart,
)
from support.asking import HELLO, ask, failure, resolve_model
from support.model_server import chat_reply, error_reply, tool_call

SCHEMA = {"type": "object", "properties": {"città": {"type": "string"}}}
TOOLS = [ToolDefinition(name="add", description="Adds.", parameters=MappingProxyType(SCHEMA))]
ANSWER = ModelRequest([ToolReturnPart("add", {"sum": 3}, "call_add")])


@pytest.fixture
def sent(server):
    def send(*args, **kwargs):
        server.script(chat_reply("Hi"))
        ask(*args, **kwargs)
        return server.requests[-1].json

    return send


def test_a_plain_request_holds_nothing_else(sent, server):
    assert sent() == {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
    assert server.requests[0].path == "/v1/chat/completions"


def test_history(sent):
    history = [
        ModelRequest([SystemPromptPart("Be kind."), UserPromptPart("Add")]),
        ModelResponse([ToolCallPart("add", {"a": 1}, "call_add"), ToolCallPart("add", '{"a":', "broken")]),
        ModelRequest([*ANSWER.parts, RetryPromptPart("Not JSON.", "add", "broken")]),
        ModelResponse([TextPart("3")]),
        ModelRequest([RetryPromptPart("In words.")]),
        ModelResponse([]),
    ]
    calls = [tool_call("add", '{"a":1}'), tool_call("add", r'{"invalid_arguments":"{\"a\":"}', "broken")]
    assert sent(messages=history, instructions="Be brief.")["messages"] == [
        {"role": "system", "content": "Be brief.\n\nBe kind."},
        {"role": "user", "content": "Add"},
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "tool_call_id": "call_add", "content": '{"sum":3}'},
        {"role": "tool", "tool_call_id": "broken", "content": history[2].parts[1].model_response()},
        {"role": "assistant", "content": "3"},
        {"role": "user", "content": history[4].parts[0].model_response()},
        {"role": "assistant", "content": ""},
    ]


def test_tools(sent):
    body = sent(tools=TOOLS, require_tool_call=True)
    function = {"name": "add", "description": "Adds.", "parameters": SCHEMA}
    assert body["tools"] == [{"type": "function", "function": function}]
    assert body["tool_choice"] == "required"
    assert "tool_choice" not in sent(tools=TOOLS)


@pytest.mark.parametrize("model", ["openai-chat:m", "ollama:m"])
def test_native_output_is_enforced_and_shown(sent, model):
    body = sent(model, output_schema=SCHEMA)
    assert body["response_format"] == {"type": "json_schema", "json_schema": {"name": "output", "schema": SCHEMA}}
    assert json.loads(body["messages"][0]["content"].splitlines()[-1]) == SCHEMA


def test_ollama_keeps_tools_callable_beside_native_output(sent):
    body = sent("ollama:m", output_schema=SCHEMA, tools=TOOLS)
    assert "response_format" not in body
    assert "città" in body["messages"][0]["content"]


def test_default_output_modes():
    modes = [
        resolve_model(model).default_output_mode(has_tools=has_tools)
        for model in ("openai-chat:m", "ollama:m")
        for has_tools in (False, True)
    ]
    assert modes == ["tool", "tool", "native", "tool"]


def test_settings(sent):
    same = {"temperature": 0, "top_p": 0.5, "max_tokens": 9, "stop": ["x"], "seed": 0, "parallel_tool_calls": False}
    body = sent(tools=TOOLS, settings={**same, "thinking": "off", "timeout": 5, "extra_body": {"top_k": 4}})
    del body["model"], body["messages"], body["tools"]
    assert body == {**same, "reasoning_effort": "none", "top_k": 4}
    assert sent(settings={"seed": 1, "extra_body": {"seed": 2}})["seed"] == 2
    assert "parallel_tool_calls" not in sent(settings=same)


def test_the_cache_key_follows_the_instructions(sent):
    first, again, other = (sent(instructions=text, settings={"cache": True})["prompt_cache_key"] for text in "aab")
    assert first == again != other
    assert "prompt_cache_key" not in sent(settings={"cache": False})


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_content": "Hm."},
        {"reasoning": "Hm.", "reasoning_details": [{"type": "reasoning.text", "text": "Hm.", "signature": "s"}]},
        {"extra_content": {"google": {"thought_signature": "s"}}},
    ],
)
def test_reasoning_returns_only_to_its_own_model(sent, server, fields):
    call = tool_call("add") | {"extra_content": {"google": {"thought_signature": "t"}}}
    server.script(chat_reply(tool_calls=[call], message=fields))
    history = [HELLO, ask(), ANSWER]
    turn = {"role": "assistant", "content": None}
    assert sent(messages=history)["messages"][1] == turn | {"tool_calls": [call]} | fields
    for other in ("openai-chat:other", "ollama:m"):
        assert sent(other, history)["messages"][1] == turn | {"tool_calls": [tool_call("add")]}


@pytest.mark.parametrize(
    ("complaint", "changes"),
    [
        ("Thinking mode does not support this tool_choice", {"tool_choice": None}),
        ("property 'prompt_cache_key' is unsupported", {"prompt_cache_key": None}),
        ("Use 'max_completion_tokens' instead.", {"max_tokens": None, "max_completion_tokens": 9}),
        ("This response_format type is unavailable now", {"response_format": {"type": "json_object"}}),
    ],
)
def test_a_refused_form_is_replaced_once(server, complaint, changes):
    server.script(*[error_reply(400, complaint)] * 3)
    settings = {"max_tokens": 9, "cache": True}
    error = failure(tools=TOOLS, require_tool_call=True, output_schema=SCHEMA, settings=settings, http_retries=0)
    first, second = (request.json for request in server.requests)
    assert second == {name: value for name, value in (first | changes).items() if value is not None}
    assert error.status == 400


def test_refused_call_ids_are_shortened(sent, server):
    server.script(error_reply(400, "Tool call id was call_add but must be a-z, A-Z, 0-9, with a length of 9."))
    _, call, answer = sent(messages=[HELLO, ModelResponse([ToolCallPart("add", "", "call_add")]), ANSWER])["messages"]
    assert call["tool_calls"][0]["id"] == answer["tool_call_id"]
    assert answer["tool_call_id"].isalnum()
    assert len(answer["tool_call_id"]) == 9


def test_text_that_is_not_unicode_is_an_error(server):
    assert "JSON" in str(failure(messages=[ModelRequest([UserPromptPart("\udcff")])]))
    assert not server.requests
