"""The partial outputs of compiled agents."""

import asyncio
import json
from datetime import date
from decimal import Decimal

import pytest

from agentc_runtime import ModelResponse, TextPart, ToolCallPart
from agentc_runtime.testing import FunctionModel

ORDER = """
types:
  Line:
    fields:
      item: {type: string, min_length: 5}
      count: {type: integer, min: 100}
      size: [small, smaller]
output:
  from: email
  lines: list of Line
  due: date
  total: decimal
  notes: map of json
"""
ORDER_JSON = (
    '{"from": "a@b.example", "lines": [{"item": "té \\ud83d\\ude00 cups", "count": 250, "size": "smaller"}], '
    '"due": "2027-01-31", "total": "12.50", "notes": {"a": [true, null]}}'
)
PETS = """
types:
  Cat: {fields: {kind: [cat], name: string}}
  Dog: {fields: {kind: [dog], name: string}}
"""


class Spelling(FunctionModel):
    """Streams one part, a character at a time."""

    async def stream(self, messages, parameters, sink):
        [part] = (await self.request(messages, parameters)).parts
        for character in part.content if isinstance(part, TextPart) else part.args:
            if isinstance(part, TextPart):
                sink.text(0, character)
            else:
                sink.tool_call(0, character, name=part.tool_name)
        return ModelResponse([part])


def stream(module, reply):
    """The partial outputs, and the last one and the result as their events' JSON holds them."""

    async def main():
        async with module.agent.stream("go", model=Spelling(lambda *_: reply)) as run:
            events = [event async for event in run if event.kind in ("partial-output", "final-result")]
        dumped = [json.loads(run.dump_event(event))["output"] for event in events]
        return [event.output for event in events[:-1]], dumped[-2], dumped[-1]

    return asyncio.run(main())


def compiled(scratch, spec):
    scratch.spec("example", spec)
    assert scratch.build() == []
    return scratch.load("generated.example")


@pytest.mark.parametrize(
    ("mode", "reply"),
    [
        ("tool", ToolCallPart("final_result", ORDER_JSON)),
        ("native", ORDER_JSON),
        ("prompted", f"Here it is:\n```json\n{ORDER_JSON}\n```"),
    ],
)
def test_an_object_grows_field_by_field(scratch, mode, reply):
    module = compiled(scratch, f"{ORDER}output_mode: {mode}\n")
    partials, last, final = stream(module, reply)
    assert {type(partial) for partial in partials} == {module.PartialOutput}
    assert any(partial.from_ and "." not in partial.from_ for partial in partials)
    lines = [partial.lines[0] for partial in partials if partial.lines]
    assert {type(line) for line in lines} == {module.PartialLine}
    assert {line.count for line in lines} == {None, 250}
    assert {line.size for line in lines} <= {None, "small", "smaller"}
    assert {partial.due for partial in partials} == {None, date(2027, 1, 31)}
    assert {partial.total for partial in partials} == {None, Decimal("12.50")}
    assert last == final == json.loads(ORDER_JSON)


@pytest.mark.parametrize(
    ("mode", "reply"),
    [
        ("tool", ToolCallPart("final_result_Dog", '{"kind": "dog", "name": "Rex"}')),
        ("native", '{"kind": "Dog", "value": {"kind": "dog", "name": "Rex"}}'),
    ],
)
def test_a_union_shows_the_chosen_member(scratch, mode, reply):
    module = compiled(scratch, f"{PETS}output: Cat or Dog\noutput_mode: {mode}\n")
    partials, last, final = stream(module, reply)
    assert {type(partial) for partial in partials} == {module.PartialDog}
    assert last == final == {"kind": "Dog", "value": {"kind": "dog", "name": "Rex"}}


def test_a_list_tells_its_members_apart(scratch):
    module = compiled(scratch, f"{PETS}  Pet: Cat or Dog\noutput: list of Pet\n")
    pets = [{"kind": "dog", "name": "Rex"}, {"kind": "cat", "name": "Tom"}]
    partials, last, final = stream(module, ToolCallPart("final_result", json.dumps({"response": pets})))
    assert list(map(type, partials[-1])) == [module.PartialDog, module.PartialCat]
    assert last == final == pets


def test_recursive_types(scratch):
    spec = """
types:
  Nest: (list of Nest) or integer
  Node: {fields: {nest: Nest, children: list of Node}}
output: Node
"""
    tree = {"nest": [1, [2, [3]]], "children": [{"nest": 4, "children": []}]}
    module = compiled(scratch, spec)
    partials, last, final = stream(module, ToolCallPart("final_result", json.dumps(tree)))
    assert type(partials[-1].children[0]) is module.PartialNode
    assert last == final == tree


def test_the_specs_own_names_come_first(scratch):
    spec = """
types:
  Line: {fields: {text: string}}
  PartialLine: {fields: {share: number}}
  PartialOutput: {fields: {done: boolean}}
output: {line: Line, part: optional PartialLine, rest: optional PartialOutput}
"""
    module = compiled(scratch, spec)
    assert (list(module.PartialLine.model_fields), list(module.PartialOutput.model_fields)) == (["share"], ["done"])
    partials, _, _ = stream(module, ToolCallPart("final_result", '{"line": {"text": "a"}}'))
    assert (type(partials[-1]), type(partials[-1].line)) == (module.PartialOutput_, module.PartialLine_)
