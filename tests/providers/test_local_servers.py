"""Replies as local and compatible servers really send them, and what goes back to the model."""

import asyncio
import json
import random

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

from agentc_runtime import ModelError, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import answer_output, final, make_agent
from support.asking import HELLO, Listener, ask, ask_streamed
from support.hosts import HOSTS, MODELS, SIGNATURE
from support.model_server import Stream, chat_chunk, chat_reply, chat_stream, error_reply, events
from support.vendor_requests import sent, tool

X, Y = '{"x": "}\\"{\\\\"}', '{"y": {}, "z": [{}]}'


def stream_calls(server, pieces, index):
    """Each piece is a name, some arguments and perhaps an id."""
    fields = [{"function": {"name": p[0], "arguments": p[1]}, "id": p[2] if p[2:] else None} | index for p in pieces]
    server.script(Stream(events(*(chat_chunk(tool_calls=[each]) for each in fields), chat_chunk("tool_calls"))))
    return [(call.tool_name, call.args) for call in ask_streamed(Listener(), "openai-chat:m").tool_calls]


@pytest.mark.parametrize("index", [{"index": 0}, {}])
@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        ([("a", X), ("b", "")], [("a", X), ("b", "{}")]),
        ([("a", X), ("a", X)], [("a", X), ("a", X)]),
        ([("a", "{}"), ("a", "{}")], [("a", "{}"), ("a", "{}")]),
        ([("a", X, "1"), ("a", Y, "1")], [("a", X), ("a", Y)]),
        ([("a", X, "1"), ("a", X, "1")], [("a", X)]),
        ([("a", X), ("a", "")], [("a", X)]),
        ([("a", "{}", "1"), ("", X), ("", "{}")], [("a", X)]),
        ([("a", "{}", "1"), ("a", "{}", "1")], [("a", "{}")]),
        ([("a", "{}"), ("a", X), ("a", "{}")], [("a", X)]),
        ([("a", "{}"), ("", "{")], [("a", "{")]),
        ([("a", X[:4]), ("b", Y[:4]), ("a", X[4:]), ("b", Y[4:])], [("a", X), ("b", Y)]),
        ([("a", X[:4], "1"), ("a", Y[:4], "2"), ("", X[4:], "1"), ("", Y[4:], "2")], [("a", X), ("a", Y)]),
    ],
)
def test_where_a_streamed_call_ends(server, pieces, calls, index):
    assert stream_calls(server, pieces, index) == calls


def test_calls_in_any_pieces(server):
    chance = random.Random(3)
    for _ in range(40):
        calls = [(chance.choice("ab"), chance.choice([X, Y])) for _ in range(chance.randint(1, 3))]
        size, repeats, pieces = chance.randint(1, 9), chance.random() < 0.5, []
        for name, args in calls:
            text = chance.choice(["", "{}"]) + args + chance.choice(["", "{}"])
            cuts = chance.choice([[], [""]]) + [text[at : at + size] for at in range(0, len(text), size)]
            pieces += [(name if repeats or not at else "", cut) for at, cut in enumerate(cuts)]
        assert stream_calls(server, pieces, chance.choice([{"index": 0}, {}])) == calls, pieces


@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize(
    "error",
    [
        'error: {"code": 500, "message": "No memory"}\n\n',
        'error: {\n  "message": "No memory"\n}\n',
        "error: No memory\n",
        'data: {"object": "error", "message": "No memory"}\n\n',
        'data: {"detail": "No memory"}\n\n',
        'data: {"errors": [{"message": "No memory"}]}\n\n',
        'data: {"type": "response.error", "message": "No memory"}\n\n',
    ],
)
def test_an_error_in_a_stream_is_reported(server, protocol, error):
    server.script(Stream(events(chat_chunk(content="The total is 1")) + error + "data: [DONE]\n\n"))
    with pytest.raises(ModelError, match=r"reported an error: No memory$"):
        ask_streamed(Listener(), MODELS[protocol], http_retries=0)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('A "river.\n</think>\n\n{"river": "Tay"}', '{"river": "Tay"}'),
        ("So the Tay.</think>The Tay, not </think>.", "The Tay, not </think>."),
        ("Hm </think> [1]", "[1]"),
        ("\n</think>\n\nHi", "Hi"),
        ('{"tag": "It ends.</think>{x}"}', None),
        ('{"tag": "a\n</think>\nb"}', None),
        ("Close it with </think> and go on.", None),
        ("Write `</think>` or '</think>'", None),
        ("So:\n```\nHm.\n</think>\n```", None),
        ("The tag is </think>", None),
        ("</think> is a tag.", None),
    ],
)
def test_a_lone_closing_tag(server, text, answer):
    server.script(chat_reply(text))
    whole = ask()
    assert whole.text == (answer or text)
    for piece in (1, 3, 100):
        server.script(chat_stream(text, piece=piece))
        assert ask_streamed(listener := Listener(), "openai-chat:m").parts == whole.parts
        assert listener.said == whole.text


class Box(BaseModel):
    sizes: list[int]
    label: str


