"""Handoffs, on the specs of the golden case."""

import asyncio
import json
import shutil
from dataclasses import replace

import pytest

from agentc_runtime import (
    Approve,
    Deny,
    FinalResultEvent,
    HandoffEvent,
    InputRefused,
    ModelRequest,
    PartialOutputEvent,
    Paused,
    Return,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UsageLimitExceeded,
    dump_messages,
    load_messages,
)
from agentc_runtime.testing import ScriptedModel
from support.examples import ROOT

SEATS, LOUNGE, BACK = (ToolCallPart(f"transfer_to_{name}") for name in ("seats", "lounge", "front_desk"))
MOVE = ToolCallPart("move", {"seat": "3A"})
MOVED = ToolCallPart("final_result_Moved", {"seat": "3A"})
GREETING = ToolCallPart("final_result", {"greeting": "Hello."})
DIRECTIONS = ToolCallPart("final_result", {"directions": "Upstairs."})


@pytest.fixture
def project(scratch):
    shutil.copytree(ROOT / "tests/golden/handoffs/specs", scratch.root / "specs")
    assert scratch.build() == []
    return scratch


@pytest.fixture
def desk(project):
    return project.load("generated.front_desk")


def run(desk, *script, prompt="Hi", history=(), **deps):
    model = ScriptedModel(script)
    result = desk.agent.run_sync(prompt, deps=desk.Deps(traveller="Ada", **deps), model=model, history=history)
    return result, model.requests


def instructions(requests):
    return [request.parameters.instructions for request in requests]


def outcomes(result):
    parts = (part for message in result.messages for part in message.parts)
    return [(part.tool_name, part.outcome) for part in parts if isinstance(part, ToolReturnPart)]


def test_the_other_agent_answers_under_its_own_prompts_and_tools(desk):
    result, (first, second) = run(desk, SEATS, MOVED)
    assert result.output == desk.Moved(seat="3A")
    assert first.parameters.tools[0].description.endswith("Changes seats.")
    assert second.parameters.instructions == "Find Ada a seat."
    assert [tool.name for tool in second.parameters.tools][:2] == ["move", "transfer_to_front_desk"]
    parts = [part for message in second.messages for part in message.parts]
    assert [part.content for part in parts if isinstance(part, SystemPromptPart)] == ["You are the seat desk."]
    assert parts[1].content == "Hi"


def test_parse_output_reads_the_output_of_any_agent(desk):
    text = '{"kind": "LoungeOutput", "value": {"directions": "Up."}}'
    assert desk.agent.parse_output(text) == desk.LoungeOutput(directions="Up.")
    assert desk.agent.parse_output('{"kind": "FrontDeskOutput", "value": {"greeting": "Hi"}}').greeting == "Hi"


def test_an_agent_gets_its_deps_back_with_the_conversation(desk):
    result, requests = run(desk, SEATS, BACK, LOUNGE, DIRECTIONS, gold=True)
    assert instructions(requests) == ["Greet Ada.", "Find Ada a seat.", "Greet Ada.", "The lounge is on floor 2."]
    assert result.output == desk.LoungeOutput(directions="Upstairs.")


def test_the_first_agents_limits_end_a_circle(desk):
    with pytest.raises(UsageLimitExceeded, match="requests is 6"):
        run(desk, *[SEATS, BACK] * 4)


def test_the_next_turn_starts_with_the_holder_only_while_its_when_holds(desk):
    history = load_messages(dump_messages(run(desk, LOUNGE, DIRECTIONS, gold=True)[0].messages))
    assert instructions(run(desk, DIRECTIONS, history=history, gold=True)[1]) == ["The lounge is on floor 2."]
    assert instructions(run(desk, GREETING, history=history)[1]) == ["Greet Ada."]
    with pytest.raises(InputRefused, match="Nobody smokes"):
        run(desk, history=history, prompt="May I smoke?", gold=True)


