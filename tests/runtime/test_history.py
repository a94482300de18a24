"""Passing, repairing and storing histories."""

import copy
import json
import random

import pytest

from agentc_runtime import (
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    Usage,
    UserPromptPart,
    dump_messages,
    load_messages,
)
from agentc_runtime.testing import ScriptedModel
from support.agents import assert_sendable, final, make_agent


def turn(agent, history=None):
    model = ScriptedModel([final(1)])
    return agent.run_sync("go", model=model, history=history), model.requests[0]


def test_a_conversation_grows_by_its_new_messages():
    agent = make_agent(system_prompt=[" Be brief. ", "", lambda ctx: "Be kind.\n"], instructions=["Count."])
    first, _ = turn(agent)
    second, request = turn(agent, first.messages)
    assert first.messages[0].parts == [SystemPromptPart("Be brief.\n\nBe kind."), UserPromptPart("go")]
    assert second.messages == first.messages + second.new_messages
    assert second.new_messages[0].parts == [UserPromptPart("go")]
    assert [part.kind for part in request.messages[-1].parts] == ["tool-return", "user-prompt"]
    assert "Count." not in dump_messages(second.messages)


def test_a_history_without_a_system_prompt_gets_it_at_the_start():
    history = [ModelRequest([UserPromptPart("Hi")]), ModelResponse([TextPart("Hello")])]
    _, request = turn(make_agent(system_prompt=["Be brief."]), history)
    assert request.messages[0].parts == [SystemPromptPart("Be brief."), UserPromptPart("Hi")]
    assert history[0].parts == [UserPromptPart("Hi")]


def random_history(rng):
    for index in range(rng.randrange(8)):
        ids = [f"{index - 1}-{rng.randrange(3)}" for _ in range(3)]
        parts = [UserPromptPart("u"), RetryPromptPart("r", "t", ids[0]), *(ToolReturnPart("t", 1, i) for i in ids)]
        calls = [ToolCallPart("t", {}, f"{index}-{n}") for n in range(rng.randrange(3))]
        yield rng.choice([ModelRequest(rng.choices(parts, k=rng.randrange(4))), ModelResponse(calls)])


def test_any_history_is_repaired_once_and_left_unchanged():
    rng, agent = random.Random(3), make_agent()
    for _ in range(150):
        history = list(random_history(rng))
        original = copy.deepcopy(history)
        result, request = turn(agent, history)
        repaired = result.messages[: -len(result.new_messages)]
        assert_sendable(request.messages)
        assert "request request" not in " ".join(message.kind for message in request.messages)
        assert turn(agent, repaired)[1].messages == request.messages
        assert history == original


def test_messages_survive_storage():
    parts = [ThinkingPart("…", provider_data={"signature": "x"}), TextPart("é"), ToolCallPart("t", {"a": [1]}, "1")]
    messages = [
        ModelRequest([SystemPromptPart("s"), UserPromptPart("日本語")]),
        ModelResponse([*parts, ToolCallPart("t", '{"a', "2")], usage=Usage(input_tokens=3), finish_reason="length"),
        ModelRequest([ToolReturnPart("t", {"n": 1.5}, "1", outcome="failed"), RetryPromptPart("no", "t", "2")]),
    ]
    text = dump_messages(messages)
    assert json.loads(text)["version"] == 1
    assert load_messages(text) == load_messages(text.encode("utf-8-sig")) == messages


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "messages": [{"kind": "new"}]}', "version 2.*Upgrade"),
        ('{"version": 1, "messages": [{"kind": "request"}]}', r"damaged at messages\.0"),
        ("[]", "not a stored history"),
        ("{", "not JSON"),
    ],
)
def test_other_text_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        load_messages(text)
