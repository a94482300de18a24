"""`input` as any type, wherever an input is used."""

import json

import pytest
from jsonschema import Draft202012Validator
from starlette.testclient import TestClient

from agentc_runtime import Approve, Paused, ToolCallPart
from agentc_runtime.serving import create_app
from agentc_runtime.testing import ScriptedModel
from support.model_server import ModelServer, chat_reply

TYPES = """
imports: [_shared.yaml]
types:
  Words: list of string
  Tree: {fields: {name: string, children: list of Tree}}
"""
TICKET = {"subject": "Late"}
CASES = {
    "Ticket": TICKET,
    "list of string": ["a", "b"],
    "Words": ["a"],
    "string": "hello",
    "integer": 3,
    "json": [1, None],
    "map of integer": {"a": 1},
    "optional Ticket": None,
    "Tree or Ticket": TICKET,
    "Tree": {"name": "a", "children": [{"name": "b", "children": []}]},
    "[low, high]": "low",
}
NAMES = {f"a{number}": type_ for number, type_ in enumerate(CASES)}


def write_specs(scratch):
    scratch.write("specs/_shared.yaml", "types:\n  Ticket: {fields: {subject: string}}\n")
    for name, type_ in NAMES.items():
        test = {"input": CASES[type_], "script": [{"output": "ok"}], "expect": ['output == "ok"']}
        prompt = "prompt: 'Got {{ input | tojson }}'"
        scratch.spec(name, f"{TYPES}input: {type_}\n{prompt}\ntests:\n  it runs: {json.dumps(test)}")
    tools = "".join(f"  {name}: {{agent: {name}, description: Asks., approval: true}}\n" for name in NAMES)
    scratch.spec("caller", f"input: list of decimal\nprompt: '{{{{ input | sum }}}}'\ntools:\n{tools}")


def test_any_type_builds_renders_and_runs_in_tests(scratch):
    write_specs(scratch)
    assert {found["code"] for found in scratch.build(typecheck=True)} == {"unused-type"}
    tested = scratch.agentc("test")
    assert tested.exit_code == 0, tested.output
    for name, type_ in NAMES.items():
        given = json.dumps(CASES[type_])
        assert f"Got {given}" in scratch.agentc("render", name, "--input", given).stdout
        assert "stands in for it" in scratch.agentc("render", name).stderr
    assert 'Got "plain words"' in scratch.agentc("render", "a3", "plain words").stdout
    assert "needs its input (list of string)" in scratch.agentc("run", "a1").stderr


def test_any_type_is_a_tools_arguments_and_outlasts_a_pause(scratch):
    write_specs(scratch)
    scratch.build()
    caller = scratch.load("generated.caller")
    for name, type_ in NAMES.items():
        value = CASES[type_]
        args = value if type_ in ("Ticket", "Tree") else {"input": value}
        model = ScriptedModel([ToolCallPart(name, args), "inner", "done"])
        paused = Paused.from_json(caller.agent.run_sync([], model=model).to_json())
        result = caller.agent.resume_sync(paused, {paused.pending[0].tool_call_id: Approve()}, model=model)
        assert result.output == "done"
        assert model.requests[1].messages[0].parts[0].content == f"Got {json.dumps(value)}"


@pytest.fixture
def echo(monkeypatch):
    with ModelServer(default=lambda request: chat_reply(str(request.json["messages"][-1]["content"]))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield


def test_any_type_is_run_from_the_command_line_and_in_a_batch(scratch, echo):
    write_specs(scratch)
    for name, type_ in NAMES.items():
        given = json.dumps(CASES[type_])
        assert scratch.agentc("run", name, "--input", given).stdout == f"Got {given}\n"
    assert scratch.agentc("run", "a3", input="piped").stdout == 'Got "piped"\n'
    assert scratch.agentc("chat", "a3", input="typed\n").stdout == 'Got "typed"\n'
    assert scratch.agentc("run", "a7").stdout == "Got null\n"
    for name, source, rows, expected in [
        ("a0", "in.csv", "Subject\nLate\n", TICKET),
        ("a1", "in.csv", 'id,input\n1,"[""a""]"\n', ["a"]),
        ("a4", "in.csv", "input\n3\n", 3),
        ("a2", "in.jsonl", '{"input": ["a"]}\n', ["a"]),
    ]:
        scratch.write(source, rows)
        scratch.agentc("batch", name, source, "-o", f"{name}.jsonl")
        assert json.loads((scratch.root / f"{name}.jsonl").read_text())["output"] == f"Got {json.dumps(expected)}"


def test_attached_files_can_be_the_whole_input(scratch, echo):
    scratch.spec("a", "input: list of file\nprompt: Read these {{ input | length }}.")
    scratch.write("a.pdf", b"%PDF-1.4")
    assert "Read these 2." in scratch.agentc("run", "a", "--attach", "a.pdf", "--attach", "a.pdf").stdout


def test_any_type_is_served_as_documented(scratch, echo):
    write_specs(scratch)
    scratch.build()
    app = create_app([scratch.load(f"generated.{name}").agent for name in NAMES], mcp=True, token="sesame")
    with TestClient(app, headers={"authorization": "Bearer sesame"}) as client:
        document = client.get("/openapi.json").json()

        def mcp(method, **params):
            return client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()

        schemas = {tool["name"]: tool["inputSchema"] for tool in mcp("tools/list")["result"]["tools"]}
        for name, type_ in NAMES.items():
            body, expected, path = {"input": CASES[type_]}, f"Got {json.dumps(CASES[type_])}", f"/agents/{name}/run"
            assert client.post(path, json=body).json()["output"] == expected
            assert mcp("tools/call", name=name, arguments=body)["result"]["structuredContent"]["output"] == expected
            documented = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]
            Draft202012Validator(documented | {"components": document["components"]}).validate(body)
            Draft202012Validator(schemas[name]).validate(body)
        assert client.post("/agents/a1/run", json={"input": [1]}).status_code == 422


def test_a_value_of_another_type_is_refused(scratch):
    module = scratch.agent("input: list of string\nprompt: '{{ input | join }}'")
    assert module.Input == list[str]
    with pytest.raises(ValueError, match="invalid input"):
        module.agent.run_sync([1], model=ScriptedModel(["ok"]))


def test_a_field_may_be_called_type(scratch):
    assert scratch.agent("input: {type: string}\nprompt: '{{ input.type }}'").Input(type="a").type == "a"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("input: Tiket\nprompt: Hi", "unknown-type"),
        ("input:\nprompt: Hi", "invalid-value"),
        ("input: {type: object, properties: {a: string}}\nprompt: Hi", "ambiguous-type"),
        ("input: list of secret\nprompt: Hi", "misplaced-type"),
        ("input: list of string\nprompt: Hi {input}", "unused-input"),
        ("deps: Ticket", "invalid-value"),
        ("tools:\n  t: {description: A., external: true, params: list of string}", "invalid-value"),
        ("capabilities:\n  - {id: a, instructions: Hi, deps: Ticket}", "invalid-value"),
    ],
)
def test_mistakes_are_named(scratch, text, code):
    scratch.spec("a", text)
    assert [found["code"] for found in scratch.build()] == [code]
