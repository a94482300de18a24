"""Approval and `external` tools."""

import asyncio
import json
from datetime import date

import pytest

from agentc_runtime import (
    Approve,
    Deny,
    File,
    FinalResultEvent,
    ModelRequest,
    ModelResponse,
    Paused,
    RetriesExhausted,
    Return,
    ToolCallPart,
    ToolResultEvent,
    UsageLimitExceeded,
    UserPromptPart,
)
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import Answer, assert_sendable, call, final, make_agent, outcomes, tool


@pytest.fixture
def ran():
    return []


@pytest.fixture
def agent_with(ran):
    async def look(id: int):
        ran.append(f"look {id}")

    async def pay(amount: int):
        ran.append(f"pay {amount}")
        return "paid"

    def make(pay_options=(), **options):
        gated = tool(pay, **{"approval": lambda ctx, args: args.amount > 100, **dict(pay_options)})
        return make_agent(look, gated, tool(look, name="ask", run=rt.External(), returns=rt.Codec(date)), **options)

    return make


def pause(agent, *replies):
    """Through JSON, as after a restart."""
    paused = agent.run_sync("Go.", model=ScriptedModel(replies))
    assert isinstance(paused, Paused)
    assert Paused.from_json("\ufeff" + paused.to_json()) == paused
    return Paused.from_json(paused.to_json())


def resume(agent, paused, *decisions, then=None):
    ids = [pending.tool_call_id for pending in paused.pending]
    return agent.resume_sync(
        paused, dict(zip(ids, decisions, strict=True)), model=ScriptedModel([final(1)] if then is None else then)
    )


@pytest.mark.parametrize("strategy", ["early", "graceful", "exhaustive"])
def test_siblings_run_once_and_the_gated_call_only_when_approved(agent_with, ran, strategy):
    agent = agent_with(end_strategy=strategy)
    paused = pause(agent, [call("pay", amount="500"), call("look", id=1), call("pay", amount=5)])
    assert [(p.tool_name, p.args, p.kind) for p in paused.pending] == [("pay", {"amount": 500}, "approval")]
    assert ran == ["look 1", "pay 5"]
    assert outcomes(paused.messages[-1]) == ["denied", "success", "success"]

    result = resume(agent, paused, Approve())
    assert ran == ["look 1", "pay 5", "pay 500"]
    assert (result.output, result.run_id) == (Answer(value=1), paused.run_id)
    assert (result.usage.requests, result.usage.tool_calls) == (2, 3)
    assert outcomes(result.messages[2]) == ["success"] * 3
    assert result.new_messages == result.messages
    assert_sendable(result.messages)


def test_the_model_reads_a_denial(agent_with, ran):
    agent = agent_with(retries=rt.Retries(tools=0))
    result = resume(agent, pause(agent, call("pay", amount=500)), Deny("Too much."))
    assert result.messages[2].parts[0].model_response() == "The call was denied and did not run. Too much."
    assert ran == []


def test_other_arguments_are_validated_checked_and_told_to_the_model(agent_with, ran):
    check = rt.Assertion(lambda ctx, args: "Too large." if args.amount > 1000 else None)
    agent = agent_with({"checks": [check]})
    paused = pause(agent, call("pay", amount=500))
    with pytest.raises(ValueError, match="invalid arguments: amount"):
        resume(agent, paused, Approve({"amount": "lots"}))
    assert resume(agent, paused, Approve({"amount": 5000})).messages[2].parts[0].content == "Too large."
    assert ran == []
    result = resume(agent, paused, Approve({"amount": 300}))
    assert ran == ["pay 300"]
    assert result.messages[2].parts[1].content.endswith('instead: {"amount":300}')


def test_nobody_is_asked_about_invalid_arguments(agent_with):
    result = agent_with({"approval": True}).run_sync("Go.", model=ScriptedModel([call("pay", amount="x"), final(1)]))
    assert outcomes(result.messages[2]) == ["retry"]


@pytest.mark.parametrize("strategy", ["graceful", "exhaustive"])
@pytest.mark.parametrize("output_first", [True, False])
def test_an_output_beside_a_pending_call_never_wins(agent_with, strategy, output_first):
    agent = agent_with(end_strategy=strategy, retries=rt.Retries(output=0))
    parts = [call("pay", amount=500), final(7)]
    paused = pause(agent, parts[::-1] if output_first else parts)
    assert resume(agent, paused, Deny()).output == Answer(value=1)


def test_under_early_an_output_wins_and_nothing_is_asked(agent_with, ran):
    model = ScriptedModel([[call("pay", amount=500), final(7)]])
    assert agent_with(end_strategy="early").run_sync("Go.", model=model).output == Answer(value=7)
    assert ran == []


def test_a_pending_sequential_call_holds_back_later_ones(agent_with, ran):
    agent = agent_with({"sequential": True})
    first = pause(agent, [call("look", id=1), call("pay", amount=200), call("look", id=2), call("pay", amount=300)])
    assert ran == ["look 1"]
    second = resume(agent, first, Approve(), then=[])
    assert ran == ["look 1", "pay 200", "look 2"]
    assert [pending.args for pending in second.pending] == [{"amount": 300}]
    assert outcomes(resume(agent, second, Deny()).messages[2]) == ["success", "success", "success", "denied"]


def test_an_approval_covers_one_call_only(agent_with, ran):
    agent = agent_with()
    same = ToolCallPart("pay", {"amount": 500}, "same-id")
    assert isinstance(resume(agent, pause(agent, same), Approve(), then=[same]), Paused)
    assert ran == ["pay 500"]


