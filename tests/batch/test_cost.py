import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.model_server import chat_reply, error_reply, tool_call

# Every reply of the server uses 10 tokens of input and 5 of output, which makes two cents at this price.
PRICED = "{name: 'openai-chat:own', price: {input: 1000, output: 2000}}"


def spec(project, text="", *, model=PRICED, name="a"):
    project.write(f"specs/{name}.yaml", f"model: {model}\n{text}".encode())


def costs(project):
    return [usage["cost"] for usage in project.results("usage")]


def test_a_cap_stops_the_batch_and_a_higher_one_carries_on(project, server):
    spec(project)
    project.jsonl(*"abcde")
    for _ in range(2):
        stopped = project.batch("--max-cost", "0.05", "--concurrency", "1")
        assert (stopped.exit_code, len(server.requests), costs(project)) == (1, 3, ["0.02"] * 3)
        assert "after 3 of 5 rows. The rows have cost $0.06, and --max-cost is $0.05." in stopped.stderr
    done = project.batch("--max-cost", "0.10", "--concurrency", "1")
    assert (done.exit_code, len(server.requests), project.results("output")) == (0, 5, list("abcde"))
    assert "cost: $0.1\n" in done.stdout


def test_failed_rows_count_also_when_they_are_retried(project, server):
    spec(project, "output: {n: integer}\nretries: {output: 0}")
    project.jsonl("a", "b")
    assert "cost: $0.04" in project.batch().stdout
    again = project.batch("--retry-failed", "--max-cost", "0.04")
    assert (again.exit_code, len(server.requests), costs(project)) == (1, 2, ["0.02"] * 2)


def test_a_cap_refuses_a_model_with_no_price_before_any_request(project, server):
    spec(project, model="openai-chat:own")
    project.jsonl("a")
    refused = project.batch("--max-cost", "1")
    assert (refused.exit_code, server.requests) == (1, [])
    assert "--max-cost needs the price of openai-chat:own" in refused.stderr
    assert "cost: unknown" in project.batch().stdout
    assert costs(project) == [None]


def test_rows_that_were_stored_with_no_cost_are_not_taken_for_free(project, server):
    spec(project)
    project.jsonl("a", "b")
    project.batch("--max-cost", "0.01", "--concurrency", "1")
    with closing(sqlite3.connect(project.root / "out.jsonl.journal")) as journal, journal:
        journal.execute("UPDATE results SET usage = ?", [json.dumps({"requests": 1, "input_tokens": 10})])
    assert "finished rows is unknown" in project.batch("--max-cost", "9").stderr
    assert "cost: unknown" in project.batch().stdout


@pytest.mark.parametrize("cap", ["0", "-1", "nan", "1,50", "$2"])
def test_a_cap_is_an_amount(project, cap):
    project.jsonl("a")
    assert "such as 2.50" in project.batch("--max-cost", cap).stderr


def test_a_listed_price_says_when_it_assumes_a_gateway(project):
    spec(project, model="openai-chat:gpt-4o")
    project.jsonl("a")
    assert "cost: $0.000075 (if OPENAI_BASE_URL leads to the vendor's prices)" in project.batch().stdout


def test_another_server_does_not_get_the_vendors_price(project, server):
    spec(project, model=f"{{name: 'openai-chat:gpt-4o', base_url: '{server.base_url}'}}")
    assert json.loads(project.agentc("run", "a", "Hi", "--json").stdout)["usage"]["cost"] is None


def test_a_chosen_model_keeps_the_specs_price(project):
    spec(project)
    result = project.agentc("run", "a", "Hi", "--json", "--model", "openai-chat:own")
    assert json.loads(result.stdout)["usage"]["cost"] == "0.02"


