"""Tools that are other agents."""

import asyncio

import pytest

from agentc_runtime import Approve, Paused, Return, ToolCallPart, ToolError, UsageLimitExceeded
from agentc_runtime.testing import FunctionModel, ScriptedModel
from support.agents import call

TRANSLATOR = """
description: Translates a text.
types:
  Reader: {fields: {name: string}}
  Done: {fields: {text: string}}
  Unsure: {fields: {why: string}}
deps:
  reader: Reader
  language: [French, German]
  depth: {type: integer, min: 1, default: 1}
  key: optional secret
input: {text: string, from: optional string}
prompt: "{{ input.text }}"
instructions: "{{ deps.language }} for {{ deps.reader.name }}, depth {{ deps.depth }}."
output: Done or Unsure
"""
CALLER = """
types:
  Done: {fields: {name: string}}
deps:
  customer: Done
  depth: {type: optional integer, min: 2}
  key: optional secret
tools:
  translate:
    agent: translator
    deps: {reader: deps.customer, language: "'French'", depth: deps.depth, key: deps.key}
output_checks:
  - assert: calls.translate | selectattr("result.kind", "==", "Done") | list | length == 1
    message: Translate first.
"""


def test_deps_input_output_and_usage_cross_over(scratch):
    scratch.spec("translator", TRANSLATOR)
    scratch.spec("caller", CALLER)
    assert scratch.build(typecheck=True) == []
    module = scratch.load("generated.caller")
    model = ScriptedModel([call("translate", text="Hi"), call("final_result_Done", text="Salut"), "Salut!"])
    result = module.agent.run_sync("Go.", deps=module.Deps(customer=module.Done(name="Ada")), model=model)
    [offered] = model.requests[0].parameters.tools
    assert (offered.description, list(offered.parameters["properties"])) == ("Translates a text.", ["text", "from"])
    assert model.requests[1].parameters.instructions == "French for Ada, depth 1."
    assert result.messages[2].parts[0].content == {"kind": "Done", "value": {"text": "Salut"}}
    assert (result.usage.requests, result.usage.tool_calls) == (3, 1)


def calling(name, more=""):
    return f"tools:\n  ask: {{description: Ask., agent: {name}}}\n{more}"


def test_sub_agents_that_run_at_once_share_the_callers_limit(scratch):
    scratch.spec("inner", "")
    agent = scratch.agent(calling("inner", "limits: {requests: 3}")).agent

    async def reply(messages, parameters):
        await asyncio.sleep(0)
        return [call("ask", prompt="Hi")] * 5 if parameters.tools else "Hello."

    model = FunctionModel(reply)
    with pytest.raises(UsageLimitExceeded, match=r"limits\.requests is 3"):
        agent.run_sync("Go.", model=model)
    assert len(model.requests) == 3


def test_a_sub_agents_failure_ends_the_run(scratch):
    scratch.spec("inner", "output: integer\nretries: 0")
    with pytest.raises(ToolError, match="Tool 'ask' failed: RetriesExhausted"):
        scratch.agent(calling("inner")).agent.run_sync("Go.", model=ScriptedModel([call("ask", prompt="Hi"), "No."]))


