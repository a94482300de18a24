import json

import pytest

from support.model_server import ModelServer, chat_reply, refusing_url, tool_call
from support.project import Scratch

TRIAGE = """
deps:
  team: string
input:
  subject: string
prompt: "Subject: {{ input.subject }}"
instructions: You work for {{ deps.team }}.
output:
  urgent: boolean
"""


@pytest.fixture
def project(tmp_path):
    return Scratch(tmp_path)


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def sent(server, index=0):
    return [message["content"] for message in server.requests[index].json["messages"]]


def test_text_in_and_text_out(project, server):
    project.spec("order-help", "")
    server.script(chat_reply("Grüße"))
    result = project.agentc("run", "order-help", "Hello")
    assert (result.exit_code, result.stdout, sent(server)) == (0, "Grüße\n", ["Hello"])


def test_the_prompt_can_be_piped_in(project, server):
    project.spec("a", "")
    server.script(chat_reply("Hi"))
    assert project.agentc("run", "specs/a.yaml", input="From a pipe").exit_code == 0
    assert sent(server) == ["From a pipe"]


def test_input_and_deps_come_as_json_or_from_a_file(project, server):
    project.spec("triage", TRIAGE)
    project.write("deps.json", '\ufeff{\r\n"team": "支持"\r\n}'.encode())
    server.script(chat_reply(tool_calls=[tool_call("final_result", {"urgent": True})]))
    result = project.agentc("run", "triage", "--input", '{"subject": "Fire"}', "--deps", "deps.json", "--json")
    printed = json.loads(result.stdout)
    assert sent(server) == ["You work for 支持.", "Subject: Fire"]
    assert (printed["output"], printed["usage"]["requests"]) == ({"urgent": True}, 1)
    assert printed.keys() == {"output", "usage", "messages"}


def test_a_union_is_printed_with_its_kind(project, server):
    project.spec("a", "types: {A: {fields: {x: string}}, B: {fields: {x: string}}}\noutput: A or B")
    server.script(chat_reply(tool_calls=[tool_call("final_result_B", {"x": "y"})]))
    assert json.loads(project.agentc("run", "a", "Go").stdout) == {"kind": "B", "value": {"x": "y"}}


def test_a_stale_agent_is_built_first_even_if_another_is_broken(project, server):
    project.spec("a", "instructions: Old.")
    project.build()
    project.spec("a", "instructions: New.")
    project.spec("b", "output: [")
    server.script(chat_reply("Hi"))
    assert project.agentc("run", "a", "Go", "--model", "openai-chat:other").exit_code == 0
    assert (sent(server), server.requests[0].json["model"]) == (["New.", "Go"], "other")


def test_a_broken_agent_does_not_run_its_earlier_output(project, server):
    project.spec("a", "")
    project.build()
    project.spec("a", "instrutions: New.")
    result = project.agentc("run", "a", "Go")
    assert (result.exit_code, server.requests) == (1, [])
    assert "did you mean 'instructions'?" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["triag"], "did you mean 'triage'?"),
        (["triage", "Some text"], "--input"),
        (["triage", "--input", '{"subject": "a"}'], "team"),
        (["triage", "--input", '{"subject": "a", "typo": 1}'], "typo"),
        (["triage", "--input", "{subject: a}"], "JSON"),
        (["triage", "--input", "missing.json"], "missing.json"),
        (["plain", "--input", "{}"], "takes text"),
        (["plain"], "needs a prompt"),
    ],
)
def test_wrong_usage(project, arguments, says):
    project.spec("triage", TRIAGE)
    project.spec("plain", "")
    result = project.agentc("run", *arguments)
    assert result.exit_code == 2
    assert says in result.stderr


def test_an_unreachable_server_gets_one_line(project, monkeypatch):
    project.spec("a", "model: ollama:small\nretries: {http: 0}")
    with refusing_url() as url:
        monkeypatch.setenv("OLLAMA_HOST", url)
        result = project.agentc("run", "a", "Go")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "ollama serve" in result.stderr


def test_a_missing_key_gets_one_line(project, server):
    project.spec("a", f"model: {{name: openai-chat:x, base_url: {server.base_url}, api_key_env: UNSET_TEST_KEY}}")
    result = project.agentc("run", "a", "Go")
    assert (result.exit_code, result.stderr.count("\n"), server.requests) == (1, 1, [])
    assert "UNSET_TEST_KEY" in result.stderr


def test_a_tool_that_fails_gets_no_traceback(project, server):
    project.write("clock.py", "def now() -> str:\n    raise OSError('no clock')\n")
    project.spec("a", "tools: {now: {description: x, python: clock:now}}")
    server.script(chat_reply(tool_calls=[tool_call("now")]))
    result = project.agentc("run", "a", "Go")
    assert result.exit_code == 1
    assert "no clock" in result.stderr