def test_a_limit_covers_sub_agents(project, server):
    spec(project, "description: Helps.", name="helper")
    spec(project, "limits: {cost: 0.04}\ntools: {ask: {agent: helper}}")
    call = chat_reply(tool_calls=[tool_call("ask", {"prompt": "Hi"})])
    server.answer = lambda request: call if request.json.get("tools") else chat_reply("Hello")
    result = project.agentc("run", "a", "Hi")
    assert (result.exit_code, len(server.requests)) == (1, 2)
    assert "The run has cost $0.04, and limits.cost is $0.04." in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        f"model: {PRICED}\ntools: {{ask: {{agent: helper}}}}",
        f"model: {PRICED}\nhandoffs: [helper]",
        "steps: [{agent: helper, prompt: Hi}]",
    ],
)
def test_the_build_wants_the_price_of_every_agent_under_a_limit(project, text):
    spec(project, "description: Helps.", model="ollama:qwen3", name="helper")
    project.write("specs/a.yaml", f"limits: {{cost: 1}}\n{text}".encode())
    result = project.agentc("build", "--no-typecheck")
    assert result.exit_code == 1
    assert "unknown-price" in result.output and "'ollama:qwen3' in specs/helper.yaml" in result.output


def test_templates_and_tests_see_the_cost(project, server):
    test = "tests: {free: {prompt: Hi, script: [{output: Hello}], expect: [run.usage.cost == 0]}}"
    spec(project, "limits: {cost: 1}\ninstructions: Spent {{ run.usage.cost | default('?') }}.\n" + test)
    result = project.agentc("test")
    assert result.exit_code == 0, result.output
    assert project.agentc("run", "a", "Hi").exit_code == 0
    assert server.requests[0].json["messages"][0]["content"] == "Spent 0."


ASKING = "tools: {ask: {description: Ask., returns: string, external: true}}"


def asks_once(request):
    return (
        chat_reply("Done")
        if request.json["messages"][-1]["role"] == "tool"
        else chat_reply(tool_calls=[tool_call("ask")])
    )


@pytest.mark.parametrize(("model", "cost"), [(PRICED, "0.04"), ("openai-chat:gpt-4o", "0.00015")])
def test_cost_survives_a_pause(project, server, model, cost):
    spec(project, ASKING, model=model)
    server.answer = asks_once
    project.jsonl("a")
    project.batch()
    resumed = project.agentc("resume", *project.results("paused"), "--result", "Yes", "--json")
    assert json.loads(resumed.stdout)["usage"]["cost"] == cost


def test_a_replayed_reply_keeps_the_cost_that_it_had(project, server):
    steps = "agents: {own: {instructions: Be brief.}}\nsteps: [{agent: own, prompt: a}, {agent: own, prompt: b}]"
    spec(project, steps)
    server.answer = lambda request: chat_reply("Hi") if len(server.requests) == 1 else error_reply(400)
    project.jsonl("a")
    project.batch()
    server.answer = server.echo
    spec(project, steps, model=PRICED.replace("1000", "2000"))
    assert "cost: $0.05\n" in project.batch("--retry-failed").stdout


def test_a_workflow_is_held_to_its_limit_and_can_tell_its_cost(project, server):
    steps = "agents: {own: {instructions: Be brief.}}\nsteps:\n" + "- {agent: own, prompt: a}\n" * 2
    spec(project, f"{steps}- return: It cost {{{{ run.usage.cost | default('?') }}}}.")
    assert project.agentc("run", "a", "Hi").stdout == "It cost 0.04.\n"
    spec(project, "limits: {cost: 0.02}\n" + steps)
    assert "limits.cost is $0.02" in project.agentc("run", "a", "Hi").stderr
    assert len(server.requests) == 3


def test_a_cap_wants_the_price_of_a_sub_agent_before_its_caller_is_asked(project, server):
    spec(project, "description: Helps.", model="openai-chat:other", name="helper")
    spec(project, "tools: {ask: {agent: helper}}")
    project.jsonl("a")
    assert "needs the price of openai-chat:other" in project.batch("--max-cost", "1").stderr
    assert server.requests == []


def test_without_the_price_list_a_limit_names_the_extra(project, server):
    spec(project, "limits: {cost: 1}", model="openai-chat:gpt-4o")
    assert project.agentc("build").exit_code == 0
    code = "import sys; sys.modules['genai_prices'] = None; from generated.a import agent; agent.run_sync('Hi')"
    result = subprocess.run([sys.executable, "-c", code], cwd=project.root, capture_output=True, text=True)
    assert "pip install '/path/to/agentc[prices]'" in result.stderr and server.requests == []
