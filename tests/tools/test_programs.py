"""`command` and `value` tools."""

import asyncio
import json
import shlex
import subprocess
import sys
import time

import pytest

from agentc_runtime import RetryPromptPart, ToolError
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.openapi import called

KEY = "key-4711-private"
TEXT = "{{ args.text }}"


@pytest.fixture(autouse=True)
def _policy(scratch, monkeypatch):
    allowed = [f"KEY=* {shlex.quote(sys.executable)} *", "sh -c *", "echo *", "no-such-program", "cat *text*"]
    scratch.write("agentc.toml", f"[policy]\ncommands = {json.dumps(allowed)}")
    monkeypatch.setenv("SHOP_KEY", KEY)


def spec(params=None, **keys):
    tool = {"description": "Act.", "params": params or {"text": "string"}, **keys}
    return f"deps: {{key: {{type: secret, env: SHOP_KEY}}}}\ntools: {json.dumps({'act': tool})}"


def answer(module, text="x"):
    return called(module.agent, "act", {"text": text})


def python(code, *arguments):
    return [sys.executable, "-S", "-c", f"import json, os, sys; {code}", *arguments]


def test_a_value_is_one_argument_and_only_listed_variables_arrive(scratch):
    run = python("print(json.dumps([sys.argv[1:], sys.stdin.read(), dict(os.environ), os.getcwd()]))", "--", TEXT)
    module = scratch.agent(spec(command={"run": run, "stdin": TEXT, "env": {"KEY": "{{ deps.key }}"}}, returns="json"))
    for text in ["a b; $(c) 'd' *", "", "-rf", "订\n单"]:
        arguments, stdin, env, folder = answer(module, text).content
        assert (arguments, stdin, folder) == (["--", text], text, str(scratch.root.resolve()))
    assert env["KEY"] == "[secret]" and "SHOP_KEY" not in env


def test_a_value_cannot_become_an_option(scratch):
    module = scratch.agent(spec(command=["echo", TEXT, f"--name={TEXT}"]))
    assert answer(module, "a").content == "a --name=a\n"
    assert all(isinstance(answer(module, text), RetryPromptPart) for text in ["-n", "a\0", "a" * 3_000_000])


def test_failures(scratch):
    command = {"run": python("exec(sys.argv[1])", TEXT), "env": {"KEY": "{{ deps.key }}"}}
    module = scratch.agent(spec(command=command, returns="integer"))
    assert answer(module, "print(3)").content == 3
    failed = answer(module, "sys.exit('bad ' + os.environ['KEY'])")
    assert (failed.outcome, failed.content) == ("failed", "The program ended with status 1. bad [secret]")
    assert "not what the tool declares" in answer(module, "print('three')").content
    assert "more than 200,000 bytes" in answer(module, "while True: print('y' * 999)").content


def test_a_missing_program_ends_the_run(scratch):
    with pytest.raises(ToolError, match="'no-such-program' cannot be started"):
        answer(scratch.agent(spec(command=["no-such-program"])))


@pytest.mark.parametrize("how", ["timeout", "cancel"])
def test_stopping_a_program_stops_its_children(scratch, how):
    script, beats = "(while true; do echo >> beats; sleep 0.02; done) & wait", scratch.root / "beats"
    module = scratch.agent(spec(command=["sh", "-c", script], timeout=1 if how == "timeout" else 60))

    async def cancel():
        task = asyncio.create_task(module.agent.run("Go.", model=ScriptedModel([call("act", text="x")])))
        while not (beats.exists() or task.done()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])

    if how == "timeout":
        assert "may or may not have taken effect" in answer(module).content
    else:
        asyncio.run(cancel())
    before = beats.read_text()
    time.sleep(0.2)
    assert beats.read_text() == before


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"command": ["ls"]}, "does not allow this command"),
        ({"command": ["cat", TEXT]}, "does not allow this command"),
        ({"command": {"run": ["echo"], "env": {"LD_PRELOAD": "x"}}}, "does not allow this command"),
        ({"command": [TEXT]}, "fixed text"),
        ({"command": f"echo {TEXT}"}, "no shell reads this"),
        ({"command": []}, "names no program"),
        ({"value": "{{ deps.key }}"}, "is a secret"),
        ({"value": []}, "cannot be told"),
        ({"value": "{{ calls.act | length }}"}, "has to state its type"),
        ({"value": TEXT, "returns": "integer"}, "the result of 'act'"),
        ({"value": {"n": 1}, "when": "calls.act | selectattr('result.m') | list"}, "'m'"),
    ],
)
def test_mistakes(scratch, keys, words):
    scratch.spec("mistaken", spec(**keys))
    result = scratch.agentc("build", "--no-typecheck")
    assert result.exit_code == 1 and words in result.output, result.output


def test_a_value_has_the_type_that_it_is_written_with(scratch):
    value = {
        "each": "{{ args.total / args.people }}",
        "notes": [{"text": "for {{ args.people }}"}],
        "asked": "{{ args }}",
    }
    module = scratch.agent(spec({"total": "number", "people": "integer"}, value=value))
    args = {"total": 9.0, "people": 2}
    assert called(module.agent, "act", args).content == {"each": 4.5, "notes": [{"text": "for 2"}], "asked": args}


def test_a_value_with_a_stated_type_reads_earlier_calls(scratch):
    module = scratch.agent(spec(value="{{ calls.act | length }}", returns="integer"))
    model = ScriptedModel([call("act", text="a"), call("act", text="b"), "Done."])
    assert module.agent.run_sync("Go.", model=model).messages[4].parts[0].content == 1


def test_an_agent_imports_only_the_kinds_that_it_uses(scratch):
    scratch.agent(spec(http={"url": "https://shop.example"}))
    code = "import sys, generated.example; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=scratch.root, capture_output=True, text=True, check=True)
    loaded = {name.removeprefix("agentc_runtime._tools.") for name in done.stdout.split()}
    assert "http" in loaded and not loaded & {"auth", "command", "process", "value", "multipart"}


def test_both_kinds_are_steps_of_a_workflow_that_passes_the_type_checker(scratch):
    scratch.write(
        "specs/flow.yaml",
        """
tools:
  say: {params: {n: integer}, command: [echo, "{{ args.n }}"], returns: integer}
  double: {params: {n: integer}, value: {twice: "{{ args.n * 2 }}"}}
steps:
  - {id: said, tool: say, args: {n: 4}}
  - {id: doubled, tool: double, args: {n: "{{ steps.said }}"}}
  - {return: "It is {{ steps.doubled.twice }}."}
""",
    )
    built = scratch.agentc("build")
    assert built.exit_code == 0, built.output
    assert scratch.agentc("run", "flow", "Go.").stdout == "It is 8.\n"
