"""What release 0.1 has generated and stored keeps working. It made the folder v0.1, which is never made again."""

import asyncio
import json
from decimal import Decimal

import pytest

from agentc_runtime import Approve, Paused, Return, dump_messages, load_messages
from agentc_runtime.durable import DurableRuns
from agentc_runtime.serving import create_app
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.mcp_server import over_http
from support.model_server import ModelServer, Reply
from support.refund_world import World
from support.releases import holds, stored, unpack


@pytest.fixture
def released(scratch):
    return unpack("v0.1", scratch)


@pytest.fixture(params=["as generated", "built again"])
def project(request, released):
    if request.param == "built again":
        assert released.build() == []
    return released


@pytest.fixture
def world(monkeypatch):
    with World() as world:
        for name, value in world.environment.items():
            monkeypatch.setenv(name, value)
        yield world


def test_every_kind_of_tool_and_capability(project, monkeypatch):
    order = {"id": "A1", "total": "19.90", "placed": "2026-01-02"}
    resolved = {
        "order": order,
        "copies": 2,
        "ticket": "0" * 8 + "-0000-4000-8000-" + "0" * 12,
        "at": "2026-01-02T03:04:05Z",
    }
    model = ScriptedModel(
        [
            [
                call("get_order", id="A1"),
                call("search_tools", query="warehouse"),
                call("load_capability", id="returns"),
            ],
            [call("note", text="a/b"), call("count", sku="X"), call("pay", amount=2), call("translate", prompt="Hi")],
            "Hoi",
            call("ask"),
            call("final_result_Escalate", reason=""),
            call("final_result_Resolved", **resolved),
        ]
    )
    shop = ModelServer(default=lambda request: Reply({"id": 7} if request.method == "POST" else 3))
    with shop, over_http() as tools:
        for name, value in {"SHOP_URL": shop.url, "TOOLS_URL": tools.url, "SHOP_TOKEN": "token-of-ada"}.items():
            monkeypatch.setenv(name, value)
        module = project.load("generated.everything")
        options = {"deps": module.Deps(customer="Ada", shop=project.load("frozen_shop").Shop()), "model": model}
        paused = module.agent.run_sync(module.Input(message=" Help. "), **options)
        result = module.agent.resume_sync(paused, {paused.pending[0].tool_call_id: Return(True)}, **options)
        document = create_app([module.agent], deps={"shop": options["deps"].shop}).openapi()
    assert (type(result.output), result.output.order.total) == (module.Resolved, Decimal("19.90"))
    assert [part.content for part in result.messages[4].parts] == [7, 3, {"paid": 2, "on": "2030-01-02"}, "Hoi"]
    assert sorted(request.path for request in shop.requests) == ["/notes/a%2Fb", "/stock/X"]
    assert model.requests[-1].parameters.instructions.split("\n\n") == [
        "You help Ada: [1.5, 2] true.",
        "Returns are free for Ada.",
        "Say Hello.",
    ]
    assert [*document["components"]["schemas"]["EverythingDeps"]["properties"]] == ["customer"]


def test_a_history_opens_whole(released):
    text = stored(released, "history.json")
    assert holds(json.loads(dump_messages(load_messages(text)))["messages"], json.loads(text)["messages"])


def test_a_pause_resumes(project, world):
    module, paused = project.load("generated.refund"), Paused.from_json(stored(project, "pause.json"))
    decisions = {paused.pending[0].tool_call_id: Approve()}
    result = module.agent.resume_sync(paused, decisions, deps=module.Deps(customer="Ada"))
    assert (result.output, result.usage.requests, world.seen("paused")) == ("Done: paused", 3, ["pay", "request3"])


def test_a_pause_file_resumes(released, world):
    assert released.agentc("resume", "stored/refund.paused.json", "--approve").stdout == "Done: saved\n"


def test_a_recording_replays(released):
    assert released.agentc("test").stdout == "pass refund: it pays (recording of openai-chat:stub)\n"


def test_a_database_of_runs_carries_on(project, world):
    agent, ids = project.load("generated.refund").agent, json.loads(stored(project, "run-ids.json"))

    async def outputs():
        async with DurableRuns([agent], database=project.root / "stored/runs.sqlite") as runs:
            for run_id in ids.values():
                if (run := await runs.wait(run_id)).pending:
                    await runs.decide(run_id, {run.pending[0].tool_call_id: Approve()})
            return [(await runs.wait(run_id)).output for run_id in ids.values()]

    assert asyncio.run(outputs()) == ["Done: completed", "Done: paused", "Done: cut"]
    assert [world.seen(tag) for tag in ids] == [[], ["pay", "request3"], ["look2", "pay", "request2", "request3"]]


def test_the_runs_in_a_database_are_listed_and_only_the_ended_one_is_purged(released):
    ids, database = json.loads(stored(released, "run-ids.json")), ("--database", "stored/runs.sqlite")

    def listed():
        runs = json.loads(released.agentc("runs", "list", "--json", *database).stdout)["runs"]
        return [(run["id"], run["status"], run["caller"], run["created_at"][:10]) for run in runs]

    statuses = {"cut": "running", "paused": "paused", "completed": "completed"}
    expected = [(ids[tag], status, None, "2026-12-25") for tag, status in statuses.items()]
    assert listed() == expected
    assert released.agentc("runs", "purge", "--older-than", "1s", *database).exit_code == 0
    assert listed() == expected[:2]


def test_a_batch_carries_on(released, world):
    result = released.agentc("batch", "refund", "stored/in.jsonl", "-o", "stored/out.jsonl")
    assert (result.exit_code, stored(released, "out.jsonl").count("\n")) == (3, 2)
    assert (world.seen("first"), world.seen("second")) == ([], ["look2", "request2"])
