"""Tools that a result reveals, on the protocols that have their own way to do that."""

import pytest

from agentc_runtime import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart, UserPromptPart
from support.anthropic_wire import text
from support.asking import HELLO, resolve_model
from support.model_server import error_reply
from support.vendor_requests import sent, tool

CLAUDE, GPT = "anthropic:claude-sonnet-4-6", "openai:gpt-5.6-terra"


def tools(visibility):
    return [tool("find"), tool("add", visibility=visibility), tool("halve", visibility=visibility)]


def finding(*reveals, first=0):
    """One step, with a call for each tuple of names."""
    ids = [f"call_{first + number}" for number in range(len(reveals))]
    results = [
        ToolReturnPart("find", f"Text of {id}", id, reveals=names) for id, names in zip(ids, reveals, strict=True)
    ]
    return [ModelResponse([ToolCallPart("find", "{}", id) for id in ids]), ModelRequest(results)]


def adding(id, **origin):
    data = {"item": {"type": "function_call", "id": "fc_1", "namespace": "add"}} if origin else None
    call = ToolCallPart("add", "{}", id, provider_data=data)
    return [ModelResponse([call], **origin), ModelRequest([ToolReturnPart("add", 3, id)])]


def reference(name):
    return {"type": "tool_reference", "tool_name": name}


@pytest.mark.parametrize(
    ("model", "how"),
    [
        (CLAUDE, "deferred"),
        (GPT, "via_history"),
        ("anthropic:claude-opus-4-1", None),
        ("anthropic:claude-unheard-of", None),
        ("openai:gpt-4.1", None),
        ("openai:unheard-of", None),
        ("openai-chat:gpt-5.6-terra", None),
        ("azure:gpt-5.6-terra", None),
        ("google:gemini-3.8-flash", None),
    ],
)
def test_only_a_model_that_is_known_to_hide_tools_says_so(model, how):
    assert resolve_model(model).hides_tools == how


def test_claude_gets_references_alone_in_a_result_and_its_text_after_all_results(server):
    history = [
        HELLO,
        *finding(("add", "gone", "find", "add"), ("add",), ("halve",)),
        ModelRequest([UserPromptPart("Go")]),
    ]
    body = sent(server, CLAUDE, history, tools=tools("deferred"))
    assert [each.get("defer_loading") for each in body["tools"]] == [None, True, True]
    blocks = body["messages"][-1]["content"]
    assert [block["content"] for block in blocks[:3]] == [[reference("add")], "Text of call_1", [reference("halve")]]
    said = [text(f"The call to find also returned:\nText of call_{number}") for number in (0, 2)]
    assert blocks[3:] == [*said, text("Go")]


def test_claude_has_no_cache_mark_on_a_deferred_tool_and_the_same_tools_after_a_reveal(server):
    parameters = {"tools": tools("deferred"), "settings": {"cache": True}}
    before = sent(server, CLAUDE, **parameters)
    assert ["cache_control" in each for each in before["tools"]] == [True, False, False]
    assert sent(server, CLAUDE, [HELLO, *finding(("add",))], **parameters)["tools"] == before["tools"]


def test_claude_is_never_sent_deferred_tools_alone(server):
    hidden = tools("deferred")[1:]
    body = sent(server, CLAUDE, [HELLO, *finding(("add",))], tools=hidden)
    assert [(each["name"], "defer_loading" in each) for each in body["tools"]] == [("add", False)]
    assert body["messages"][-1]["content"][0]["content"] == "Text of call_0"
    assert not sent(server, CLAUDE, tools=hidden, require_tool_call=True).keys() & {"tools", "tool_choice"}


def test_responses_declares_a_tool_once_after_the_first_result_that_reveals_it(server):
    history = [HELLO, *finding(("add", "gone", "find"), ()), *finding(("add",), first=2)]
    body = sent(server, GPT, history, tools=tools("via_history"), settings={"cache": True})
    (position,) = [number for number, item in enumerate(body["input"]) if item["type"] == "additional_tools"]
    result, addition = body["input"][position - 1 : position + 1]
    assert result == {"type": "function_call_output", "call_id": "call_0", "output": "Text of call_0"}
    assert addition["tools"] == sent(server, GPT, tools=[tool("add")])["tools"]
    assert "halve" not in str(body)
    before = sent(server, GPT, tools=[tool("find")], settings={"cache": True})
    assert (body["tools"], body["prompt_cache_key"]) == (before["tools"], before["prompt_cache_key"])


@pytest.mark.parametrize("origin", [{}, {"provider": "openai", "model_name": "gpt-5.6-terra"}])
@pytest.mark.parametrize(("visibility", "namespace"), [("via_history", "add"), ("visible", None)])
def test_a_call_names_the_namespace_that_its_tool_has_in_this_request(server, origin, visibility, namespace):
    body = sent(server, GPT, [HELLO, *finding(("add",)), *adding("call_9", **origin)], tools=tools(visibility))
    assert [item.get("namespace") for item in body["input"] if item["type"] == "function_call"] == [None, namespace]


def test_added_tools_outlast_the_refusal_of_old_reasoning(server):
    history = [HELLO, *finding(("add",)), *adding("call_9", provider="openai", model_name="gpt-5.6-terra")]
    server.script(error_reply(400, "invalid_encrypted_content"))
    body = sent(server, GPT, history, tools=tools("via_history"))
    assert len(server.requests) == 2
    assert "additional_tools" in [item["type"] for item in body["input"]]


@pytest.mark.parametrize("model", [CLAUDE, GPT, "google:gemini-3.8-flash", "openai-chat:gpt-4.1"])
def test_revealing_a_visible_tool_changes_nothing(server, model):
    revealing = sent(server, model, [HELLO, *finding(("add",))], tools=tools("visible"))
    assert revealing == sent(server, model, [HELLO, *finding(())], tools=tools("visible"))