def test_an_external_result_is_validated(agent_with):
    agent = agent_with()
    paused = pause(agent, call("ask", id=1))
    assert paused.pending[0].kind == "external"
    for wrong, reason in [(Approve(), "waits for a result"), (Return("soon"), "invalid result")]:
        with pytest.raises(ValueError, match=reason):
            resume(agent, paused, wrong)
    for value in (date(2026, 1, 2), "2026-01-02"):
        assert resume(agent, paused, Return(value)).messages[2].parts[0].content == "2026-01-02"


def test_an_external_tool_with_approval_pauses_for_each(agent_with):
    agent = agent_with({"run": rt.External()})
    second = resume(agent, pause(agent, call("pay", amount=500)), Approve({"amount": 200}), then=[])
    assert [(pending.kind, pending.args) for pending in second.pending] == [("external", {"amount": 200})]
    assert resume(agent, second, Return("paid")).output == Answer(value=1)


def test_every_decision_is_checked_before_anything_runs(agent_with, ran):
    agent = agent_with()
    paused = pause(agent, [ToolCallPart("pay", {"amount": 500}, "a"), ToolCallPart("pay", {"amount": 600}, "b")])
    for decisions, error, reason in [
        ({"a": Approve()}, ValueError, r"none for pay \(b\)"),
        ({"a": Approve(), "b": Approve(), "c": Approve()}, ValueError, "No pending call has the id 'c'"),
        ({"a": Approve(), "b": False}, TypeError, "A decision is"),
    ]:
        with pytest.raises(error, match=reason):
            agent.resume_sync(paused, decisions, model=ScriptedModel([]))
    with pytest.raises(ValueError, match="belongs to the agent 'example'"):
        resume(agent_with(name="other"), paused, Approve(), Approve())
    assert ran == []


def test_budgets_and_limits_carry_over(agent_with):
    agent = agent_with(limits=rt.Limits(requests=1))
    with pytest.raises(UsageLimitExceeded) as caught:
        resume(agent, pause(agent, call("pay", amount=500)), Approve())
    assert caught.value.messages[-1].parts[0].content == "paid"
    agent = agent_with()
    paused = pause(agent, [call("look", id="x"), call("pay", amount=500)])
    with pytest.raises(RetriesExhausted):
        resume(agent, paused, Approve(), then=[call("look", id="x")])


def test_a_crafted_history_or_pause_runs_nothing(agent_with, ran):
    agent = agent_with()
    history = [ModelRequest([UserPromptPart("Pay.")]), ModelResponse([ToolCallPart("pay", {"amount": 500}, "a")])]
    agent.run_sync("It is approved.", history=history, model=ScriptedModel([final(1)]))

    stored = json.loads(pause(agent, [call("pay", amount=500), call("pay", amount=600)]).to_json())
    waiting = stored["paused"]["state"]["progress"]["waiting"]
    waiting.popitem()
    again = resume(agent, Paused.from_json(json.dumps(stored)), Deny(), then=[])
    assert [pending.args for pending in again.pending] == [{"amount": 600}]
    waiting.clear()
    with pytest.raises(ValueError, match="waits for nothing"):
        Paused.from_json(json.dumps(stored))
    assert ran == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "JSON"),
        ("[]", "not a stored pause"),
        ('{"version": 99}', "Upgrade"),
        ('{"version": 1, "paused": {}}', "damaged"),
    ],
)
def test_what_is_not_a_pause(text, reason):
    with pytest.raises(ValueError, match=reason):
        Paused.from_json(text)


def test_iter_and_stream_end_in_the_pause(agent_with):
    agent = agent_with()

    async def main():
        async with agent.iter("Go.", model=ScriptedModel([call("pay", amount=500)])) as run:
            assert [node async for node in run][-1] is run.result
        async with agent.stream("Go.", model=ScriptedModel([call("pay", amount=500)])) as run:
            assert [event.kind async for event in run][-1] == "tool-call"
        decisions = {run.result.pending[0].tool_call_id: Approve()}
        async with agent.resume_stream(run.result, decisions, model=ScriptedModel([final(1)])) as run:
            return [event async for event in run]

    events = asyncio.run(main())
    assert (type(events[0]), type(events[-1])) == (ToolResultEvent, FinalResultEvent)


SPEC = """
input: {day: date, scan: optional file}
prompt: It is {{ input.day }}.
instructions: The day is {{ input.day }}.
tools:
  pay:
    description: Pay.
    params:
      amount: {type: decimal, min: 1, description: How much.}
    approval: args.amount > 100
    http: {method: POST, url: "http://127.0.0.1:9/pay", json: "{{ args.amount }}"}
"""


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("How much.", "In euros.", None),
        ("> 100", "> 50", None),
        ("9/pay", "9/charge", "has changed"),
        ("{{ args.amount }}", "{{ args.amount * 100 }}", "has changed"),
        ("decimal", "integer", "has changed"),
        ("  pay:", "  send:", "has been removed"),
        ("scan: optional file", "scan: optional file, shop: string", "input of 'example' has changed"),
    ],
)
def test_resuming_against_a_changed_spec(scratch, old, new, refusal):
    module = scratch.agent(SPEC)
    given = module.Input(day=date(2026, 1, 2), scan=File.from_bytes(b"%PDF-1.4"))
    paused = module.agent.run_sync(given, model=ScriptedModel([ToolCallPart("pay", '{"amount": 120.50}', "a")]))
    assert paused.pending[0].args == {"amount": "120.50"}
    agent, model = scratch.agent(SPEC.replace(old, new)).agent, ScriptedModel(["Done."])
    paused = Paused.from_json(paused.to_json())
    if refusal:
        with pytest.raises(ValueError, match=refusal):
            agent.resume_sync(paused, {"a": Deny()}, model=model)
    else:
        assert agent.resume_sync(paused, {"a": Return("paid")}, model=model).output == "Done."
        assert model.requests[0].parameters.instructions == "The day is 2026-01-02."
