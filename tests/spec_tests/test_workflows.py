"""The tests of a workflow: given steps, scripts, the tools of its agents, and `steps` in `expect`."""

import json

from support.model_server import ModelServer, chat_reply

SPEC = """\
model: ollama:qwen3
types:
  Found: {fields: {price: integer}}
  Nothing: {fields: {reason: string}}
tools:
  book: {description: Book it., params: {price: integer}, returns: string, approval: true, python: "absent:book"}
agents:
  finder:
    instructions: Find it.
    output: Found or Nothing
    tools:
      look: {description: Look., params: {place: string}, returns: integer, approval: true, python: "absent:look"}
      phone: {description: Phone., returns: string, external: true}
  north: {instructions: North.}
  south: {instructions: South.}
steps:
  - {id: offer, agent: finder, prompt: "{{ prompt }}"}
  - {return: nothing, when: steps.offer is Nothing}
  - parallel:
      - {id: up, agent: north, prompt: Go.}
      - {id: down, agent: south, prompt: Go., on_error: [value: lost]}
  - repeat: 2
    until: steps.sure
    steps:
      - {id: sure, ask: "Sure?", returns: boolean}
      - if: not steps.sure
        then: [{id: doubt, value: "{{ loop.index }}"}]
  - {id: booked, tool: book, args: {price: "{{ steps.offer.price }}"}}
tests:
"""
GIVEN = "offer: {price: 5}, up: a, down: b"


def run(scratch, **tests):
    scratch.spec("a", SPEC + "".join(f"  {name}: {{prompt: Go., {keys}}}\n" for name, keys in tests.items()))
    return scratch.agentc("test")


def test_steps_are_given_scripted_and_read(scratch):
    result = run(
        scratch,
        early="steps: {offer: {reason: Full.}}, expect: [steps.offer is Nothing, steps.up is none]",
        rounds=f"steps: {{{GIVEN}, booked: ok}}, step_cases: [{{step: sure, result: false}}, {{step: sure, result: "
        "true}], expect: [steps.sure, steps.doubt is none, steps.booked == 'ok', calls.book | length == 0]",
        failure="steps: {offer: {price: 5}, up: a, sure: false, booked: ok}, step_cases: [{step: down, fails: Off.}], "
        "expect: [steps.down == 'lost', steps.doubt == 2]",
        scripted="steps: {sure: true}, tools: {look: 5, phone: Hello, book: ok}, approve: true, script: ["
        "{agent: south, output: S}, {output: N}, {call: look, args: {place: x}}, {call: phone}, {output: {price: 5}}],"
        " expect: [steps.up == 'N', steps.down == 'S', 'calls.book[0].args.price == 5']",
        denied=f"steps: {{{GIVEN}, sure: true}}, approve: false, fails: was denied",
    )
    assert (result.exit_code, "warning" in result.output) == (0, False), result.output
    assert "5 passed" in result.output


def test_what_a_test_lacks_is_named(scratch):
    output = run(
        scratch,
        unanswered=f"steps: {{{GIVEN}}}",
        unrecorded="steps: {offer: {price: 5}, up: a}",
        inner="approve: true, script: [{call: look, args: {place: x}}, {output: {price: 5}}]",
        own=f"steps: {{{GIVEN}, sure: true}}, approve: true",
        unused="steps: {offer: {reason: Full.}, up: a}, expect: [steps.up == 'a']",
        left="script: [{output: {reason: Full.}}, {output: Hello}]",
        passes="steps: {offer: {reason: Full.}}, fails: Oh",
    ).output
    for words in (
        """The step 'sure' asks "Sure?", and the test has no answer.""",
        "The agent 'south' needs a reply, and this test has no recording.",
        "A step calls 'look' with",
        "A step calls 'book' with",
        "the step 'up' never took this value",
        "Expected steps.up == 'a'",
        "no agent took the reply on line",
        "Expected the run to fail",
        "0 passed, 7 failed",
    ):
        assert words in output, output