def test_a_pause_two_agents_deep_resumes_through_the_caller(scratch):
    scratch.spec("inner", "tools: {pay: {description: Pay., external: true, approval: true}}")
    scratch.spec("middle", calling("inner"))
    agent = scratch.agent(calling("middle")).agent
    ask = ToolCallPart("ask", {"prompt": "Pay."}, "a")
    paused = agent.run_sync("Go.", model=ScriptedModel([ask, ask, ToolCallPart("pay", {}, "a")]))
    assert [(p.tool_call_id, p.agent, p.kind) for p in paused.pending] == [("a/a/a", "inner", "approval")]
    paused = agent.resume_sync(Paused.from_json(paused.to_json()), {"a/a/a": Approve()}, model=ScriptedModel([]))
    model = ScriptedModel(["Inner.", "Middle.", "Outer."])
    result = agent.resume_sync(Paused.from_json(paused.to_json()), {"a/a/a": Return("paid")}, model=model)
    assert [request.messages[-1].parts[0].content for request in model.requests] == ["paid", "Inner.", "Middle."]
    assert (result.output, result.usage.requests, result.usage.tool_calls) == ("Outer.", 6, 3)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("agent: translator", "agent: translator.yaml", "unknown-agent"),
        ("agent: translator", "agent: caller", "unknown-agent"),
        ("'French'", "'Latin'", "agent-deps"),
        ("\"'French'\"", "Latin", "value-does-not-fit"),
        ("\"'French'\"", "customer", "unknown-name"),
        ("reader: deps.customer, ", "", "agent-deps"),
        ("reader: deps.customer", "reader: deps.customer.name", "agent-deps"),
        ("depth: deps.depth", "dept: deps.depth", "agent-deps"),
        ("depth: deps.depth", "depth: 0", "agent-deps"),
        ("min: 2", "min: 0", "agent-deps"),
        ("reader: deps.customer", "reader: \"{'name': deps.key}\"", "secret-exposed"),
        ("key: deps.key", "key: \"'written out'\"", "agent-deps"),
        ("agent: translator", "agent: translator\n    returns: string", "misplaced-key"),
    ],
)
def test_mistakes(scratch, old, new, code):
    scratch.spec("translator", TRANSLATOR)
    scratch.spec("caller", CALLER.replace(old, new))
    assert [found["code"] for found in scratch.build()] == [code]


def test_a_circle_is_reported_once_and_stops_all_in_it(scratch):
    for name, callee in ["ab", "bc", "ca"]:
        scratch.spec(name, calling(callee))
    assert [found["message"] for found in scratch.build()] == [
        "the calls go round in a circle: a calls b calls c calls a"
    ]
    assert not list(scratch.root.glob("generated/*/__init__.py"))


@pytest.mark.parametrize("text", ["instructions: '{{ deps.x }}'", "instructions: [", "instrucions: Hi."])
def test_a_broken_agent_stops_its_callers_with_its_own_mistake(scratch, text):
    scratch.spec("inner", text)
    scratch.spec("outer", calling("inner"))
    assert [found["file"] for found in scratch.build()] == ["specs/inner.yaml"]
    assert "specs/inner.yaml" in scratch.agentc("run", "outer", "Go.").stderr


def test_the_model_cannot_choose_a_host_through_other_agents(scratch):
    scratch.spec("inner", "deps: {site: url}\ntools: {get: {description: Get., http: {url: '{{ deps.site }}/a'}}}")
    scratch.spec(
        "middle",
        "deps: {to: url}\ninput: {site: url}\nprompt: '{{ input.site }}'\n" + passing("inner", "site: deps.to"),
    )
    scratch.spec("outer", passing("middle", "to: args.site"))
    assert [(found["file"], found["code"]) for found in scratch.build()] == [("specs/outer.yaml", "model-chooses-host")]


def passing(name, deps):
    return f"tools:\n  ask: {{description: Ask., agent: {name}, deps: {{{deps}}}}}"


def test_a_shared_file_can_hold_an_agent_tool(scratch):
    scratch.write("specs/_types.yaml", "types: {Order: {fields: {id: string}}}")
    scratch.spec("inner", "imports: _types.yaml\noutput: Order")
    scratch.write("specs/_tools.yaml", calling("inner", "imports: _types.yaml"))
    scratch.spec("outer", "imports: _tools.yaml")
    assert scratch.build(typecheck=True) == []
    model = ScriptedModel([call("ask", prompt="Hi"), call("final_result", id="A"), "Done."])
    assert scratch.load("generated.outer").agent.run_sync("Go.", model=model).messages[2].parts[0].content == {
        "id": "A"
    }
