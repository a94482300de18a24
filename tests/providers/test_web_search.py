"""Each provider's own search: asking for it, reading it, and sending it back."""

import json

import pytest

from agentc_runtime import ModelRequest, ToolReturnPart, UserPromptPart
from support.anthropic_wire import answering, message, text, tool_use
from support.asking import HELLO, Listener, ask, ask_streamed, failure
from support.model_server import Reply, Stream, chat_reply, events
from support.vendor_requests import SCHEMA, checked, sent, tool

CLAUDE, GPT, GEMINI = "anthropic:claude-sonnet-4-6", "openai:gpt-5.6-terra", "google:gemini-3.8-flash"
SEARCHING = {"native_tools": ("web_search",)}
WITH_TOOL = SEARCHING | {"tools": [tool("add")]}
ADDED = ToolReturnPart("add", 3, "call_1")
URL = "https://example.com/"

SEARCH = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tides"}}
PAGE = {"type": "web_search_result", "url": URL, "title": "Tides", "encrypted_content": "c2VhbGVk"}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [PAGE]}
CITED = {"type": "web_search_result_location", "url": URL, "title": "Tides", "cited_text": "6", "encrypted_index": "MQ"}
ADD = tool_use("add", {"n": 1}, "call_1")

BLOCKS = [SEARCH, FOUND, text("At six.", citations=[CITED]), ADD]
ITEMS = [
    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"},
    {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search", "query": "tides"}},
    {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    | {"content": [{"type": "output_text", "text": "At six.", "annotations": []}]},
    {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "add", "arguments": '{"n":1}'},
]
PARTS = [
    {"toolCall": {"id": "s", "toolType": "GOOGLE_SEARCH_WEB", "args": {"queries": ["q"]}}, "thoughtSignature": "MQ=="},
    {"toolResponse": {"id": "s", "toolType": "GOOGLE_SEARCH_WEB", "response": {"a": 1}}, "thoughtSignature": "Mg=="},
    {"text": "At six."},
    {"functionCall": {"id": "call_1", "name": "add", "args": {"n": 1}}, "thoughtSignature": "Mw=="},
]


def responses_search(request):
    whole = {"status": "completed", "output": ITEMS}
    if not request.json.get("stream"):
        return Reply(whole)
    during = {
        "ws_1": [{"type": "response.web_search_call.searching"}],
        "msg_1": [{"type": "response.output_text.delta", "delta": "At six."}],
    }
    documents = [
        event | {"output_index": index}
        for index, item in enumerate(ITEMS)
        for event in (
            {"type": "response.output_item.added", "item": item},
            *during.get(item["id"], ()),
            {"type": "response.output_item.done", "item": item},
        )
    ]
    return Stream(events(*documents, {"type": "response.completed", "response": whole}, named=True))


def gemini_search(request):
    def reply(parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

    ending = {"finishReason": "STOP", "groundingMetadata": {"webSearchQueries": ["q"]}}
    if "streamGenerateContent" not in request.path:
        return Reply(reply(PARTS, **ending))
    return Stream(events(*(reply([part]) for part in PARTS), reply([], **ending)))


SEARCHES = {
    CLAUDE: (answering(message(*BLOCKS)), lambda body: body["messages"][1]["content"], BLOCKS),
    GPT: (responses_search, lambda body: body["input"][1:-1], ITEMS),
    GEMINI: (gemini_search, lambda body: body["contents"][1]["parts"], PARTS),
}
DECLARATIONS = {
    CLAUDE: {"type": "web_search_20250305", "name": "web_search"},
    GPT: {"type": "web_search"},
    GEMINI: {"googleSearch": {}},
    "google:gemini-2.5-flash": {"googleSearch": {}},
}


@pytest.mark.parametrize("model", DECLARATIONS)
def test_search_alone_is_the_only_tool(server, model):
    body = sent(server, model, **SEARCHING)
    assert body["tools"] == [DECLARATIONS[model]]
    assert not body.keys() & {"tool_choice", "toolConfig"}


@pytest.mark.parametrize(
    ("model", "field", "choice"),
    [
        (CLAUDE, "tool_choice", {"type": "any"}),
        (GPT, "tool_choice", "required"),
        (
            GEMINI,
            "toolConfig",
            {"functionCallingConfig": {"mode": "VALIDATED"}, "includeServerSideToolInvocations": True},
        ),
    ],
)
def test_needing_a_call_leaves_room_to_search(server, model, field, choice):
    body = sent(server, model, require_tool_call=True, **WITH_TOOL)
    assert body["tools"][1:] == [DECLARATIONS[model]]
    assert body[field] == choice


def test_openrouter_searches_without_a_forced_call(server):
    server.script(chat_reply("At six."))
    ask("openrouter:some/model", base_url=server.base_url, require_tool_call=True, **WITH_TOOL)
    body = server.requests[0].json
    assert [each["type"] for each in body["tools"]] == ["function", "openrouter:web_search"]
    assert "tool_choice" not in body


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("model", SEARCHES)
def test_a_search_is_no_call_of_ours_and_goes_back_only_to_its_model(server, model, streamed):
    host, echo_in, said = SEARCHES[model]
    server.script(host)
    listener = Listener()
    response = ask_streamed(listener, model, **WITH_TOOL) if streamed else ask(model, **WITH_TOOL)
    checked(server.requests[0])
    assert (response.text, [call.tool_name for call in response.tool_calls]) == ("At six.", ["add"])
    assert (listener.said, listener.calls) == (("At six.", ["add"]) if streamed else ("", []))
    history = [HELLO, response, ModelRequest([ADDED])]
    assert echo_in(sent(server, model, history, **WITH_TOOL)) == said
    for other in SEARCHES.keys() - {model}:
        shown = json.dumps(sent(server, other, history, tools=WITH_TOOL["tools"]))
        assert "At six." in shown
        assert "search" not in shown.lower()


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("openai:gpt-4.1-nano", {}),
        ("openai-chat:gpt-5.4", {}),
        ("ollama:qwen3", {}),
        ("anthropic:local", {}),
        ("google:gemini-2.5-flash", {"tools": [tool("add")]}),
        ("google:gemini-2.5-flash", {"output_schema": SCHEMA}),
    ],
)
def test_a_model_that_cannot_search_is_not_asked(server, model, parameters):
    assert f"{model} cannot search the web" in str(failure(model, **SEARCHING, **parameters))
    assert not server.requests


def test_claude_cannot_have_two_tools_named_web_search(server):
    assert "another tool named 'web_search'" in str(failure(CLAUDE, tools=[tool("web_search")], **SEARCHING))
    assert not server.requests


@pytest.mark.parametrize("is_paused", [False, True])
def test_what_claude_says_before_a_search_does_not_spoil_a_native_output(server, is_paused):
    before, after = [text("Let me look."), SEARCH], [FOUND, text('{"n": '), text("6}", citations=[CITED])]
    legs = [message(*before, stop="pause_turn"), message(*after)] if is_paused else [message(*before, *after)]
    server.script(*map(answering, legs))
    listener = Listener()
    response = ask_streamed(listener, CLAUDE, output_schema=SCHEMA, **SEARCHING)
    assert response.text.startswith(listener.said)
    assert json.loads(response.text) == {"n": 6}
    assert sent(server, CLAUDE, [HELLO, response, HELLO], **SEARCHING)["messages"][1]["content"] == before + after


def test_a_search_that_claude_has_yet_to_run_is_never_sent_without_its_other_half(server):
    def said(*history):
        turns = sent(server, CLAUDE, [HELLO, *history], **WITH_TOOL)["messages"]
        return [turn["content"] for turn in turns if turn["role"] == "assistant"]

    server.script(answering(message(SEARCH, ADD)), answering(message(FOUND, text("At six."))))
    asking, finding, added = ask(CLAUDE, **WITH_TOOL), ask(CLAUDE, **WITH_TOOL), ModelRequest([ADDED])
    assert said(asking, added) == [[SEARCH, ADD]]
    assert said(asking, added, finding, HELLO) == [[SEARCH, ADD], [FOUND, text("At six.")]]
    assert said(asking, ModelRequest([ADDED, UserPromptPart("Never mind.")])) == [[ADD]]
    assert said(finding, HELLO) == [[text("At six.")]]
