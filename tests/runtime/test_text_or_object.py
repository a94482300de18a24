"""`output: string or Ticket`."""

import asyncio
import json

import pytest

from agentc_runtime import PartialOutputEvent, ToolCallPart
from agentc_runtime.testing import ScriptedModel

SPEC = "types:\n  Ticket: {fields: {subject: string}}\noutput: string or Ticket\n"
TICKET = {"subject": "Late"}
TEXTS = ["Which order?", "42", '"Quoted"', "[1] See the manual.", "{name} is a gap.", 'Send {"subject": "x"} to us.']


@pytest.mark.parametrize("mode", ["auto", "tool", "native", "prompted"])
def test_plain_text_is_the_string_and_json_keeps_its_meaning(scratch, mode):
    module = scratch.agent(f"{SPEC}output_mode: {mode}")

    def output(*script):
        model = ScriptedModel(script)
        result = module.agent.run_sync("Hi", model=model)
        assert not model.requests[0].parameters.require_tool_call
        return result.output

    for text in TEXTS:
        assert output(text) == text
    ticket, wrapped = module.Ticket(**TICKET), json.dumps({"response": TICKET})
    for text in (wrapped, json.dumps(TICKET), f"Here:\n```json\n{wrapped}\n```"):
        assert output(text) == ticket
    assert output('{"response": "Hello"}') == "Hello"
    for unusable in ('{"subject": ', '{"title": "Late"}', " "):
        assert output(unusable, "Sorry") == "Sorry"
    assert module.agent.parse_output('"a"') == "a"
    assert module.agent.parse_output(json.dumps(TICKET)) == ticket


def test_text_is_held_to_its_limits(scratch):
    module = scratch.agent("types:\n  Short: {type: string, max_length: 3}\noutput: Short or list of integer")
    assert module.agent.run_sync("Hi", model=ScriptedModel(["Too long", "Yes"])).output == "Yes"
    assert module.agent.run_sync("Hi", model=ScriptedModel(["[1, 2]"])).output == [1, 2]


def test_text_and_calls_both_stream(scratch):
    module = scratch.agent(f"{SPEC}output_mode: tool")

    async def last_partial(reply):
        async with module.agent.stream("Hi", model=ScriptedModel([reply])) as run:
            return [event.output async for event in run if isinstance(event, PartialOutputEvent)][-1]

    assert asyncio.run(last_partial("Which order?")) == "Which order?"
    assert asyncio.run(last_partial(["Filing.", ToolCallPart("final_result", {"response": TICKET})])).subject == "Late"
