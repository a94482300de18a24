"""A run becomes a test."""

import json
import shutil
from base64 import b64encode

import pytest
from ruamel.yaml import YAML

from support.model_server import ModelServer, chat_stream, tool_call
from support.playground_runs import PlaygroundRun
from support.review_workflow import NOTES, REVIEW, TRIAGE

pytestmark = pytest.mark.slow

PROMPT = "Two: lines\n# and {{ more }}"
RESULT = {"id": "007", "ok": "true", "none": None}
MODEL = "model: openai-chat:stub"
TOOL = {"get": {"description": "Get.", "python": "shop:get"}}


def loaded(text):
    return YAML(typ="safe", pure=True).load(text)


@pytest.fixture(scope="module")
def save(tmp_path_factory, start_playground):
    """Runs the spec that has this text, and saves the run. Gives the response, and the spec's new text."""
    root = tmp_path_factory.mktemp("saving")
    (spec := root / "specs/a.yaml").parent.mkdir()
    (root / "shop.py").write_text(f"def get(): return {RESULT!r}")
    with ModelServer() as model, start_playground(root, OPENAI_BASE_URL=model.base_url) as playground:

        def save(text, name, **more):
            shutil.rmtree(root / "specs/_recordings", ignore_errors=True)
            spec.write_bytes(text.encode())
            model.script(*[chat_stream(tool_calls=[tool_call("get")])] * ("shop:get" in text), chat_stream("Done."))
            run = PlaygroundRun(playground.client, "specs/a.yaml")
            assert run.start(prompt=PROMPT)[-1]["kind"] == "result"
            return run.post("test", name=name, **more), spec.read_bytes().decode()

        yield save


@pytest.mark.parametrize(
    "text",
    [
        "model: a  # why\n\n# the end",
        "\ufeffmodel: a\r\ninstructions: |+\r\n  Hi\r\n",
        "tests:\n    old:   {prompt: Hi}  # keep\n\n# About the model\nmodel: a\n",
        "tests:\n  old:\n    prompt: |\n      Hi\n\n      # text\n# margin\n  older: {prompt: Hi}\nmodel: a\n",
        "tests: {}  # none yet\nmodel: a\n",
        "tests: {old: {prompt: Hi}}\nmodel: a\n",
        '{"model": "a"}\n',
        "---\n  model: a\n...\n",
    ],
)
def test_only_the_test_is_added(save, text):
    text = text.replace("model: a", MODEL).replace('"a"', f'"openai-chat:stub", "tools": {json.dumps(TOOL)}')
    text = text.replace("\n# the end", f"tools: {json.dumps(TOOL)}\n\n# the end")
    response, changed = save(text, "yes: 1")
    assert response.status_code == 200, response.text
    before, after = loaded(text), loaded(changed)
    test = after["tests"].pop("yes: 1")
    assert after == before | {"tests": before.get("tests") or {}}
    assert (test["prompt"], test.get("tools")) == (PROMPT, {"get": RESULT} if "tools" in before else None)
    remaining = iter(changed)
    assert all(character in remaining for character in text)
    assert changed.count("\r\n") in (0, changed.count("\n"))


def test_a_name_that_is_taken_is_reported(save):
    response, text = save(written := f"{MODEL}\ntests: {{a: {{prompt: Hi}}}}", "a")
    assert (response.json(), text) == ({"taken": True}, written)


@pytest.mark.parametrize(
    "tests",
    [
        "tests: {a: {prompt: Old}, b: {prompt: Hi}}  # keep\n",
        "tests:\n  a:\n    prompt: Old\n\n  # keep\n  b: {prompt: Hi}\n",
    ],
)
def test_only_the_test_of_that_name_is_replaced(save, tests):
    response, text = save(f"{tests}{MODEL}\n", "a", replace=True)
    assert response.status_code == 200, response.text
    assert [(name, test["prompt"]) for name, test in loaded(text)["tests"].items()] == [("a", PROMPT), ("b", "Hi")]
    assert "# keep" in text


SPEC = """
deps: {customer: string, token: secret}
retries: 3
tools:
  get: {description: Get., params: {id: string}, returns: {total: decimal}, python: "shop:get"}
  pay:
    description: Pay.
    params: {amount: number}
    python: shop:pay
    approval: true
    checks: {assert: calls.get | length > 0, message: Look first.}
output: {mood: [calm, cross], paid: decimal, reply: string}
"""
SHOP = """
from agentc_runtime import ModelRetry, ToolFailed

def get(id):
    if id != "A":
        raise (ToolFailed if id == "B" else ModelRetry)("Not here.")
    return {"total": __import__("decimal").Decimal("5.50")}

def pay(amount):
    return "paid with token-of-ada"
"""


def test_a_run_with_retries_failures_and_mixed_decisions(scratch, dev, model):
    spec = scratch.spec("a", SPEC)
    scratch.write("shop.py", SHOP)
    pay, output = tool_call("pay", {"amount": 5.5}), {"mood": "calm", "paid": "5.50", "reply": "Done."}
    turns = [[pay], [tool_call("get", {"id": id}, id) for id in "ABC"], [pay, pay], [tool_call("final_result", output)]]
    model.script(*(chat_stream(tool_calls=calls) for calls in turns))
    run, deps = PlaygroundRun(dev().client, "specs/a.yaml"), json.dumps({"customer": "Ada", "token": "token-of-ada"})
    run.start(prompt="Go.", deps_json=deps, model="openai-chat:other")
    denied, approved = (call["id"] for call in run.pause["pending"])
    answers = {denied: {"choice": "deny", "text": "No, token-of-ada."}, approved: {"choice": "approve"}}
    assert run.answer(answers)[-1]["kind"] == "result"

    recording = run.post("test", name="it pays").json()["recording"]

    assert "No, [secret]." in (scratch.root / recording).read_text()
    assert "token-of-ada" not in spec.read_text() + (scratch.root / recording).read_text()
    test = loaded(spec.read_text())["tests"]["it pays"]
    assert (test["approve"], test["tools"]) == ([{"deny": "No, [secret]."}, True], {"pay": "paid with [secret]"})
    assert len(test["tool_cases"]) == 3
    assert test["expect"][:2] == ['output.mood == "calm"', "output.paid == 5.50"]
    assert scratch.agentc("test").stdout == "pass a: it pays (recording of openai-chat:other)\n"
    spec.write_text(spec.read_text().replace("Get.", "Find."))
    refused = run.post("test", name="b")
    assert (refused.is_error, "changed" in refused.text) == (True, True)


