"""What the page is told, and the runs behind it."""

import signal
from functools import partial

import pytest

from support.model_server import chat_stream, error_reply, tool_call
from support.patience import retry
from support.playground_runs import PlaygroundRun

pytestmark = pytest.mark.slow

PATH = "specs/example.yaml"


def run(client, path=PATH, **arguments):
    return PlaygroundRun(client, path).start(**arguments)


def test_unsaved_text_is_checked_and_previewed_and_nothing_is_written(scratch, dev):
    scratch.write("specs/_shared.yaml", "types:\n  Tone: {fields: {name: string}}\n")
    saved = scratch.spec("example", "imports: [_shared.yaml]\ndeps: {tone: Tone}\ninstructions: Old.").read_text()
    client = dev().client

    broken = "# 🙂\ninstrucions: Hi.\n" + saved
    analysis = client.post("/analysis", json={"drafts": {PATH: broken}, "agent": PATH}).json()
    [found] = analysis["diagnostics"]
    assert (found["code"], found["line"], found["from"], found["to"]) == ("unknown-key", 2, 5, 16)
    assert analysis["agents"] == {}

    def instructions(drafts, deps):
        return client.post("/preview", json={"path": PATH, "drafts": drafts, "deps_json": deps}).json()["instructions"]

    drafts = {
        PATH: saved.replace("Old.", "Be {{ deps.tone.word }}."),
        "specs/_shared.yaml": "types:\n  Tone: {fields: {word: string}}\n",
    }
    assert instructions({}, "{}") == "Old."
    assert instructions(drafts, '{"tone": {"word": "brief"}}') == "Be brief."
    assert [entry.name for entry in scratch.root.iterdir()] == ["specs"]
    assert (scratch.root / PATH).read_text() == saved


def test_the_picture_has_models_bundles_sub_agents_and_approvals(scratch, dev):
    scratch.spec("helper", "description: Helps.\ntools:\n  pay: {description: Pays., external: true, approval: true}")
    scratch.spec(
        "example",
        """
        model: [openai-chat:first, openai-chat:second]
        tools:
          ask: {agent: helper}
        capabilities:
          - id: orders
            tools:
              find: {description: Finds., external: true}
        """,
    )

    def outline(box):
        return [box["kind"], box["name"], *filter(None, [box["approval"]]), *map(outline, box["children"])]

    [shown] = dev().client.post("/analysis", json={"agent": PATH}).json()["agents"].values()
    assert outline(shown["picture"]) == [
        "agent",
        "example",
        ["model", "openai-chat:first"],
        ["model", "openai-chat:second"],
        ["sub-agent", "ask", ["model", "openai-chat:stub"], ["tool", "pay", "true"]],
        ["bundle", "orders", ["tool", "find"]],
    ]


def test_runs_and_previews_follow_the_users_python(scratch, dev, model):
    scratch.spec("example", "tools:\n  word: {description: A word., python: words:word, prepare: words:prepare}")
    code = """
        from dataclasses import replace
        def word(): print("noise"); return "{0}"
        def prepare(ctx, tool): return replace(tool, description="{0}")
        """
    client = dev().client

    def expect_description(word):
        shown = client.post("/preview", json={"path": PATH}).json()
        assert shown["kind"] == "preview" and shown["tools"][0]["description"] == word

    for word in ("one", "two"):
        scratch.write("words.py", code.format(word))
        model.script(chat_stream(tool_calls=[tool_call("word")]), chat_stream("Done."))
        assert [event["text"] for event in run(client, prompt="Go.") if event["kind"] == "tool-result"] == [word]
        retry(partial(expect_description, word))


def test_an_unfit_result_can_be_given_again(scratch, dev, model):
    scratch.spec("example", "tools:\n  count: {description: Counts., returns: integer, external: true}")
    model.script(error_reply(503), chat_stream(tool_calls=[tool_call("count")]), chat_stream("Done."))
    counting = PlaygroundRun(dev().client)
    events = counting.start(prompt="Go.")
    assert [event["cause"] for event in events if event["kind"] == "retry"] == ["transport"]
    assert events[-1]["pending"][0]["kind"] == "external"
    *_, refused = counting.answer({"call_count": {"choice": "return", "text": "many"}})
    assert refused["kind"] == "paused" and "integer" in refused["message"]
    *_, usage, result = counting.answer({"call_count": {"choice": "return", "text": "9007199254740993"}})
    assert (usage["input_tokens"], result["text"]) == (20, "Done.")
    assert model.requests[-1].json["messages"][-1]["content"] == "9007199254740993"


def test_failures_are_one_line(scratch, dev):
    scratch.spec("example", "model: anthropic:claude-sonnet-5-5\ndeps: {count: {type: integer, default: 1}}")
    scratch.spec("broken", "instrucions: Hi.")
    client = dev().client
    for arguments, expected in [
        ({"prompt": "Go.", "model": "nobody:model"}, "nobody"),
        ({"prompt": "Go.", "deps_json": '{"count": "x"}'}, "Check the deps: count"),
        ({}, "Write a prompt"),
        ({"prompt": "Go.", "path": "specs/broken.yaml"}, "specs/broken.yaml:1: a spec has no key"),
    ]:
        failure = run(client, **arguments)[-1]
        assert failure["kind"] == "error" and expected in failure["message"] and "\n" not in failure["message"]


def test_a_missing_key_is_named(scratch, dev, model):
    scratch.spec("example", f"model: {{name: 'openai-chat:stub', base_url: '{model.base_url}', api_key_env: SHOP_KEY}}")
    failure = run(dev().client, prompt="Go.")[-1]
    assert failure["kind"] == "error" and "SHOP_KEY" in failure["message"] and "\n" not in failure["message"]
    assert model.requests == []


@pytest.mark.parametrize("ending", ["stop", signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stuck_in_a_tool_ends_with_the_server(scratch, dev, model, ending):
    scratch.spec("example", "tools:\n  wait: {description: Waits., python: stuck:wait}")
    scratch.write(
        "stuck.py",
        f"""
        import threading, urllib.request
        def wait():
            with urllib.request.urlopen("{model.url}/held"):
                threading.Event().wait()
        """,
    )
    model.script(chat_stream(tool_calls=[tool_call("wait")]), chat_stream("Never ends.", stall_after=1))
    playground = dev()
    (stuck := PlaygroundRun(playground.client)).start(prompt="Go.", until=["call-state"])
    assert model.wait_for_requests(2, timeout=120)
    if ending == "stop":
        stuck.post("stop")
        assert stuck.wait()[-1]["kind"] == "stopped"
    else:
        playground.process.send_signal(ending)
        assert playground.process.wait(60) == (0 if ending == signal.SIGINT else -ending)
    assert model.wait_until_disconnected(timeout=60)


def test_an_input_without_fields_is_previewed(scratch, dev):
    scratch.spec("example", "input: list of string\nprompt: Got {{ input | join }}")
    client = dev().client
    for given, shown in [('["a", "b"]', "Got ab"), ("{}", "Got <input[0]>")]:
        assert shown in client.post("/preview", json={"path": PATH, "drafts": {}, "input_json": given}).text