@pytest.mark.parametrize("route", [("front_desk", "os"), ("lounge",), ("front_desk", "lounge", "seats")])
def test_a_history_cannot_name_an_agent_out_of_reach(desk, route):
    history = run(desk, SEATS, MOVED)[0].messages
    history[2] = ModelRequest([replace(history[2].parts[0], handoff=route)])
    assert instructions(run(desk, GREETING, history=history)[1]) == ["Greet Ada."]


def test_the_first_transfer_wins_and_an_output_wins_over_both(desk):
    result, _ = run(desk, [LOUNGE, SEATS], DIRECTIONS, gold=True)
    assert outcomes(result)[:2] == [("transfer_to_lounge", "success"), ("transfer_to_seats", "skipped")]
    result, _ = run(desk, [SEATS, GREETING])
    assert (result.output.greeting, outcomes(result)[0]) == ("Hello.", ("transfer_to_seats", "skipped"))


def test_an_input_check_of_the_other_agent_fails_the_transfer(desk):
    result, _ = run(desk, LOUNGE, GREETING, prompt="May I smoke?", gold=True)
    assert outcomes(result)[0] == ("transfer_to_lounge", "failed")


def test_a_pause_resumes_in_the_agent_that_took_over_and_holds_back_its_transfer(desk):
    paused, _ = run(desk, SEATS, [BACK, MOVE], token="hunter2hunter2")
    assert "hunter2" not in paused.to_json()
    paused = Paused.from_json(paused.to_json())
    (call,) = paused.pending
    assert (paused.agent, call.agent, call.tool_name) == ("front_desk", "seats", "move")
    model = ScriptedModel([GREETING])
    result = desk.agent.resume_sync(paused, {call.tool_call_id: Deny()}, deps=desk.Deps(traveller="Ada"), model=model)
    assert outcomes(result)[1:3] == [("transfer_to_front_desk", "success"), ("move", "denied")]
    assert instructions(model.requests) == ["Greet Ada."]


def test_a_secret_that_only_the_other_agent_has_stays_hidden(scratch, monkeypatch):
    monkeypatch.setenv("VAULT_KEY", "hunter2hunter2")
    tools = "tools: {peek: {description: Look., external: true}}"
    scratch.spec("vault", f"deps: {{key: {{type: secret, env: VAULT_KEY}}}}\n{tools}")
    agent = scratch.agent("handoffs: [vault]").agent
    model = ScriptedModel([ToolCallPart("transfer_to_vault"), ToolCallPart("peek", {}, "1"), "Done."])
    result = agent.resume_sync(agent.run_sync("Hi", model=model), {"1": Return("hunter2hunter2")}, model=model)
    assert result.output == "Done."
    assert "hunter2" not in dump_messages(result.messages)


def test_calls_of_a_tool_of_the_same_name_do_not_count_for_another_agent(scratch):
    verify = "tools:\n  verify: {description: Verify., approval: true, python: 'shop:verify'}\n"
    scratch.write("shop.py", "def verify() -> bool:\n    return True\n")
    scratch.spec("bank", verify + "  pay: {description: Pay., external: true, when: calls.verify | length > 0}")
    agent = scratch.agent(verify + "handoffs: [bank]").agent
    model = ScriptedModel([ToolCallPart("verify", {}, "1"), ToolCallPart("transfer_to_bank"), "No."])
    agent.resume_sync(agent.run_sync("Hi", model=model), {"1": Approve()}, model=model)
    assert [tool.name for tool in model.requests[-1].parameters.tools] == ["verify"]


def test_the_run_hooks_of_each_agent_enclose_the_rest_with_its_own_deps(scratch):
    hooks = """
        from agentc_runtime import Capability

        class Sign(Capability):
            async def after_run(self, ctx, result):
                return f"{result} {ctx.deps.name}"
    """
    scratch.write("hooks.py", hooks)
    sign = "deps: {name: string}\ncapabilities: [{python: 'hooks:Sign'}]\n"
    scratch.spec("inner", sign)
    module = scratch.agent(sign + "handoffs: {inner: {deps: {name: \"'Bo'\"}}}")
    model = ScriptedModel([ToolCallPart("transfer_to_inner"), "Yours,"])
    assert module.agent.run_sync("Hi", deps=module.Deps(name="Al"), model=model).output == "Yours, Bo Al"