RAN = {"box": {"sizes": [1, 2], "label": "7"}}
WRITTEN = json.dumps(RAN)
SHOWN_CALL = {
    "chat": lambda body: json.loads(body["messages"][1]["tool_calls"][0]["function"]["arguments"]),
    "responses": lambda body: json.loads(body["input"][1]["arguments"]),
    "anthropic": lambda body: body["messages"][1]["content"][0]["input"],
    "gemini": lambda body: body["contents"][1]["parts"][0]["functionCall"]["args"],
}


@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize(
    "args",
    [
        json.dumps(WRITTEN),
        f"Here:\n```json\n{WRITTEN}\n```",
        f"```\n{json.dumps(WRITTEN)}\n```",
        "{}" + WRITTEN + "{}",
        json.dumps({"box": json.dumps({"sizes": ["1", 2], "label": "7"})}),
    ],
)
def test_the_model_is_shown_the_call_that_ran(server, protocol, args):
    ran = []

    def pack(box: Box) -> str:
        ran.append({"box": box.model_dump()})
        return "Packed."

    agent = make_agent(pack, output=answer_output(mode="tool"))
    history = agent.run_sync("Go", model=ScriptedModel([ToolCallPart("pack", args), final(1)])).messages
    server.script(lambda request: HOSTS[protocol](request, "final_result", {"value": 1}))
    agent.run_sync("Again", model=MODELS[protocol], history=history)
    assert ran == [SHOWN_CALL[protocol](server.requests[0].json)] == [RAN]


def test_a_signed_call_goes_back_unchanged(server):
    call = ToolCallPart("count", '{"n": "5"}', "c1", provider_data={"thoughtSignature": SIGNATURE})
    response = ModelResponse([call], provider="google", model_name="gemini-3.8-flash")
    history = [HELLO, response, ModelRequest([ToolReturnPart("count", "Done.", "c1")])]
    assert SHOWN_CALL["gemini"](sent(server, MODELS["gemini"], history, tools=[tool("count")])) == {"n": "5"}


PAIR = {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}]}
ARRAYS = {
    "type": "object",
    "properties": {
        "open": PAIR,
        "pair": PAIR | {"maxItems": 2},
        "closed": PAIR | {"items": False},
        "items": {"anyOf": [{"type": ["array", "null"]}, {"$ref": "#/$defs/Rows"}]},
    },
    "$defs": {"Rows": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "array"}}}},
}


def arrays_in(node):
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    found = [array for child in children for array in arrays_in(child)]
    return [*found, node] if isinstance(node, dict) and "array" in node.get("type", ()) else found


@pytest.mark.parametrize(
    "model", [MODELS["chat"], MODELS["responses"], MODELS["gemini"], "azure:mine", "openrouter:openai/gpt-5"]
)
def test_every_array_has_items(server, model):
    protocol = {"openai": "responses", "google": "gemini"}.get(model.partition(":")[0], "chat")
    server.script(lambda request: HOSTS[protocol](request, None, {}))
    ask(model, base_url=server.base_url, tools=[tool("t", ARRAYS)], output_schema=ARRAYS)
    arrays = arrays_in(server.requests[0].json)
    assert len(arrays) == (6 if protocol == "gemini" else 12)  # Gemini is told this output in words.
    assert all(isinstance(array["items"], dict) for array in arrays)


def test_another_server_gets_items_once_it_asks_and_they_allow_the_same_values(server):
    server.script(error_reply(400, "In context=('pair',), array schema missing items."), chat_reply("Hi"))
    ask(tools=[tool("t", ARRAYS)], http_retries=0)
    first, second = (request.json["tools"][0]["function"]["parameters"] for request in server.requests)
    assert first == ARRAYS
    assert all(isinstance(array["items"], dict) for array in arrays_in(second))
    for value in ([], [1], [1, "a"], ["a", 1], [1, "a", None], {"a": [[1]]}, {"a": [1]}):
        for given in ({name: value} for name in ARRAYS["properties"]):
            assert Draft202012Validator(second).is_valid(given) == Draft202012Validator(first).is_valid(given)


def test_each_request_has_its_own_tools_whatever_the_one_before_it_had(server):
    one, other = tool("t", ARRAYS), tool("t", {"type": "object"})
    server.script(error_reply(400, "Array schema missing items."), *[chat_reply("Hi")] * 4)
    for tools in ([one], [one], [one, other], [other, one]):
        ask(tools=tools)
    sent = [[each["function"]["parameters"] for each in request.json["tools"]] for request in server.requests[2:]]
    assert sent == [[ARRAYS], [ARRAYS, other.parameters], [other.parameters, ARRAYS]]


def test_reasoning_with_no_opening_tag_is_no_part_of_a_streamed_output(server):
    server.script(chat_stream("Hm.\n</think>\nHi there", piece=2))

    async def follow():
        async with make_agent(output=rt.TextOutput()).stream("Go", model="openai-chat:m") as run:
            return [event async for event in run]

    seen = asyncio.run(follow())
    assert [(e.part.kind, e.part.content) for e in seen if e.kind == "part-end"] == [
        ("thinking", "Hm."),
        ("text", "Hi there"),
    ]
    assert [event.output for event in seen if event.kind == "partial-output"][-1] == "Hi there"
