"""From the spec through the generated module to what the model is sent and what the tools get."""

import json
from datetime import date
from decimal import Decimal

import pytest

from agentc_runtime import RetriesExhausted, ToolCallPart, UsageLimitExceeded
from agentc_runtime.testing import ScriptedModel
from support.project import Scratch

TOOLS = """
import asyncio

from agentc_runtime import ModelRetry

seen = []

def record(**arguments):
    seen.append(arguments)
    return {"total": 20, "internal": "dropped"}

async def whose(ctx):
    return [ctx.deps.name, ctx.metadata, ctx.description]

async def slow():
    seen.append("slow starts")
    await asyncio.sleep(0.05)
    seen.append("slow ends")

async def hang():
    await asyncio.Event().wait()

def is_short(ctx, output):
    if len(output) > ctx.deps.longest:
        raise ModelRetry("Shorter.")
"""


@pytest.fixture
def project(tmp_path):
    project = Scratch(tmp_path)
    project.write("own_tools.py", TOOLS)
    return project


def call(name, args=None):
    return ToolCallPart(name, args or {})


def answers(model, index=-1):
    return [part.content for part in model.requests[index].messages[-1].parts]


def test_settings_and_retries_reach_the_model(project):
    module = project.agent(
        "model_settings: {temperature: 0, stop: END, timeout: 500ms, thinking: off}\nretries: {http: 5}"
    )
    module.agent.run_sync("Go", model=(model := ScriptedModel(["Done"])))
    parameters = model.requests[0].parameters
    assert parameters.settings == {"temperature": 0, "stop": ["END"], "timeout": 0.5, "thinking": "off"}
    assert parameters.http_retries == 5


def test_instructions_are_rendered_for_each_request_and_the_system_prompt_once(project):
    module = project.agent("""
        system_prompt: Requests so far {{ run.usage.requests }}.
        instructions: [Be kind., "Requests so far {{ run.usage.requests }}."]
    """)
    result = module.agent.run_sync("Go", model=(model := ScriptedModel([call("ghost"), "Done"])))
    sent = [request.parameters.instructions for request in model.requests]
    assert sent == ["Be kind.\n\nRequests so far 0.", "Be kind.\n\nRequests so far 1."]
    assert [part.content for part in result.messages[0].parts] == ["Requests so far 0.", "Go"]


def test_a_tool_gets_typed_keywords_and_its_result_is_cut_to_the_spec(project):
    module = project.agent("""
        tools:
          record:
            description: x
            params: {schema: date, from: decimal, page-size: {type: integer, default: 10}}
            returns: {total: integer}
            python: own_tools:record
    """)
    model = ScriptedModel([call("record", {"schema": "2026-01-31", "from": "1.10"}), "Done"])
    module.agent.run_sync("Go", model=model)
    assert project.load("own_tools").seen == [{"schema": date(2026, 1, 31), "from_": Decimal("1.10"), "page_size": 10}]
    assert answers(model) == [{"total": 20}]


def test_the_context_holds_deps_metadata_and_description(project):
    module = project.agent("""
        description: Helps {{ deps.name }}.
        metadata: {team: support}
        deps_schema: {type: object, properties: {name: {type: string}}, required: [name]}
        tools: {whose: {description: x, python: own_tools:whose, context: true}}
    """)
    module.agent.run_sync("Go", deps=module.Deps(name="Ada"), model=(model := ScriptedModel([call("whose"), "Done"])))
    assert answers(model) == [["Ada", {"team": "support"}, "Helps Ada."]]


def test_checks_see_arguments_and_earlier_calls(project):
    module = project.agent("""
        tools:
          get-order: {description: x, returns: {total: integer}, python: own_tools:record}
          pay:
            description: x
            params: {amount: integer}
            python: own_tools:record
            retries: 2
            checks:
              - assert: calls["get-order"] | length > 0 and args.amount <= calls["get-order"][-1].result.total
                message: "{{ args.amount }} is not covered."
    """)
    script = [call("pay", {"amount": 5}), call("get-order"), call("pay", {"amount": 21}), call("pay", {"amount": 20})]
    module.agent.run_sync("Go", model=(model := ScriptedModel([*script, "Done"])))
    assert (answers(model, 1), answers(model, 3)) == (["5 is not covered."], ["21 is not covered."])
    assert project.load("own_tools").seen == [{}, {"amount": 20}]


def test_a_python_check_on_text(project):
    module = project.agent("""
        deps: {longest: {type: integer, default: 3}}
        output_checks: [{python: own_tools:is_short, context: true}]
    """)
    assert module.agent.run_sync("Go", model=ScriptedModel(["Too long", "Yes"])).output == "Yes"
    with pytest.raises(RetriesExhausted):
        module.agent.run_sync("Go", model=ScriptedModel(["Too long"] * 2))


def test_a_sequential_tool_runs_alone(project):
    module = project.agent("tools: {slow: {description: x, python: own_tools:slow, sequential: true}}")
    module.agent.run_sync("Go", model=ScriptedModel([[call("slow"), call("slow")], "Done"]))
    assert project.load("own_tools").seen == ["slow starts", "slow ends"] * 2


@pytest.mark.parametrize(("own", "shared"), [(", timeout: 10ms", "2m"), ("", "10ms")])
def test_timeouts(project, own, shared):
    module = project.agent(f"tools: {{hang: {{description: x, python: own_tools:hang{own}}}}}\ntool_timeout: {shared}")
    with pytest.raises(RetriesExhausted):
        module.agent.run_sync("Go", model=ScriptedModel([call("hang")] * 2))


@pytest.mark.parametrize("limit", ["duration: 10ms", "tool_calls: 0"])
def test_limits(project, limit):
    module = project.agent(f"tools: {{hang: {{description: x, python: own_tools:hang}}}}\nlimits: {{{limit}}}")
    with pytest.raises(UsageLimitExceeded, match=limit.partition(":")[0]):
        module.agent.run_sync("Go", model=ScriptedModel([call("hang")]))


@pytest.mark.parametrize(
    ("mode", "reply"),
    [
        ("tool", call("final_result", {"response": [1]})),
        ("native", '{"response": [1]}'),
        ("prompted", "```json\n[1]\n```"),
    ],
)
def test_output_modes(project, mode, reply):
    module = project.agent(f"output: list of integer\noutput_mode: {mode}")
    assert module.agent.run_sync("Go", model=ScriptedModel([reply])).output == [1]


def test_a_prompted_template_is_given_the_schema(project):
    module = project.agent('output: {a: integer}\noutput_mode: {prompted: "Fit: {{ schema }}"}')
    module.agent.run_sync("Go", model=(model := ScriptedModel(['{"a": 1}'])))
    assert json.loads(model.requests[0].parameters.instructions.removeprefix("Fit: "))["required"] == ["a"]


def test_one_type_drops_unlisted_fields_from_an_output_and_refuses_them_in_arguments(project):
    module = project.agent("""
        types: {Place: {fields: {city: string}}}
        tools: {visit: {description: x, params: {place: Place}, python: own_tools:record}}
        output: Place
    """)
    place = {"city": "Oslo", "typo": 1}
    model = ScriptedModel([call("visit", {"place": place}), call("final_result", place)])
    assert module.agent.run_sync("Go", model=model).output == module.Place(city="Oslo")
    assert project.load("own_tools").seen == []
