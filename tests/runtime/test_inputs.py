"""`input_checks`, and text follow-ups to an agent that has an input."""

import json

import pytest
from starlette.testclient import TestClient

from agentc_runtime import Approve, InputRefused, Paused, dump_messages, load_messages
from agentc_runtime.serving import create_app
from agentc_runtime.testing import ScriptedModel
from support.agents import call

TOKEN = "a-token-for-these-tests-only"
SHORT = "input_checks: [{assert: prompt | length < 20, message: '{{ prompt | length }} is too long.'}]\n"
TICKET = """
input: {id: {type: integer, max: 99}, note: optional string}
prompt: "Ticket {{ input.id }}"
"""
REREADS = TICKET + "instructions: It is about {{ input.id }}.\n"


def run(agent, prompt, *replies, **options):
    return agent.run_sync(prompt, model=ScriptedModel(replies or ["Done."]), **options)


def test_a_prompt_is_refused_before_any_request(scratch):
    agent, model = scratch.agent(SHORT).agent, ScriptedModel([])
    history = run(agent, "Hello.").messages
    with pytest.raises(InputRefused, match=r"^30 is too long\.$") as caught:
        agent.run_sync("x" * 30, model=model, history=history)
    assert (model.requests, caught.value.messages) == ([], history)


def test_a_function_checks_a_copy_of_the_input(scratch):
    scratch.write(
        "rules.py",
        """
        from agentc_runtime import ModelRetry

        def lucky(ticket):
            if ticket.id == 13:
                raise ModelRetry("Unlucky.")
            ticket.id = 1000
        """,
    )
    module, model = scratch.agent(REREADS + "input_checks: [python: 'rules:lucky']"), ScriptedModel(["Done."])
    module.agent.run_sync(module.Input(id=1), model=model)
    assert model.requests[0].parameters.instructions == "It is about 1."
    with pytest.raises(InputRefused, match="Unlucky"):
        run(module.agent, module.Input(id=13))


def test_a_calling_model_is_told_of_a_refusal(scratch):
    scratch.spec("inner", "description: Helps.\n" + SHORT)
    agent = scratch.agent("tools: {ask: {agent: inner}}").agent
    [answer] = run(agent, "Go.", call("ask", prompt="x" * 30), "Sorry.").messages[2].parts
    assert (answer.outcome, answer.content) == ("failed", "The agent refused this request. 30 is too long.")


@pytest.mark.parametrize(
    ("test", "failure"),
    [
        (f"prompt: {'x' * 30}, refused: too long", None),
        (f"prompt: {'x' * 30}, refused: too short", "without the words 'too short': 30 is too long."),
        (f"prompt: {'x' * 30}, script: [output: Hi]", "The run was refused: 30 is too long."),
        ("prompt: Hi, refused: too long", "Expected the run to be refused"),
    ],
)
def test_a_spec_test_can_expect_a_refusal(scratch, test, failure):
    scratch.spec("example", f"{SHORT}tests: {{one: {{{test}}}}}")
    result = scratch.agentc("test")
    assert result.exit_code == bool(failure)
    assert (failure or "1 passed") in result.output


def test_a_follow_up_reads_the_latest_input_and_is_checked(scratch):
    module, model = scratch.agent(REREADS + SHORT), ScriptedModel(["Done."])
    agent, history = module.agent, []
    for prompt in (module.Input(id=1), module.Input(id=2), "And then?"):
        history = load_messages(dump_messages(run(agent, prompt, history=history).messages))
    result = agent.run_sync("Why?", history=iter(history), model=model)
    assert (model.requests[0].parameters.instructions, result.new_messages[0].parts[0].content) == (
        "It is about 2.",
        "Why?",
    )
    with pytest.raises(InputRefused):
        run(agent, "x" * 30, history=history)
    with pytest.raises(TypeError, match="not text"):
        run(agent, "Why?", history=[])


def test_a_stored_input_is_validated_and_holds_no_secret(scratch):
    module = scratch.agent(REREADS + "deps: {token: secret}")
    deps = module.Deps(token="hunter2-hunter2")
    stored = dump_messages(run(module.agent, module.Input(id=42, note="hunter2-hunter2"), deps=deps).messages)
    assert "hunter2" not in stored
    with pytest.raises(ValueError, match="The input in the history does not fit"):
        run(module.agent, "Why?", deps=deps, history=load_messages(stored.replace(":42", ":420")))


def test_a_history_needs_the_input_only_if_something_reads_it(scratch):
    plain = scratch.agent(TICKET, name="plain")
    history = run(plain.agent, plain.Input(id=1)).messages
    assert "input_json" not in dump_messages(history)
    assert run(plain.agent, "Why?", history=history).output == "Done."
    with pytest.raises(ValueError, match="this history holds none"):
        run(scratch.agent(REREADS).agent, "Why?", history=history)


@pytest.mark.parametrize(
    "spec", [TICKET, REREADS, "input: list of integer\nprompt: '{{ input }}'\nsystem_prompt: '{{ input }}'\n"]
)
def test_a_follow_up_can_pause(scratch, spec):
    module = scratch.agent(spec + "tools: {ask: {description: Ask., external: true, approval: true}}")
    first = run(module.agent, [1] if "list" in spec else module.Input(id=1))
    paused = Paused.from_json(run(module.agent, "Ask.", call("ask"), history=first.messages).to_json())
    again = module.agent.resume_sync(paused, {paused.pending[0].tool_call_id: Approve()}, model=ScriptedModel([]))
    assert again.pending[0].kind == "external"


def test_a_server_takes_follow_ups_and_reports_refusals(scratch):
    app = create_app([scratch.agent(REREADS + SHORT).agent], model=ScriptedModel(["One.", "Two."]), token=TOKEN)
    with TestClient(app, headers={"authorization": f"Bearer {TOKEN}"}) as client:

        def post(**body):
            return client.post("/agents/example/run", json=body)

        history = post(input={"id": 1}).raise_for_status().json()["history"]
        assert post(prompt="Why?", history=history).json()["output"] == "Two."
        assert post(prompt="x" * 30, history=history).json()["error"] == {
            "type": "InputRefused",
            "message": "30 is too long.",
        }
        forged = json.loads(json.dumps(history).replace(":1,", ":100,"))
        refused = [post(prompt="Why?"), post(input="Why?", history=history), post(prompt="Why?", history=forged)]
        assert [each.status_code for each in refused] == [422] * 3
