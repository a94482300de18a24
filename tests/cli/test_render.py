import json

import pytest

from support.model_server import ModelServer, chat_reply

SHOP = """
    model: ollama:qwen3
    deps: {name: string}
    system_prompt: You are a clerk.
    instructions: Help {{ deps.name }}.
    tools:
      get_order: {description: Look an order up., params: {id: string}, python: shop:get_order}
    output: {reply: string}
"""
ADA = ("--deps", '{"name": "Ada"}')


def rendered(scratch, *arguments):
    result = scratch.agentc("render", "a", "--json", *arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_it_shows_what_a_run_sends(scratch, monkeypatch):
    scratch.spec("a", SHOP)
    with ModelServer(default=chat_reply("Hello.")) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        shown = rendered(scratch, "Hi", *ADA)
        assert server.requests == []
        scratch.write("shop.py", "def get_order(id): ...")
        scratch.agentc("run", "a", "Hi", *ADA)
    sent = server.requests[0].json
    system = f"{shown['instructions']}\n\n{shown['system_prompt']}"
    assert [message["content"] for message in sent["messages"]] == [system, shown["user_message"]]
    assert [tool["function"] for tool in sent["tools"]] == [*shown["tools"], *shown["output_tools"]]


def test_the_text_has_a_section_for_each_part(scratch):
    scratch.spec("a", SHOP)
    result = scratch.agentc("render", "a", "-", *ADA, input="Hi")
    titles = [line.strip("- ") for line in result.stdout.splitlines() if line.startswith("--- ")]
    assert titles[1:] == ["Instructions", "System prompt", "User message", "Tool get_order", "Output tool final_result"]
    assert "Help Ada." in result.stdout
    assert result.stderr == ""


def test_the_mode_is_that_of_the_model(scratch):
    scratch.spec("a", "model: [ollama:qwen3, openai-chat:other]\noutput: {reply: string}")
    native, tool = rendered(scratch), rendered(scratch, "--model", "openai-chat:other")
    assert (native["output_mode"], native["output_tools"]) == ("native", [])
    assert (tool["output_mode"], tool["output_schema"]) == ("tool", None)
    assert tool["output_tools"][0]["parameters"] == native["output_schema"]
    scratch.spec("a", "output: {reply: string}\noutput_mode: prompted")
    assert '"reply"' in rendered(scratch)["instructions"]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("string", "<deps.x>"),
        ("{type: string, min_length: 10}", "<deps.x>.."),
        ("{type: string, pattern: '^A[0-9]$', examples: [A1]}", "A1"),
        ("{type: integer, min: 18}", "18"),
        ("{type: number, max: -0.5}", "-0.5"),
        ("[free, pro]", "free"),
        ("date", "2000-01-01"),
        ("list of url", '["https://example.com/placeholder"]'),
        ("map of boolean", '{"<key>": true}'),
        ("{fields: {to: email, note: json}}", '{"to": "placeholder@example.com", "note": "<deps.x.note>"}'),
    ],
)
def test_a_missing_dep_gets_a_placeholder(scratch, field, text):
    scratch.spec("a", f"deps:\n  x: {field}\ninstructions: '{{{{ deps.x }}}}'")
    result = scratch.agentc("render", "a", "Hi", "--json")
    assert json.loads(result.stdout)["instructions"] == text
    assert "deps.x was not given" in result.stderr


def test_placeholders_end_in_a_recursive_type_and_leave_given_values_alone(scratch):
    scratch.spec(
        "a",
        """
        types:
          Tree: {fields: {children: list of Tree}}
        input: {tree: Tree, total: decimal}
        prompt: "{{ input.tree }} {{ input.total }}"
        """,
    )
    assert rendered(scratch, "--input", '{"total": 19.90}')["user_message"] == '{"children": []} 19.90'


def test_a_live_object_is_not_needed(scratch):
    scratch.write("pools.py", "class Pool: ...")
    scratch.spec("a", "deps: {pool: {python: pools:Pool}, name: string}\ninstructions: Help {{ deps.name }}.")
    assert rendered(scratch, *ADA)["instructions"] == "Help Ada."


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ((), 2, "'id' has to be given"),
        (("--deps", '{"id": "A1", "other": 1}'), 2, "other: There is no such field"),
        (("--deps", '{"id": '), 2, "JSON"),
        (("--input", "{}"), 2, "takes text"),
        (("--deps", '{"id": "A1"}', "--model", "nobody:x"), 1, "no provider 'nobody'"),
    ],
)
def test_what_cannot_be_shown_is_explained(scratch, arguments, status, says):
    scratch.spec("a", "deps: {id: {type: string, pattern: '^A[0-9]$'}}")
    result = scratch.agentc("render", "a", *arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert says in result.stderr
