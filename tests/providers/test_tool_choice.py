"""`tool_choice`, from the spec to each protocol's request."""

import pytest

from agentc_runtime import Approve, ToolCallPart
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support import project
from support.agents import answer_output, call, final, make_agent, outcomes, tool
from support.hosts import HOSTS, MODELS
from support.vendor_requests import checked

TOOLS = "tools:\n  look:\n    description: Looks.\n    external: true\n    returns: string\n"
ON_THE_WIRE = {
    "chat": ["required", {"type": "function", "function": {"name": "look"}}, "none", None],
    "responses": ["required", {"type": "function", "name": "look"}, "none", None],
    "anthropic": [{"type": "any"}, {"type": "tool", "name": "look"}, {"type": "none"}, None],
    "gemini": [
        {"mode": "ANY"},
        {"mode": "ANY", "allowedFunctionNames": ["look"]},
        {"mode": "NONE"},
        {"mode": "VALIDATED"},
    ],
}


def look(n: int) -> str:
    return "Seen."


def other() -> str:
    return "Done."


def choices_sent(server):
    bodies = [checked(server.requests[0]), *(request.json for request in server.requests[1:])]
    return [body.get("tool_choice") or body.get("toolConfig", {}).get("functionCallingConfig") for body in bodies]


def asked(model):
    parameters = [request.parameters for request in model.requests]
    return [(each.settings.get("tool_choice"), [tool.name for tool in each.tools]) for each in parameters]


@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize(("position", "choice"), [(0, "required"), (1, "look"), (2, "none")])
def test_on_every_protocol(server, protocol, position, choice):
    host, forms = HOSTS[protocol], ON_THE_WIRE[protocol]
    server.script(lambda request: host(request, "look", {"n": 1}), lambda request: host(request, None, {"value": 2}))
    agent = make_agent(look, model_settings={"tool_choice": choice}, output=answer_output(mode="native"))
    result = agent.run_sync("Go", model=MODELS[protocol])
    assert choices_sent(server) == [forms[position], forms[2 if choice == "none" else 3]]
    assert outcomes(result.messages[2]) == ["retry" if choice == "none" else "success"]


def test_the_output_tool_is_not_the_call_that_is_required():
    model = ScriptedModel([call("look", n=1), final(1)])
    make_agent(look, model_settings={"tool_choice": "required"}).run_sync("Go", model=model)
    assert asked(model) == [("required", ["look"]), (None, ["look", "final_result"])]


def test_a_model_that_ignores_being_forced_can_finish():
    model = ScriptedModel(["No.", final(1)])
    make_agent(look, model_settings={"tool_choice": "required"}).run_sync("Go", model=model)
    assert asked(model)[1] == ("required", ["look", "final_result"])


@pytest.mark.parametrize("options", [{}, {"when": lambda ctx: True}])
def test_none_leaves_only_the_output_tool(options):
    model = ScriptedModel([call("look", n=1), final(1)])
    result = make_agent(tool(look, **options), model_settings={"tool_choice": "none"}).run_sync("Go", model=model)
    assert asked(model) == [(None, ["final_result"])] * 2
    assert (outcomes(result.messages[2]), result.usage.tool_calls) == (["retry"], 0)


def test_none_leaves_the_output_tool_where_text_would_do_too():
    model = ScriptedModel([final(1)])
    output = answer_output(mode="tool", or_text=True)
    make_agent(look, model_settings={"tool_choice": "none"}, output=output).run_sync("Go", model=model)
    assert asked(model) == [(None, ["final_result"])]


def test_a_hidden_tool_is_forced_once_it_can_be_called():
    late = tool(look, when=lambda ctx: ctx.usage.tool_calls > 0)
    model = ScriptedModel([call("other"), call("look", n=1), final(1)])
    make_agent(late, other, model_settings={"tool_choice": "look"}).run_sync("Go", model=model)
    assert [choice for choice, _ in asked(model)] == [None, "look", None]


def test_a_pause_does_not_force_again_and_a_follow_up_does():
    agent = make_agent(tool(look, approval=True), model_settings={"tool_choice": "look"}, output=rt.TextOutput())
    model = ScriptedModel([ToolCallPart("look", {"n": 1}, "c1"), "Done.", "Again."])
    paused = agent.run_sync("Go", model=model)
    result = agent.resume_sync(paused, {"c1": Approve()}, model=model)
    agent.run_sync("More", history=result.messages, model=model)
    assert [choice for choice, _ in asked(model)] == ["look", None, "look"]


def test_a_bundle_and_a_model_entry_choose_too(server, tmp_path):
    text = "model: {name: 'openai-chat:m', settings: {tool_choice: look}}\n" + TOOLS
    bundled = "capabilities:\n  - {id: quiet, model_settings: {tool_choice: none}}\n" + TOOLS
    for name, spec in (("entry", text), ("bundled", bundled)):
        server.script(lambda request: HOSTS["chat"](request, None, "Hi"))
        try:
            project.Scratch(tmp_path / name).agent(spec).agent.run_sync("Go")
        finally:
            project.close()
    assert choices_sent(server) == ON_THE_WIRE["chat"][1:3]


@pytest.mark.parametrize(
    ("text", "severity", "says"),
    [
        ("model_settings: {tool_choice: lok}\n" + TOOLS, "error", "did you mean 'look'?"),
        ("model_settings: {tool_choice: any}\n" + TOOLS, "error", "did you mean 'required'?"),
        ("model_settings: {tool_choice: true}\n" + TOOLS, "error", "did you mean 'required'?"),
        ("model_settings: {tool_choice: required}", "error", "has no tools"),
        ("capabilities: [{id: a, model_settings: {tool_choice: lok}}]\n" + TOOLS, "error", "did you mean 'look'?"),
        (
            "model_settings: {tool_choice: lok}\ncapabilities: [{when: run.step > 1, instructions: Hi}]",
            "error",
            "no tool",
        ),
        ("tool_choice: required\n" + TOOLS, "error", "move it under 'model_settings'"),
        ("capabilities: [{id: a, instructions: Hi, tool_choice: none}]", "error", "move it under 'model_settings'"),
        (
            "capabilities: [{id: a, description: A., defer_loading: true, model_settings: {tool_choice: required}}]",
            "warning",
            "name the tool",
        ),
        *(
            (f"model_settings: {{tool_choice: look}}\nmodel: {model}\n{TOOLS}", severity, says)
            for model, severity, says in [
                ("anthropic:claude-opus-5-5", "error", "cannot be made to call a tool"),
                ("anthropic:claude-sonnet-5", "error", "set 'thinking: off'"),
                ("[ollama:qwen3, deepseek:deepseek-reasoner]", "warning", "because it always thinks"),
            ]
        ),
    ],
)
def test_a_mistake_is_reported_on_its_line(tmp_path, text, severity, says):
    scratch = project.Scratch(tmp_path)
    scratch.spec("example", text)
    (found,) = scratch.build()
    assert (found["severity"], found["line"]) == (severity, 1)
    assert says in f"{found['message']} {found['help']}"
