"""Which calls run, which output wins, and what each failure costs."""

import random

import pytest

from agentc_runtime import AgentError, ModelRetry, RetriesExhausted, ToolCallPart, ToolFailed
from agentc_runtime import compiled as rt
from agentc_runtime.testing import ScriptedModel
from support.agents import assert_sendable, call, final, make_agent, outcomes, tool

STRATEGIES = ["early", "graceful", "exhaustive"]
OK, RETRY, FAIL = (call("work", how=how) for how in ("ok", "retry", "fail"))
MALFORMED, UNKNOWN, BAD_OUTPUT = ToolCallPart("work", '{"how": '), call("ghost"), final(0)


def play(script, strategy="graceful", **options):
    """The result or error of a run, and the work that was done."""
    done = []

    async def work(how: str):
        done.append(how)
        if how != "ok":
            raise {"retry": ModelRetry, "fail": ToolFailed}[how](how)

    model = ScriptedModel([*script, final(99)])
    try:
        outcome = make_agent(work, end_strategy=strategy, **options).run_sync("go", model=model)
    except AgentError as error:
        outcome = error
    for messages in [outcome.messages, *(request.messages for request in model.requests)]:
        assert_sendable(messages)
    return outcome, done


@pytest.mark.parametrize(
    ("strategy", "response", "value", "answers"),
    [
        ("early", [OK, final(1), final(2)], 1, "skipped success skipped"),
        ("early", [RETRY, BAD_OUTPUT, final(2)], 2, "skipped retry success"),
        ("early", [OK, BAD_OUTPUT], 99, "success retry"),
        ("graceful", [final(1), OK, BAD_OUTPUT], 1, "success success skipped"),
        ("graceful", [final(1), RETRY], 99, "skipped retry"),
        ("graceful", [MALFORMED, final(1)], 99, "retry skipped"),
        ("graceful", [FAIL, UNKNOWN, BAD_OUTPUT, final(1)], 1, "failed retry retry success"),
        ("exhaustive", [final(1), OK, BAD_OUTPUT, final(2)], 1, "success success retry skipped"),
        ("exhaustive", [final(1), RETRY], 99, "skipped retry"),
        ("exhaustive", [FAIL, UNKNOWN, final(1)], 1, "failed retry success"),
    ],
)
def test_what_becomes_of_each_call(strategy, response, value, answers):
    result, _ = play([response], strategy)
    assert result.output.value == value
    assert outcomes(result.messages[2]) == answers.split()


@pytest.mark.parametrize(
    "script",
    [
        [[BAD_OUTPUT, BAD_OUTPUT]],
        [[RETRY, RETRY]],
        [RETRY, OK, RETRY],
        [RETRY, UNKNOWN, BAD_OUTPUT],
        [FAIL, FAIL, FAIL],
        [BAD_OUTPUT, [final(1), RETRY]],
    ],
)
def test_budgets_of_one_survive(script):
    assert play(script)[0].output.value == 99


@pytest.mark.parametrize(
    "script",
    [
        [BAD_OUTPUT, "text"],
        [[], OK, BAD_OUTPUT],
        [[RETRY, OK], RETRY],
        [MALFORMED, FAIL, RETRY],
        [UNKNOWN, call("phantom")],
        [BAD_OUTPUT, [final(1), RETRY], BAD_OUTPUT],
    ],
)
def test_budgets_of_one_run_out_at_the_last_response(script):
    error, _ = play(script)
    assert isinstance(error, RetriesExhausted)
    assert error.usage.requests == len(script)


@pytest.mark.parametrize("response", [[OK, MALFORMED], [OK, UNKNOWN], [BAD_OUTPUT, OK]])
def test_nothing_runs_once_a_budget_is_sure_to_run_out(response):
    error, done = play([response], retries=rt.Retries(tools=0, output=0))
    assert isinstance(error, RetriesExhausted)
    assert done == []


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_winner_excuses_unknown_tools_and_invalid_outputs(strategy):
    result, _ = play([[UNKNOWN, BAD_OUTPUT, final(2)]], strategy, retries=rt.Retries(tools=0, output=0))
    assert result.output.value == 2


def test_a_tool_has_its_own_budget_and_sees_its_count():
    counts = []

    async def fussy(ctx):
        counts.append(ctx.retry)
        raise ModelRetry("Not yet.")

    with pytest.raises(RetriesExhausted, match=r"'fussy'.*budget is 2\. Not yet"):
        make_agent(tool(fussy, retries=2)).run_sync("go", model=ScriptedModel([call("fussy")] * 3))
    assert counts == [0, 1, 2]


def test_an_unknown_tool_is_answered_with_the_names():
    result, _ = play([UNKNOWN])
    assert "work, final_result" in result.messages[2].parts[0].model_response()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_any_script_leaves_a_history_that_can_be_sent_again(strategy):
    rng = random.Random(7)
    parts = [OK, OK, RETRY, FAIL, MALFORMED, UNKNOWN, BAD_OUTPUT, final(1), "text"]
    for _ in range(100):
        script = [rng.choices(parts, k=rng.randrange(5)) for _ in range(4)]
        outcome, done = play(script, strategy, limits=rt.Limits(tool_calls=4))
        assert outcome.usage.tool_calls == len(done) <= 4
