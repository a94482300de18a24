"""Compaction keeps every request within the window, whatever the history."""

import random

import pytest

from agentc_runtime import CompactionPart, ToolCallPart, dump_messages, load_messages
from agentc_runtime import compiled as rt
from agentc_runtime.compiled.capabilities import Bundle, Compaction, ToolSearch, mounted
from agentc_runtime.testing import FunctionModel, ScriptedModel
from support.agents import assert_sendable, call, make_agent, tool

WINDOW = 2_000


async def read(size: int):
    return "é word " * (size // 8)


def size_in_tokens(request):
    parts = (part for message in request.messages for part in message.parts)
    texts = (part.args_as_json() if isinstance(part, ToolCallPart) else str(part.content) for part in parts)
    return sum(len(text.encode()) for text in [*texts, request.parameters.instructions or ""]) / 3


def model_that(replies):
    def reply(messages, parameters):
        return replies.pop(0) if parameters.tools else "A summary that runs on. " * 200

    model = FunctionModel(reply)
    model.context_window = WINDOW
    return model


def agent_with(*tools, capabilities=(), **options):
    capabilities = mounted([*capabilities, lambda: Compaction(**options)])
    limits = rt.Limits(requests=None)
    return make_agent(
        *tools, output=rt.TextOutput(), system_prompt=["Be exact."], limits=limits, capabilities=capabilities
    )


@pytest.mark.parametrize("seed", range(20))
def test_any_history_stays_inside_the_window_with_calls_and_results_together(seed):
    chance = random.Random(seed)
    sizes = [10, 300, 300, 1_500, 20_000]
    steps = [[call("read", size=chance.choice(sizes)) for _ in range(chance.randint(1, 3))] for _ in range(12)]
    model = model_that([*steps, "Done."])
    result = agent_with(read, keep=seed % 4).run_sync("Go.", model=model)
    for request in model.requests:
        assert size_in_tokens(request) <= WINDOW
        assert_sendable(request.messages)
        assert not request.parameters.tools or request.messages[0].parts[0].content == "Be exact."
    assert result.usage.requests == len(model.requests) > 13
    assert len(result.messages) == 26


def test_a_short_history_costs_nothing_and_a_summary_is_made_once():
    agent, model = agent_with(read), model_that([call("read", size=10), "Done."])
    assert agent.run_sync("Go.", model=model).usage.requests == 2

    model = model_that([call("read", size=9_000), "Done."])
    history = load_messages(dump_messages(agent.run_sync("Find the needle.", model=model).messages))
    assert "Find the needle." in model.requests[1].messages[0].parts[0].content
    assert isinstance(history[2].parts[-1], CompactionPart)
    later = ScriptedModel(["Again."])
    make_agent(output=rt.TextOutput()).run_sync("More.", history=history, model=later)
    assert [len(message.parts) for message in later.requests[0].messages] == [2, 1, 1]


def test_a_tool_stays_callable_when_its_search_is_summarised_away():
    agent = agent_with(tool(read, defer_loading=True), capabilities=[ToolSearch], keep=0)
    model = model_that([call("search_tools", query="read"), call("read", size=9_000), call("read", size=8), "Done."])
    model.hides_tools = "via_history"
    result = agent.run_sync("Go.", model=model)
    assert model.requests[-1].parameters.tools[0].visibility == "visible"
    assert result.usage.tool_calls == 3


def test_two_compactions_make_one_summary_which_keeps_to_the_specs_routing():
    routing = {"provider": {"data_collection": "deny"}}
    bundle = Bundle(model_settings={"extra_body": routing, "max_tokens": 5}, capabilities=[Compaction])
    model = model_that([call("read", size=9_000), "Done."])
    result = agent_with(read, capabilities=[bundle]).run_sync("Go.", model=model)
    assert [part.kind for part in result.messages[2].parts] == ["tool-return", "compaction"]
    assert model.requests[1].parameters.settings == {"extra_body": routing}


def test_a_revealed_tool_counts_towards_the_size():
    agent = agent_with(tool(read, description="Long. " * 400, defer_loading=True), capabilities=[ToolSearch])
    model = model_that([call("search_tools", query="read"), "Done."])
    model.hides_tools = "deferred"
    assert agent.run_sync("Go.", model=model).messages[2].parts[-1].kind == "compaction"
