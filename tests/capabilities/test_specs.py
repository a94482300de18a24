"""Bundles, dynamic tools, tools on demand and model selection, from specs."""

import json

import pytest

from agentc_runtime import AgentError, Paused, Return, dump_messages, load_messages
from agentc_runtime.testing import ScriptedModel
from support.agents import call, outcomes
from support.model_server import ModelServer, chat_reply, tool_call


def external(name, description="Do it.", **options):
    return f"{name}: {json.dumps({'description': description, 'external': True, **options})}"


def offered(model):
    return [[tool.name for tool in request.parameters.tools] for request in model.requests]


SHOP = """
deps: {customer: string}
types: {Order: {fields: {id: string}}}
capabilities:
  - id: orders
    instructions: "Serve {{ deps.customer }}."
    tools:
      get_order: {description: Get it., returns: Order, python: "shop:get_order", context: true}
  - id: refunds
    description: Paying {{ deps.customer }} back.
    deps: {limit: integer}
    instructions: "Pay at most {{ deps.limit }}."
    capabilities: [orders]
    tools:
      pay: {description: Pay., external: true, when: calls.get_order | length > 0}
  - {id: unused, deps: {other: date}, instructions: "{{ deps.other }}"}
"""
TOOLS = """
from agentc_runtime import RunContext
from generated._shop import Order
from generated._shop_orders import Deps

def get_order(ctx: RunContext[Deps]) -> Order:
    return Order(id=ctx.deps.customer)
"""
AGENT = """
imports: _shop.yaml
deps: {customer: string, limit: integer, tier: [free, pro]}
instructions: Help.
capabilities:
  - when: deps.tier == "pro"
    model_settings: {temperature: 0}
    capabilities: [refunds]
"""


def test_imported_nested_and_conditional_bundles(scratch):
    scratch.write("specs/_shop.yaml", SHOP)
    scratch.write("shop.py", TOOLS)
    scratch.spec("example", AGENT)
    assert scratch.build(typecheck=True) == []
    module = scratch.load("generated.example")

    model = ScriptedModel([call("get_order"), "Done."])
    result = module.agent.run_sync("Go.", deps=module.Deps(customer="Ada", limit=5, tier="pro"), model=model)
    first = model.requests[0].parameters
    assert (first.instructions, first.settings) == ("Help.\n\nPay at most 5.\n\nServe Ada.", {"temperature": 0})
    assert offered(model) == [["get_order"], ["pay", "get_order"]]
    assert result.messages[2].parts[0].content == {"id": "Ada"}

    model = ScriptedModel([call("get_order"), "Done."])
    result = module.agent.run_sync("Go.", deps=module.Deps(customer="Ada", limit=5, tier="free"), model=model)
    assert (offered(model)[0], model.requests[0].parameters.settings, outcomes(result.messages[2])) == (
        [],
        {},
        ["retry"],
    )


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("limit: integer, tier", "tier", "unmet-need"),
        ("limit: integer, tier", "limit: string, tier", "unmet-need"),
        ("    deps: {limit: integer}\n", "", "unknown-field"),
        ("  - id: orders\n", "  - id: orders\n    deps: {tier: string}\n", "unmet-need"),
        ("[refunds]", "[refund]", "unknown-capability"),
        ("[refunds]", "[refunds, orders]", "name-clash"),
        ("[orders]", "[refunds]", "invalid-import"),
        ("instructions: Help.", f"tools: {{{external('pay')}}}", "name-clash"),
        (
            "    capabilities: [refunds]",
            f"    tools: {{{external('a')}}}\n  - tools: {{{external('a')}}}",
            "name-clash",
        ),
        ("    capabilities: [refunds]", "    deps: {city: string}", "unmet-need"),
        ("    capabilities: [refunds]", "  - {id: refunds}", "invalid-bundle"),
        ("    capabilities: [refunds]", "    defer_loading: true", "invalid-bundle"),
        ("    capabilities: [refunds]", "    instrutions: Hi.", "unknown-key"),
        ("    capabilities: [refunds]", "    model: antropic:claude", "unknown-provider"),
        ("    capabilities: [refunds]", "    model: openai:o3", "unsupported-setting"),
        ("    capabilities: [refunds]", "  - compacton: {keep: 1}", "unknown-key"),
        ("    capabilities: [refunds]", "  - web_search: {max_uses: 1}", "invalid-value"),
        ("    capabilities: [refunds]", "  - web_search", "no-web-search"),
        ("    capabilities: [refunds]", "  - python: os:Thing", "not-allowed"),
        ('== "pro"', '== "gold"', "impossible-comparison"),
        ("calls.get_order | length > 0", "args.id", "unknown-name"),
        ("external: true,", "external: true, include_return_schema: true,", "missing-key"),
        ("external: true,", "external: true, strict: true,", "unsupported-setting"),
        ("  - {id: unused, ", "  - {", "invalid-bundle"),
    ],
)
def test_mistakes(scratch, old, new, code):
    assert old in SHOP + AGENT
    scratch.write("specs/_shop.yaml", SHOP.replace(old, new))
    scratch.spec("example", AGENT.replace(old, new))
    assert [found["code"] for found in scratch.build()] == [code]


