"""The command line on a workflow."""

import json

import pytest

from support.model_server import ModelServer, chat_reply, tool_call
from support.review_workflow import NOTES, REVIEW, TRIAGE

INPUT = '{"body": "Where is A1?"}'


def answer(request):
    if tools := request.json.get("tools"):
        return chat_reply(tool_calls=[tool_call(tools[0]["function"]["name"], TRIAGE)])
    return chat_reply(json.dumps(TRIAGE) if "Sort mail" in json.dumps(request.json) else "It is on its way.")


@pytest.fixture
def model(scratch, monkeypatch):
    scratch.spec("review", REVIEW)
    scratch.write("notes.py", NOTES)
    with ModelServer(default=answer) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def test_one_resume_gives_the_approvals_and_the_answer(scratch, model):
    paused = scratch.agentc("run", "review", "--input", INPUT)
    assert paused.exit_code == 3, paused.output
    assert "agreed: review asks: Send this?\n    It is on its way." in paused.stderr
    assert "--approve --result VALUE" in paused.stderr
    (file,) = map(str, scratch.root.glob("*.paused.json"))
    assert "Add --approve" in scratch.agentc("resume", file, "--result", "yes").stderr
    assert scratch.agentc("resume", file, "--approve", "--result", "perhaps").exit_code == 1
    done = scratch.agentc("resume", file, "--approve", "--result", "yes")
    assert json.loads(done.stdout) == {"reply": "It is on its way.", "agreed": True}
    assert len(model.requests) == 2


def test_answers_at_the_terminal_are_read_as_the_step_needs_them(scratch):
    scratch.spec("inner", "steps: [{id: price, ask: 'Price?'}]")
    scratch.spec(
        "outer",
        """
        steps:
          - {id: a, agent: inner, prompt: Go}
          - {id: b, ask: 'Count?', returns: integer}
          - return: '{{ steps.a }} {{ steps.b + 1 }}'
        """,
    )
    result = scratch.agentc("run", "outer", "Go", input="1.50\nmany\n2\n", terminal=True)
    assert result.stdout.endswith("1.50 3\n"), result.output
    assert "inner asks: Price?" in result.stderr


def test_a_chat_goes_on_in_the_main_thread(scratch, model):
    scratch.spec("talk", "agents: {a: {instructions: Talk.}}\nsteps: [{agent: a, thread: main}]")
    assert scratch.agentc("chat", "talk", input="One\nTwo\n").stdout == "It is on its way.\n" * 2
    said = [message["content"] for message in model.requests[1].json["messages"]]
    assert said == ["Talk.", "One", "It is on its way.", "Two"]


def test_a_batch_leaves_a_pause_file_that_resumes(scratch, model):
    scratch.write("in.jsonl", f'{{"input": {INPUT}}}\n')
    result = scratch.agentc("batch", "review", "in.jsonl", "--output", "out.jsonl")
    assert "paused" in json.loads((scratch.root / "out.jsonl").read_text()), result.output
    (file,) = map(str, scratch.root.rglob("*.paused.json"))
    assert json.loads(scratch.agentc("resume", file, "--approve", "--result", "no").stdout)["agreed"] is False
    assert len(model.requests) == 2


def test_render_shows_the_outline_and_any_agent_step_and_sends_nothing(scratch, model):
    first = scratch.agentc("render", "review").stdout
    assert "match steps.triage.topic\n  spam:\n    return " in first
    assert "  first: tool note (needs approval)" in first
    assert "Sort mail for support." in first and "<input.body>" in first
    later = json.loads(scratch.agentc("render", "review", "--step", "reply", "--json").stdout)
    assert (later["step"], later["user_message"]) == ("reply", "Round 1: <steps.codes[0]>")
    assert "did you mean 'reply'?" in scratch.agentc("render", "review", "--step", "repli").stderr
    assert model.requests == []


def test_render_reaches_a_narrowed_union_and_a_loops_item(scratch, model):
    scratch.spec(
        "trip",
        """
        types: {NoFlight: {fields: {reason: string}}, Flight: {fields: {stops: list of string, day: date}}}
        agents:
          find: {output: NoFlight or Flight}
          tell: {instructions: Tell.}
        steps:
          - {id: offer, agent: find, prompt: "{{ prompt }}"}
          - {return: Nothing., when: steps.offer is NoFlight}
          - for_each: steps.offer.stops
            as: stop
            steps: [{agent: tell, prompt: "{{ stop }} on {{ steps.offer.day }}"}]
          - return: Done.
        """,
    )
    result = scratch.agentc("render", "trip", "--step", "tell")
    assert "<stop> on 2000-01-01" in result.stdout, result.output
