"""The commands and the build take a workflow as they take an agent."""

import json
import subprocess

import pytest
import yaml
from jsonschema_rs import Draft7Validator

POEM = """
    model: openai-chat:stub
    agents:
      poet:
        instructions: Write a poem.
    steps:
      - id: poem
        agent: poet
        prompt: "{{ prompt }}"
"""


def test_run_and_batch(scratch):
    scratch.spec("loud", "input: {word: string}\nsteps: [{return: '{{ input.word | upper }}'}]")
    assert scratch.agentc("run", "loud", "--input", '{"word": "a"}').stdout == "A\n"
    scratch.write("words.jsonl", '{"input": {"word": "b"}}\n')
    assert scratch.agentc("batch", "loud", "words.jsonl", "--output", "out.jsonl").exit_code == 0
    assert json.loads((scratch.root / "out.jsonl").read_text())["output"] == "B"


def test_batch_finds_a_variable_that_a_step_will_lack(scratch):
    scratch.spec(
        "poem", POEM.replace("instructions:", "deps: {form: {type: string, env: NO_FORM}}\n        instructions:")
    )
    scratch.write("rows.jsonl", '{"prompt": "b"}\n')
    assert "NO_FORM" in scratch.agentc("batch", "poem", "rows.jsonl", "--output", "out.jsonl").stderr


def test_render_calls_no_tool(scratch):
    scratch.write("kit.py", "def mark() -> None:\n    open('marked', 'w').close()\n")
    scratch.spec("marking", "tools: {mark: {python: 'kit:mark'}}\nsteps: [{tool: mark}, {return: Done.}]")
    scratch.agentc("render", "marking", "Go.")
    assert not (scratch.root / "marked").exists()


def test_diff_sees_a_new_pause_and_a_change_in_a_local_agent(scratch):
    scratch.spec("poem", POEM)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a"],
    ):
        subprocess.run(["git", *command], cwd=scratch.root, check=True, capture_output=True)
    scratch.spec("poem", POEM.replace("a poem", "a song") + "      - {id: title, ask: Title?}\n")
    report = scratch.agentc("diff", "HEAD").stdout
    assert "can now pause" in report
    assert "Write a song." in report


def test_the_module_of_a_local_agent_follows_its_file(scratch):
    scratch.spec("poem", POEM)
    assert scratch.build() == []
    module = scratch.root / "generated/poem__poet/__init__.py"
    module.unlink()
    assert scratch.build() == []
    assert module.exists()
    scratch.spec("poem", POEM.replace("agent: poet", "agent: poe"))
    assert scratch.build() != []
    assert module.exists()
    scratch.spec("poem", POEM.replace("poet", "bard"))
    assert scratch.build() == []
    assert not module.parent.exists()


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("steps: [{agent: a, on_error: skip}, {match: a, cases: {b: [{value: 1}]}, on_error: [{fail: c}]}]", True),
        ("model: a:b\nagents: {a: {instructions: b}}\nsteps: [{if: a, then: [{return: {a: b}}], else: []}]", True),
        ("steps: [{agent: a, next: b}]", False),
        ("steps: [{agent: a, on_error: ignore}]", False),
        ("instructions: a\nsteps: [{agent: a}]", False),
        ("model: a:b\nagents: {}", False),
        ("instructions: a", False),
    ],
)
def test_the_editor_schema(scratch, text, is_valid):
    assert Draft7Validator(json.loads(scratch.agentc("schema").stdout)).is_valid(yaml.safe_load(text)) == is_valid


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("        prompt:", "      prompt:", "indentation"),
        ("        instructions:", "      instructions:", "indentation"),
        ("        prompt:", "        promt:", "unknown-key"),
        ("        prompt:", "        next: poem\n        prompt:", "unknown-key"),
        ("        prompt:", "        instructions: Rhyme.\n        prompt:", "unknown-key"),
        ("        prompt:", "        model: openai-chat:other\n        prompt:", "unknown-key"),
        ("    steps:", "    instructions: Rhyme.\n    steps:", "unknown-key"),
        ("    steps:", "    timeout: 5s\n    steps:", "unknown-key"),
        ("    steps:", "    stesp:", "unknown-key"),
    ],
)
def test_indentation_is_blamed_only_where_it_is_at_fault(scratch, old, new, code):
    scratch.spec("poem", POEM.replace(old, new))
    assert [found["code"] for found in scratch.build()] == [code]
