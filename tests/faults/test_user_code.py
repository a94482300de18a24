"""Whatever the user's Python raises ends one run, and a call that was made stays made."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx
import pytest

from agentc_runtime import Approve
from agentc_runtime.serving import create_app
from support.faulty import ERRORS, calls, outcomes


def pause(scratch, **deps):
    return json.loads(scratch.agentc("run", "a", "pay", "--json", "--deps", json.dumps(deps)).stdout)["paused"]["file"]


@pytest.mark.parametrize("error", [*ERRORS, "KeyboardInterrupt"])
def test_a_pause_whose_call_was_made_cannot_be_resumed_again(scratch, server, error):
    if error == "KeyboardInterrupt":  # Raised in a task, it stops the loop as a second Ctrl-C does.
        scratch.write("audit.py", (scratch.root / "audit.py").read_text().replace("before_run(", "unused("))
    file = pause(scratch, hook="after_tool_execute", error=error)
    assert scratch.agentc("resume", file, "--approve").exit_code == 1
    assert outcomes((scratch.root / f"{file}.used").read_text()) == [("pay", "success")]
    assert "only once" in scratch.agentc("resume", file, "--approve").stderr
    assert "resumed already" in scratch.agentc("resume", f"{file}.used", "--approve").stderr
    assert calls(server, "/pay") == 1


def test_a_pause_comes_back_if_no_decision_was_acted_on(scratch, server):
    file = pause(scratch)
    failed = scratch.agentc("resume", file, "--approve", "--deps", '{"hook": "before_run"}')
    assert "in fail (audit.py, line 12): ValueError: the audit log is full" in failed.stderr
    assert (scratch.agentc("resume", file, "--approve").exit_code, calls(server, "/pay")) == (0, 1)


def test_a_person_is_not_asked_again_after_a_hook_has_failed(scratch, server):
    result = scratch.agentc(
        "run", "a", "pay", "--deps", '{"hook": "after_tool_execute"}', input="y\ny\n", terminal=True
    )
    assert (result.exit_code, result.stderr.count("Approve it?"), calls(server, "/pay")) == (1, 1, 1)
    assert not [*scratch.root.glob("*.paused.json")]


@pytest.mark.parametrize("error", [ValueError, SystemExit])
def test_a_python_caller_gets_the_exception_of_its_hook(scratch, server, error):
    assert scratch.build() == []
    module = scratch.load("generated.a")
    deps = module.Deps(hook="after_tool_execute", error=error.__name__)
    paused = module.agent.run_sync("pay+pay", deps=deps)
    with pytest.raises(error, match="audit log"):
        module.agent.resume_sync(paused, {call.tool_call_id: Approve() for call in paused.pending}, deps=deps)


def test_a_batch_carries_on_past_any_exception(scratch, server):
    faults = [{"hook": h, "error": e} for h in ("before_run", "instructions", "after_tool_execute") for e in ERRORS]
    scratch.write("in.jsonl", "".join(json.dumps({"prompt": "send+send", "deps": d}) + "\n" for d in [*faults, {}]))
    assert scratch.agentc("batch", "a", "in.jsonl", "-o", "out.jsonl", "--concurrency", "1").exit_code == 1
    *failed, last = map(json.loads, (scratch.root / "out.jsonl").read_text().splitlines())
    assert [f"{row['given']['deps']['error']}: the audit log" in row["error"] for row in failed] == [True] * 12
    assert last["output"] == "Done."


def test_the_tests_of_a_spec_carry_on_past_any_exception(scratch, server):
    tests = "".join(
        f"  {e}: {{prompt: Hi, deps: {{hook: instructions, error: {e}}}, script: [{{output: Hi}}], expect: output}}\n"
        for e in ERRORS
    )
    scratch.write("specs/a.yaml", (scratch.root / "specs/a.yaml").read_text() + f"tests:\n{tests}")
    result = scratch.agentc("test")
    assert (result.exit_code, result.output.count("the audit log is full")) == (1, len(ERRORS)), result.output


@pytest.fixture(params=["memory", "sqlite"])
def served(request, scratch, server):
    assert scratch.build() == []
    database = scratch.root / "runs.sqlite" if request.param == "sqlite" else None
    app = create_app([scratch.load("generated.a").agent], database=database, drain=0)

    @asynccontextmanager
    async def client():
        transport = httpx.ASGITransport(app)
        async with app, httpx.AsyncClient(transport=transport, base_url="http://localhost/agents/a") as http:
            yield http

    return client


async def approved(http, prompt, **deps):
    run = (await http.post("/run", json={"prompt": prompt, "deps": deps})).json()
    await http.post(f"/runs/{run['id']}/decisions", json={"decisions": {run["pending"][0]["tool_call_id"]: "approve"}})
    return f"/runs/{run['id']}"


def test_a_server_carries_on_and_keeps_what_a_failed_run_has_done(served, caplog):
    async def main():
        async with served() as http:
            for error in ERRORS:
                deps = {"hook": "after_tool_execute", "error": error}
                run = (await http.get(await approved(http, "pay", **deps), params={"wait": 30})).json()
                assert (run["error"]["type"], outcomes(run["history"])) == (error, [("pay", "success")])
                stream = await http.post("/stream", json={"prompt": "send", "deps": deps})
                run = json.loads(stream.text.rpartition("data: ")[2])
                assert (run["error"]["type"], outcomes(run["history"])) == (error, [("send", "success")])

    asyncio.run(main())
    assert (caplog.text.count("the audit log is full"), "Traceback" in caplog.text) == (8, False)


def test_a_cancelled_run_says_what_was_done_and_what_is_unknown(served, server):
    async def main():
        async with served() as http:
            run = await approved(http, "pay slow")
            await asyncio.to_thread(server.wait_for_requests, 4, 30)
            return [(await reply).json() for reply in (http.post(f"{run}/cancel"), http.get(run))]

    for run in asyncio.run(main()):
        assert (run["status"], outcomes(run["history"])) == ("cancelled", [("pay", "success"), ("slow", "interrupted")])