def test_a_stream_says_who_took_over_and_gives_the_first_agents_types(desk):
    async def events():
        model = ScriptedModel([SEATS, MOVED])
        async with desk.agent.stream("Hi", deps=desk.Deps(traveller="Ada"), model=model) as stream:
            return [(event, json.loads(stream.dump_event(event))) async for event in stream]

    last = {type(event): (event, data) for event, data in asyncio.run(events())}
    assert last[HandoffEvent][1] == {"kind": "handoff", "step": 1, "agent": "seats", "previous": "front_desk"}
    assert last[PartialOutputEvent][0].output == desk.PartialMoved(seat="3A")
    for kind in (PartialOutputEvent, FinalResultEvent):
        assert last[kind][1]["output"] == {"kind": "Moved", "value": {"seat": "3A"}}


def test_a_caller_gets_the_output_of_whoever_took_over(project):
    agent = project.agent("tools: {ask: {description: Ask., agent: front_desk, deps: {traveller: \"'Ada'\"}}}").agent
    result = agent.run_sync("Hi", model=ScriptedModel([ToolCallPart("ask", {"prompt": "Hi"}), SEATS, MOVED, "Done."]))
    assert result.messages[2].parts[0].content == {"kind": "Moved", "value": {"seat": "3A"}}


def test_spec_tests_follow_a_handoff(project):
    result = project.agentc("test")
    assert (result.exit_code, "2 passed" in result.output) == (0, True), result.output


def test_an_edit_rebuilds_those_that_reach_the_agent_at_any_remove(project):
    lounge = project.root / "specs/lounge.yaml"
    lounge.write_text(lounge.read_text().replace("directions", "way"))
    assert project.build() == []
    assert project.load("generated.seats").LoungeOutput(way="Up.").way == "Up."


def test_no_agent_of_a_circle_is_written_while_one_is_broken(scratch):
    scratch.spec("a", "handoffs: [b]\nmodel_settings: {tool_choice: [nothing]}")
    scratch.spec("b", "handoffs: [a]")
    assert {(found["file"], found["severity"]) for found in scratch.build()} == {("specs/a.yaml", "error")}
    assert not (scratch.root / "generated/b").exists()


def test_a_spec_test_needs_none_of_the_other_agents_python_objects(scratch):
    scratch.write("shop.py", "class Client:\n    pass\n")
    deps = "deps: {client: {python: 'shop:Client'}}\n"
    scratch.spec("inner", deps)
    test = "tests: {passes: {prompt: Hi, script: [{call: transfer_to_inner}, {output: Done.}]}}"
    scratch.spec("outer", f"{deps}handoffs: [inner]\n{test}")
    result = scratch.agentc("test")
    assert (result.exit_code, "1 passed" in result.output) == (0, True), result.output


def test_text_lists_and_types_of_one_name_make_one_typed_output(scratch):
    scratch.spec("one", "types: {Note: {fields: {text: string}}}\noutput: list of Note\nhandoffs: [two]")
    scratch.spec("two", "types: {Note: {fields: {day: date}}}\noutput: Note\nhandoffs: [first]")
    scratch.spec("first", 'input: {name: string}\nprompt: "{{ input.name }}"\nhandoffs: [one]')
    assert [found["code"] for found in scratch.build()] == ["invalid-handoff"]
    scratch.spec("two", "types: {Note: {fields: {day: date}}}\noutput: Note")
    assert scratch.build(typecheck=True) == []
    first = scratch.load("generated.first")
    calls = [ToolCallPart("transfer_to_one"), ToolCallPart("transfer_to_two")]
    model = ScriptedModel([*calls, *[ToolCallPart("final_result", {"day": "2020-01-02"})] * 2])
    result = first.agent.run_sync(first.Input(name="Ada"), model=model)
    assert isinstance(result.output, first.TwoNote)
    assert first.agent.run_sync("Again", history=result.messages, model=model).output == result.output
    assert first.agent.parse_output('[{"text": "a"}]') == [first.Note(text="a")]
    assert first.agent.parse_output('"Hi"') == "Hi"