def test_mypy_holds_args_to_the_constructor(scratch):
    scratch.write(
        "hooks.py",
        """\
        from agentc_runtime import Capability
        from generated.other import Deps

        class Audit(Capability):
            def __init__(self, limit: int, tags: list[str] | None = None) -> None: ...

        class Foreign(Capability[Deps]): ...

        class Plain: ...
        """,
    )
    scratch.spec("other", "deps: {a: string}\ncapabilities: [{python: 'hooks:Foreign'}]")
    entries = [
        "Audit\n    args: {limit: 1, tags: [a]}",
        "Audit\n    args: {limit: many}",
        "Audit\n    args: {limit: 1, tag: []}",
    ]
    entries += ["Audit", "Foreign", "Plain", "Missing"]
    scratch.spec("example", "capabilities:\n" + "".join(f"  - python: hooks:{entry}\n" for entry in entries))
    assert [(found["line"], found["message"].partition(".")[0]) for found in scratch.build(typecheck=True)] == [
        (5, "'args' does not fit 'Audit'"),
        (7, "'Audit' takes no 'tag'"),
        (8, "'Audit' needs 'limit'"),
        (9, "'Foreign' is not a capability for these deps"),
        (10, "'Plain' is not a capability for these deps"),
        (11, "'hooks' has no 'Missing'"),
    ]


def test_prepare_metadata_strict_and_the_return_schema(scratch):
    scratch.write(
        "hooks.py",
        """\
        from dataclasses import replace
        from agentc_runtime import RunContext, ToolDefinition

        def prepare(ctx: RunContext[object], tool: ToolDefinition) -> ToolDefinition | None:
            return replace(tool, description=f"Ask {tool.metadata['team']}.") if ctx.step == 1 else None
        """,
    )
    ask = external("ask", prepare="hooks:prepare", metadata={"team": "sales"}, strict=False)
    scratch.spec("example", f"tools:\n  {ask}\n  {external('count', returns='integer', include_return_schema=True)}")
    assert scratch.build(typecheck=True) == []
    agent, model = scratch.load("generated.example").agent, ScriptedModel([call("ask"), call("ask"), "Done."])
    paused = agent.run_sync("Go.", model=model)
    result = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Return(1)}, model=model)
    assert [(tool.description, tool.strict) for tool in model.requests[0].parameters.tools] == [
        ("Ask sales.", False),
        ('Do it.\n\nIts result has this JSON Schema: {"type":"integer"}', None),
    ]
    assert (offered(model)[1], outcomes(result.messages[2]), outcomes(result.messages[4])) == (
        ["count"],
        ["success"],
        ["retry"],
    )


ON_DEMAND = f"""
retries: 3
tools:
  {external("trackParcel", "Says where a shipment is.", defer_loading=True)}
  {external("tenki", "明日の天気を調べる", defer_loading=True)}
capabilities:
  - id: returns
    description: Sending goods back.
    defer_loading: true
    instructions: Returns are free.
    tools:
      {external("open_return")}
      {external("print_label", "Print a label for a shipment.", defer_loading=True)}
"""


