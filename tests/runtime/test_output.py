"""Text, tool, native and prompted output."""

import json

import pytest
from pydantic import BaseModel

from agentc_runtime import ModelResponse, TextPart, ThinkingPart, ToolCallPart, UnexpectedModelBehavior
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import Answer, answer_output, call, final, make_agent


class Yes(BaseModel):
    reason: str


class No(BaseModel):
    reason: str


def numbers(mode):
    option = rt.OutputOption(codec=rt.Codec(list[int]), schema={"type": "object"}, wrapped=True)
    return make_agent(output=rt.StructuredOutput(options=[option], mode=mode))


def verdict_output(mode):
    options = [
        rt.OutputOption(codec=rt.Codec(t), schema={}, kind=t.__name__, tool_name=f"final_result_{t.__name__}")
        for t in (Yes, No)
    ]
    return rt.StructuredOutput(options=options, schema={"title": "Tagged"}, mode=mode)


def verdict(mode):
    return make_agent(output=verdict_output(mode))


def run(agent, *script):
    model = ScriptedModel(script)
    return agent.run_sync("go", model=model).output, model.requests


def test_text_is_checked_and_asked_for_again():
    check = rt.Assertion(lambda ctx, text: None if text.istitle() else f"Use capitals ({ctx.retry}).")
    agent = make_agent(output=rt.TextOutput(checks=[check]), retries=rt.Retries(output=2))
    output, requests = run(agent, ThinkingPart("Hm."), "hello", ["Hel", "lo"])
    assert output == "Hello"
    assert [len(request.messages) for request in requests] == [1, 3, 5]
    assert requests[2].messages[-1].parts[0].content == "Use capitals (1)."


@pytest.mark.parametrize("mode", ["tool", "native", "prompted"])
def test_each_mode_asks_in_its_own_way(mode):
    agent = make_agent(output=answer_output(mode=mode), instructions=["Count."])
    output, [request] = run(agent, final("3") if mode == "tool" else '```json\n{"value": "3"}\n```')
    asked, schema = request.parameters, Answer.model_json_schema()
    assert output == Answer(value=3)
    assert [tool.parameters for tool in asked.tools] == ([schema] if mode == "tool" else [])
    assert asked.require_tool_call == (mode == "tool")
    assert asked.output_schema == (schema if mode == "native" else None)
    assert asked.instructions.startswith("Count.")
    assert (json.dumps(schema) in asked.instructions) == (mode == "prompted")


def test_the_prompted_instruction_can_be_replaced():
    agent = make_agent(output=answer_output(mode="prompted", prompt=lambda ctx, schema: json.loads(schema)["title"]))
    assert run(agent, '{"value": 1}')[1][0].parameters.instructions == "Answer"


def test_auto_is_the_models_choice_and_text_beside_a_call_is_not_output():
    class Native(ScriptedModel):
        def default_output_mode(self, *, has_tools):
            return "native" if has_tools else "tool"

    def ping(): ...

    model = Native([['{"value": 1}', call("ping")], final(2), '{"value": 3}'])
    assert make_agent(ping).run_sync("go", model=model).output.value == 3


@pytest.mark.parametrize("text", ['{"response": [1, "2"]}', "[1, 2]", '```\n{"response": [1, 2]}\n```'])
def test_a_list_in_text_may_be_wrapped_or_bare(text):
    assert run(numbers("native"), text)[0] == [1, 2]


def test_a_problem_is_located_inside_the_wrapper():
    output, requests = run(numbers("tool"), call("final_result", response=[1, "x"]), call("final_result", response=[]))
    assert output == []
    assert "response[1]: " in requests[1].messages[-1].parts[0].content


def test_a_unions_member_is_never_guessed():
    no, tagged = No(reason="late"), {"kind": "No", "value": {"reason": "late"}}
    assert run(verdict("tool"), call("final_result_No", reason="late"))[0] == no
    output, requests = run(verdict("native"), '{"reason": "late"}', json.dumps(tagged))
    assert output == no
    assert requests[0].parameters.output_schema == {"title": "Tagged"}
    assert verdict_output("tool").dump(no) == tagged
    assert verdict("tool").parse_output(json.dumps(tagged)) == no


@pytest.mark.parametrize(
    ("agent", "text", "message"),
    [
        (make_agent(), '{"value": "3"}', "value: "),
        (numbers("tool"), '{"response": [1]}', "list"),
        (verdict("tool"), '{"kind": [], "value": {}}', "kind: Input should be 'Yes' or 'No'"),
        (verdict("tool"), '{"kind": "No", "value": {}}', "value.reason: "),
        (verdict("tool"), "```{}```", "Invalid JSON"),
    ],
)
def test_parse_output_repairs_nothing(agent, text, message):
    with pytest.raises(ValueError, match=message):
        agent.parse_output(text)


@pytest.mark.parametrize(
    ("mode", "parts", "finish_reason", "message"),
    [
        ("tool", [ThinkingPart("Hm")], "length", "token limit"),
        ("tool", [ToolCallPart("final_result", '{"val')], "length", "token limit"),
        ("native", [TextPart('{"val')], "length", "token limit"),
        ("native", [TextPart('{"value": 1}')], "content_filter", "content filter"),
    ],
)
def test_a_reply_that_was_stopped_is_not_retried(mode, parts, finish_reason, message):
    with pytest.raises(UnexpectedModelBehavior, match=message):
        run(make_agent(output=answer_output(mode=mode)), ModelResponse(parts, finish_reason=finish_reason))


def test_what_is_usable_in_a_cut_off_reply_is_used():
    reply = ModelResponse([final(4), ToolCallPart("final_result", "{")], finish_reason="length")
    assert run(make_agent(), reply)[0].value == 4