def test_a_build_holds_a_test_to_the_steps(scratch):
    mistakes = {
        "steps: {sure: maybe}": "the value of 'sure' does not fit",
        "steps: {ofer: 1}": "no step has the id 'ofer'",
        "steps: {doubt: 1}": "a test cannot replace 'doubt'",
        "step_cases: [{step: up, index: 2, result: a}]": "so it has no index",
        "tools: {look: many}": "the result of 'look' does not fit",
        "script: [output: 3]": "this fits no agent",
        "script: [{agent: east, output: a}]": "no step runs the agent 'east'",
        "expect: [steps.nope]": "no step has the id 'nope'",
    }
    scratch.spec("a", SPEC + "".join(f"  t{at}: {{prompt: Go., {keys}}}\n" for at, keys in enumerate(mistakes)))
    found = {each["line"]: each["message"] for each in scratch.build()}
    for line, words in enumerate(mistakes.values(), SPEC.count("\n") + 1):
        assert words in found.get(line, ""), found


def test_the_workflow_template_passes_its_test(scratch):
    assert scratch.agentc("init", "--template", "workflow").exit_code == 0
    result = scratch.agentc("test")
    assert (result.exit_code, "warning" in result.output) == (0, False), result.output
    assert "announce: a draft is written again" in result.output


def test_a_recording_is_replayed_in_any_order(scratch, monkeypatch):
    scratch.spec("a", f"{SPEC}  t: {{prompt: Go., steps: {{offer: {{price: 5}}, sure: true, booked: ok}}}}\n")
    with ModelServer(chat_reply("One"), chat_reply("Two")) as server, monkeypatch.context() as patch:
        patch.setenv("OLLAMA_HOST", server.url)
        assert scratch.agentc("test", "--record").exit_code == 0
    path = "specs/_recordings/a/t.json"
    recording = json.loads((scratch.root / path).read_text())
    first, second = (each["request"] for each in recording["exchanges"])
    first["instructions"], second["instructions"] = second["instructions"], first["instructions"]
    scratch.write(path, json.dumps(recording))
    assert scratch.agentc("test").stdout == "pass a: t (recording of ollama:qwen3)\n"


def test_a_workflow_in_a_step_runs_only_the_tools_that_are_named(scratch):
    scratch.write("shouting.py", "def shout(text: str) -> str:\n    return text.upper()\n")
    tool = "{description: Shout., params: {text: string}, returns: string, python: 'shouting:shout'}"
    scratch.spec(
        "inner",
        f"model: ollama:qwen3\nagents: {{echo: {{instructions: Echo.}}}}\ntools: {{shout: {tool}}}\n"
        "steps: [{id: said, agent: echo, prompt: Go.}, {tool: shout, args: {text: '{{ steps.said }}'}}]",
    )
    scratch.spec(
        "outer",
        """\
model: ollama:qwen3
agents: {last: {instructions: End.}}
steps: [{id: said, agent: inner, prompt: Go.}, {agent: last, prompt: Go.}]
tests:
  real: {prompt: Go., real_tools: [shout], steps: {last: x}, script: [output: hi], expect: [steps.said == 'HI']}
  given: {prompt: Go., tools: {shout: no}, steps: {last: x}, script: [output: hi], expect: [steps.said == 'no']}
  neither: {prompt: Go., script: [output: hi]}
""",
    )
    output = scratch.agentc("test").output
    assert "A step calls 'shout'" in output and "2 passed, 1 failed" in output, output


def test_the_agents_of_steps_do_without_python_deps(scratch):
    scratch.write("things.py", "class Db:\n    pass\n")
    spec = SPEC.replace("types:", "deps: {db: {python: 'things:Db'}}\ntypes:")
    script = "[{call: look, args: {place: x}}, {output: {reason: Full.}}]"
    scratch.spec("a", f"{spec}  t: {{prompt: Go., tools: {{look: 0}}, approve: true, script: {script}}}\n")
    assert scratch.agentc("test").stdout == "pass a: t (script)\n"