def saved_and_passing(scratch, run, name="it works"):
    response = run.post("test", name=name, replace=True)
    assert response.status_code == 200, response.text
    result = scratch.agentc("test")
    assert result.exit_code == 0 and "warning" not in result.output, result.output
    return loaded((scratch.root / run.path).read_text())["tests"][name]


def test_uploads_become_files_and_a_text_that_looks_like_one_stays_text(scratch, dev, model):
    scratch.write(
        "specs/desk/scan.yaml",
        f"{MODEL}\ninput: {{note: string, scans: list of file}}\nprompt: '{{{{ input.note }}}}'\n",
    )
    model.script(chat_stream("Read."))
    contents = [b"\x89PNG\r\none", b"%PDF-two"]
    scans = [f"data:image/png;name=..%2Fa%3A%20%C3%A9.png;base64,{b64encode(each).decode()}" for each in contents]
    note = "data:text/plain;base64,SGk="
    run = PlaygroundRun(dev().client, "specs/desk/scan.yaml")
    events = run.start(input_json=json.dumps({"note": note, "scans": scans}))
    assert scans[0] not in json.dumps(events)

    given = saved_and_passing(scratch, run)["input"]

    files = [(scratch.root / "specs/desk" / path).resolve() for path in given["scans"]]
    assert (given["note"], [file.read_bytes() for file in files]) == (note, contents)
    assert all(file.is_relative_to(scratch.root / "specs/_uploads") for file in files)


def test_a_stale_test_is_replaced_and_an_edit_since_the_run_is_kept(scratch, dev, model):
    spec, client = scratch.spec("example", "instructions: Be brief."), dev().client
    model.script(chat_stream("One."), chat_stream("Two."))
    (run := PlaygroundRun(client)).start(prompt="First.")
    saved_and_passing(scratch, run)
    spec.write_text(spec.read_text().replace("brief", "kind"))
    assert scratch.agentc("test").exit_code == 1

    (run := PlaygroundRun(client)).start(prompt="Second.")
    spec.write_text(f"# Theirs.\n{spec.read_text()}")
    assert saved_and_passing(scratch, run)["prompt"] == "Second."
    assert spec.read_text().startswith("# Theirs.")


def test_a_workflow_with_agents_approvals_and_a_question(scratch, dev, model):
    def triage(request):
        tools = request.json.get("tools")
        call = tools and tool_call(tools[0]["function"]["name"], TRIAGE)
        return chat_stream(tool_calls=[call]) if tools else chat_stream(json.dumps(TRIAGE))

    spec = scratch.spec("example", REVIEW.replace("args: {text: two}}", "args: {text: two}, on_error: [value: lost]}"))
    scratch.write("notes.py", NOTES)
    model.script(triage, chat_stream("It is on its way."))
    (run := PlaygroundRun(dev().client)).start(input_json='{"body": "Where is A1?"}')
    choices = {"first": ("approve", ""), "second": ("deny", "Once is enough."), "agreed": ("return", "yes")}
    ids = {call["id"].rpartition(".")[2]: call["id"] for call in run.pause["pending"]}
    answers = {ids[name]: {"choice": choice, "text": text} for name, (choice, text) in choices.items()}
    assert run.answer(answers)[-1]["kind"] == "result"

    test = saved_and_passing(scratch, run)

    assert (test["steps"], test["tools"]) == ({"agreed": True}, {"note": "one"})
    assert sorted(test["approve"], key=str) == [True, {"deny": "Once is enough."}]
    assert "output.agreed == true" in test["expect"]
    spec.write_text(spec.read_text().replace("Write a reply.", "Write."))
    assert "changed" in run.post("test", name="another").text


def test_a_run_with_a_sub_agent_and_a_handoff(scratch, dev, model):
    scratch.spec("clerk", "description: Pays.\ntools:\n  pay: {description: Pay., external: true}")
    scratch.spec("seats", "description: Seats.\ntools:\n  find: {description: Find., python: 'shop:get'}")
    scratch.spec("example", "handoffs: [seats]\ntools:\n  ask: {agent: clerk}")
    scratch.write("shop.py", "def get(): return '12A'")
    calls = [
        tool_call("ask", {"prompt": "Pay."}),
        tool_call("pay"),
        None,
        tool_call("transfer_to_seats"),
        tool_call("find"),
    ]
    model.script(
        *(chat_stream(tool_calls=[call]) if call else chat_stream("Paid.") for call in calls), chat_stream("12A.")
    )
    (run := PlaygroundRun(dev().client)).start(prompt="Go.")
    assert run.answer({"call_ask/call_pay": {"choice": "return", "text": "ok"}})[-1]["text"] == "12A."
    assert saved_and_passing(scratch, run)["tools"] == {"ask": "Paid.", "find": "12A"}
