"""Rules that read `calls` or `denied` hold for each call, and Python checks stay within the types."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agentc_runtime import Approve, Deny, Paused, Return, ToolError
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import Answer, call, final, make_agent, outcomes, tool

BANK = """
import asyncio

paid, running = [], []

async def pay(amount: int, tags=None):
    await asyncio.sleep(0)
    paid.append(amount)
    return amount

async def meet():
    running.append(1)
    async with asyncio.timeout(10):
        while len(running) < 3:
            await asyncio.sleep(0)

def double(args):
    args.amount *= 2

def tag(args):
    args.tags.append(7)

def grow(output):
    output.values.append(0)
"""
PAY = "description: Pay., params: {amount: {type: integer, max: 100}}, returns: integer"
RUNS = f'{PAY}, python: "bank:pay"'
CAP = """checks: [{assert: 'args.amount + calls.pay | map(attribute="result") | sum <= 100', message: Too much.}]"""


@pytest.fixture
def build(scratch):
    scratch.write("bank.py", BANK)
    return lambda spec: (scratch.agent(spec).agent, scratch.load("bank").paid)


@pytest.fixture
def service():
    """Its address, and the requests that it got. It answers /STATUS/... with that status and the number 7."""
    got = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            got.append((self.path, self.headers["x-seen"], self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(int(self.path[1:4]))
            self.end_headers()
            self.wfile.write(b"7")

        def log_message(self, *_): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", got
        server.shutdown()


def pays(*amounts):
    return [call("pay", amount=amount) for amount in amounts]


def run(agent, *replies):
    return agent.run_sync("Go.", model=ScriptedModel([*replies, "Done."]))


def resume(agent, paused, *decisions, then=("Done.",)):
    paused = Paused.from_json(paused.to_json())
    ids = [pending.tool_call_id for pending in paused.pending]
    return agent.resume_sync(paused, dict(zip(ids, decisions, strict=True)), model=ScriptedModel(then))


@pytest.mark.parametrize(
    "spec",
    [
        f"tools: {{pay: {{{RUNS}, when: not calls.pay}}}}",
        f"tools: {{pay: {{{RUNS}, when: not calls.pay, sequential: true}}}}",
        f"capabilities: [{{when: not calls.pay, tools: {{pay: {{{RUNS}}}}}}}]",
        f"capabilities: [{{when: not calls.pay, capabilities: [{{tools: {{pay: {{{RUNS}}}}}}}]}}]",
    ],
)
def test_once_means_once(build, spec):
    agent, paid = build(spec)
    assert outcomes(run(agent, pays(1, 2, 3)).messages[2]) == ["success", "skipped", "skipped"]
    assert paid == [1]


def test_two_tools_exclude_each_other(build):
    agent, paid = build(f"tools: {{pay: {{{RUNS}, when: not calls.lend}}, lend: {{{RUNS}, when: not calls.pay}}}}")
    run(agent, [call("lend", amount=1), call("pay", amount=2), call("lend", amount=3)])
    assert paid == [1, 3]


def test_other_calls_stay_concurrent(build):
    meet = 'description: Meet., python: "bank:meet"'
    agent, paid = build(
        f"tools: {{pay: {{{RUNS}, when: not calls.pay}}, meet: {{{meet}}}, other: {{{RUNS}}},"
        f" greet: {{{meet}, when: not calls.other}}}}"
    )
    run(agent, [call("meet"), *pays(1, 2), call("greet"), call("greet")])
    assert paid == [1]


def test_checks_and_approval_see_the_earlier_calls(build):
    agent, paid = build(f"tools: {{pay: {{{RUNS}, {CAP}, approval: calls.pay | length > 1}}}}")
    paused = run(agent, pays(60, 60, 30, 5))
    assert (paid, [each.args for each in paused.pending]) == ([60, 30], [{"amount": 5}])


@pytest.mark.parametrize("rule", ["when: not calls.pay", CAP])
def test_calls_that_are_approved_together_are_judged_in_turn(build, rule):
    agent, paid = build(f"tools: {{pay: {{{RUNS}, {rule}, approval: true}}}}")
    paused = run(agent, pays(60, 70, 80))
    resume(agent, paused, Approve(), Approve(), Approve())
    resume(agent, paused, Deny(), Approve(), Approve())
    assert paid == [60, 70]


def test_a_call_does_not_overtake_a_pending_one_that_its_rules_read(build):
    agent, paid = build(f"tools: {{pay: {{{RUNS}, {CAP}, approval: args.amount > 50}}}}")
    paused = run(agent, pays(90, 20))
    assert paid == []
    assert outcomes(resume(agent, paused, Approve()).messages[2]) == ["success", "retry"]


def test_an_external_call_is_handed_out_once(build):
    agent, _ = build(f"tools: {{pay: {{{PAY}, external: true, when: not calls.pay}}}}")
    assert outcomes(resume(agent, run(agent, pays(1, 2)), Return(1)).messages[2]) == ["success", "skipped"]


@pytest.mark.parametrize("rule", ["when: not calls.pay", CAP, CAP.replace("result", "args.amount")])
def test_a_call_whose_outcome_is_unknown_counts(build, service, rule):
    url, got = service
    agent, _ = build(f"tools: {{pay: {{{PAY}, {rule}, http: {{method: POST, url: '{url}/504'}}}}}}")
    run(agent, pays(60, 60), pays(60))
    assert len(got) == 1


@pytest.mark.parametrize(("status", "requests"), [(200, 1), (400, 2)])
def test_an_unusable_reply_counts_and_a_refusal_does_not(build, service, status, requests):
    url, got = service
    http = f"http: {{method: POST, url: '{url}/{status}', select: id}}"
    agent, _ = build(f"tools: {{pay: {{{PAY}, when: not calls.pay, {http}}}}}")
    run(agent, pays(1, 2))
    assert len(got) == requests


def test_a_look_up_whose_outcome_is_unknown_blocks_nothing(build, service):
    look = f"""description: Look., params: {{status: integer}}, returns: integer,
        http: {{method: POST, url: "{service[0]}/{{{{ args.status }}}}"}}"""
    check = """{assert: 'args.amount in calls.look | map(attribute="result") | list', message: Look first.}"""
    agent, paid = build(f"tools: {{look: {{{look}}}, pay: {{{RUNS}, checks: [{check}]}}}}")
    run(agent, call("look", status=504), [call("look", status=200), *pays(7)])
    assert paid == [7]


def test_a_request_can_use_earlier_calls(build, service):
    url, got = service
    agent, _ = build(f"""
        tools:
          pay: {{{PAY}, http: {{method: POST, url: "{url}/200"}}}}
          confirm:
            description: Confirm.
            http:
              method: POST
              url: "{url}/200/{{{{ calls.pay[-1].result | default(0) }}}}"
              query: {{denied: "{{{{ denied.pay | length }}}}"}}
              headers: {{x-seen: "{{% for each in calls.pay %}}{{{{ each.args.amount }}}}{{% endfor %}}"}}
              json: {{paid: "{{{{ calls.pay }}}}", query: "query {{pay}}"}}
    """)
    run(agent, [*pays(5), call("confirm")])
    assert got[1][:2] == ("/200/7?denied=0", "5")
    assert json.loads(got[1][2]) == {"paid": [{"args": {"amount": 5}, "result": 7}], "query": "query {pay}"}


def test_rules_without_marks_hold_too():
    def pay(value: int):
        return value

    once = tool(pay, when=lambda ctx: not rt.finished_calls(ctx, "pay", rt.Codec(Answer), rt.Codec(int)))
    result = make_agent(once).run_sync("Go.", model=ScriptedModel([[call("pay", value=1)] * 2, final(1)]))
    assert outcomes(result.messages[2]) == ["success", "skipped"]


def test_a_denial_outlasts_later_pauses(build):
    agent, paid = build(f"""
        tools: {{pay: {{{RUNS}, approval: true, when: denied.pay | length < 2}}}}
        output_checks: [{{assert: not denied.pay or output == "Sorry.", message: "{{{{ denied.pay }}}}"}}]
    """)
    second = resume(agent, run(agent, pays(1)), Deny("No."), then=[pays(2, 3)])
    result = resume(agent, second, Deny(), Approve(), then=["Done.", "Sorry."])
    told = json.loads(result.messages[-2].parts[0].content)
    assert told == [{"args": {"amount": 1}, "message": "No."}, {"args": {"amount": 2}, "message": ""}]
    assert paid == []


def test_a_spec_test_can_expect_a_denial(scratch):
    scratch.spec(
        "example",
        f"""
        tools: {{pay: {{{PAY}, http: {{url: "http://127.0.0.1:9"}}, approval: true}}}}
        tests:
          denied:
            prompt: Go.
            approve: false
            script: [{{call: pay, args: {{amount: 5}}}}, {{output: Sorry.}}]
            expect: ["denied.pay[0].args.amount == 5", not calls.pay]
        """,
    )
    assert scratch.agentc("test").exit_code == 0


@pytest.mark.parametrize(
    "url", ["{{ calls.look[0].result | default(deps.api) }}/a", "http://{{ denied.look | length }}/"]
)
def test_earlier_calls_cannot_choose_the_host(scratch, url):
    scratch.spec("a", f'deps: {{api: url}}\ntools: {{look: {{description: x, returns: url, http: {{url: "{url}"}}}}}}')
    assert ["would choose the host" in each["message"] for each in scratch.build()] == [True]


def test_a_check_may_change_arguments_within_their_type(build):
    checks = '[{assert: args.amount != 20, message: Not that.}, {python: "bank:double"}]'
    agent, paid = build(f"""
        tools: {{pay: {{{RUNS}, checks: {checks}}}}}
        output_checks: [{{assert: 'calls.pay | map(attribute="args.amount") | sum == 10', message: Wrong.}}]
    """)
    assert outcomes(run(agent, pays(5, 10)).messages[2]) == ["success", "retry"]
    with pytest.raises(ToolError, match="a change that the type does not allow"):
        run(agent, pays(60))
    assert paid == [10]


def test_a_nested_change_is_held_to_the_type(build):
    params = "params: {amount: integer, tags: list of string}"
    agent, paid = build(
        f'tools: {{pay: {{description: x, {params}, python: "bank:pay", checks: [python: "bank:tag"]}}}}'
    )
    with pytest.raises(ToolError, match="tags"):
        run(agent, call("pay", amount=1, tags=[]))
    assert paid == []


def test_a_check_may_change_an_output_within_its_type(build):
    agent, _ = build("""
        output: {values: {type: list of integer, max_length: 2}}
        output_checks: [python: "bank:grow"]
    """)
    assert run(agent, call("final_result", values=[1])).output.values == [1, 0]
    with pytest.raises(ToolError, match="a change that the type does not allow"):
        run(agent, call("final_result", values=[1, 2]))


def test_what_was_approved_is_what_runs(build):
    agent, paid = build(f'tools: {{pay: {{{RUNS}, approval: true, checks: [python: "bank:double"]}}}}')
    paused = run(agent, pays(5))
    resume(agent, paused, Approve())
    assert paid == [paused.pending[0].args["amount"]] == [10]