def test_tools_on_demand_survive_a_pause_and_a_stored_history(scratch):
    agent = scratch.agent(ON_DEMAND).agent
    model = ScriptedModel(
        [
            [call("search_tools", query="tracking shipments"), call("trackParcel"), call("load_capability", id="x")],
            call("load_capability", id="returns"),
            [call("search_tools", query="label"), call("trackParcel")],
        ]
    )
    paused = Paused.from_json(agent.run_sync("Go.", model=model).to_json())
    assert offered(model) == [
        ["search_tools", "load_capability"],
        ["trackParcel", "search_tools", "load_capability"],
        ["trackParcel", "open_return", "search_tools", "load_capability"],
    ]
    assert outcomes(paused.messages[2]) == ["success", "retry", "retry"]
    assert "- returns: Sending goods back." in model.requests[0].parameters.tools[1].description
    assert [request.parameters.instructions for request in model.requests] == [None, None, "Returns are free."]

    model = ScriptedModel(["Done.", call("search_tools", query="天気"), "Done."])
    result = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Return("Oslo")}, model=model)
    agent.run_sync("More.", history=load_messages(dump_messages(result.messages)), model=model)
    assert offered(model)[:2] == [["trackParcel", "open_return", "print_label", "search_tools", "load_capability"]] * 2
    assert "tenki" in offered(model)[2]


@pytest.mark.parametrize(
    ("mechanism", "before", "after"),
    [(None, None, "visible"), ("deferred", "deferred", "deferred"), ("via_history", None, "via_history")],
)
def test_visibility_follows_what_the_provider_has(scratch, mechanism, before, after):
    model = ScriptedModel([call("trackParcel"), call("search_tools", query="trackParcel"), "Done."])
    model.hides_tools = mechanism
    result = scratch.agent(ON_DEMAND).agent.run_sync("Go.", model=model)
    states = [{tool.name: tool.visibility for tool in request.parameters.tools} for request in model.requests]
    assert [state.get("trackParcel") for state in states] == [before, before, after]
    assert not any("open_return" in state for state in states)
    assert outcomes(result.messages[2]) == ["retry"]


def test_a_search_finds_at_most_ten(scratch):
    tools = "\n  ".join(external(f"report_{number}", "Make a report.", defer_loading=True) for number in range(30))
    model = ScriptedModel([call("search_tools", query="report 27"), "Done."])
    found = scratch.agent(f"tools:\n  {tools}").agent.run_sync("Go.", model=model).messages[2].parts[0].content
    assert (len(found), found[0]["name"]) == (10, "report_27")


def test_the_model_is_chosen_before_each_request(scratch, monkeypatch):
    scratch.write(
        "hooks.py",
        """\
        from agentc_runtime import Capability

        class Late(Capability):
            async def select_model(self, ctx):
                return "openai-chat:hooked" if ctx.step == 4 else None
        """,
    )
    module = scratch.agent("""
        model:
          - {name: "openai-chat:first", when: run.step == 1, settings: {seed: 1}}
          - openai-chat:usual
        model_settings: {seed: 0}
        retries: 9
        capabilities:
          - {when: run.step >= 3, model: "openai-chat:bundled", model_settings: {seed: 3}}
          - python: hooks:Late
    """)
    with ModelServer(*[chat_reply(tool_calls=[tool_call("again")])] * 3, chat_reply("Done.")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        module.agent.run_sync("Go.")
    asked = [(request.json["model"], request.json["seed"]) for request in server.requests]
    assert asked == [("first", 1), ("usual", 0), ("bundled", 3), ("hooked", 3)]
    assert module.agent.run_sync("Go.", model=ScriptedModel([call("again")] * 3 + ["Mine."])).output == "Mine."


def test_a_list_of_only_conditional_models_is_warned_of(scratch):
    scratch.spec("example", "model: {name: 'openai-chat:a', when: run.step > 1}")
    assert [found["severity"] for found in scratch.build()] == ["warning"]
    with pytest.raises(AgentError, match="No entry of 'model' applies"):
        scratch.load("generated.example").agent.run_sync("Go.")


def test_web_search_reaches_the_provider(scratch, monkeypatch):
    agent = scratch.agent("model: anthropic:claude-sonnet-5-5\ncapabilities: [web_search]").agent
    with ModelServer() as server, pytest.raises(AgentError):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        agent.run_sync("Go.")
    assert [tool["name"] for tool in server.requests[0].json["tools"]] == ["web_search"]
