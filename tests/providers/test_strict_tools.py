"""`strict` on a tool: true, false, or left to the adapter."""

import pytest

from support.anthropic_wire import refusal
from support.asking import failure
from support.vendor_requests import SCHEMA, sent, tool

CLAUDE, GEMINI = "anthropic:claude-sonnet-4-6", "google:gemini-3.8-flash"
MAP = {"type": "object", "additionalProperties": {"type": "string"}}


def strictness(body):
    return [each.get("function", each).get("strict", False) for each in body["tools"]]


@pytest.mark.parametrize(
    ("model", "unasked"),
    [(CLAUDE, True), ("openai:gpt-5.4", True), ("openai-chat:gpt-4.1", True), ("anthropic:claude-unheard-of", False)],
)
def test_each_tool_is_as_strict_as_it_says(server, model, unasked):
    body = sent(server, model, tools=[tool("a", strict=True), tool("b", strict=False), tool("c")])
    assert strictness(body) == [True, False, unasked]


@pytest.mark.parametrize(
    ("model", "wishes", "mode"),
    [
        (GEMINI, [None, None], "VALIDATED"),
        (GEMINI, [None, False], "AUTO"),
        (GEMINI, [True, False], "VALIDATED"),
        ("google:unheard-of", [None], "AUTO"),
        ("google:unheard-of", [None, True], "VALIDATED"),
    ],
)
def test_gemini_has_one_switch_for_all_tools(server, model, wishes, mode):
    body = sent(server, model, tools=[tool(f"t{number}", strict=wish) for number, wish in enumerate(wishes)])
    assert body["toolConfig"]["functionCallingConfig"]["mode"] == mode


@pytest.mark.parametrize(
    ("model", "schema", "reason"),
    [
        ("anthropic:claude-sonnet-4", SCHEMA, "has no strict mode"),
        ("ollama:qwen3", SCHEMA, "has no strict mode that agentc knows of"),
        ("openai:gpt-5.4", MAP, "has no strict mode for parameters that have a map, or an object whose fields"),
        (GEMINI, SCHEMA | {"not": {}}, "has no strict mode for parameters that have the keyword 'not'"),
    ],
)
def test_a_tool_that_insists_is_not_sent_loosely(server, model, schema, reason):
    assert f"{model} {reason}" in str(failure(model, tools=[tool("a", schema, strict=True)]))
    assert not server.requests


def test_claude_serves_tools_that_insist_first_and_deferred_ones_last(server):
    tools = [tool("late", visibility="deferred"), *(tool(f"t{number}") for number in range(20)), tool("z", strict=True)]
    assert strictness(sent(server, CLAUDE, tools=tools)) == [False, *[True] * 19, False, True]


def test_more_tools_insist_than_claude_can_serve(server):
    assert "at most 20 tools" in str(failure(CLAUDE, tools=[tool(f"t{number}", strict=True) for number in range(21)]))
    assert not server.requests


def test_a_grammar_that_is_too_large_loosens_only_the_tools_that_do_not_insist(server):
    server.script(refusal("The compiled grammar is too large"))
    assert strictness(sent(server, CLAUDE, tools=[tool("a"), tool("b", strict=True)])) == [False, True]
