"""Branches keep to their limit, fail together and pause together."""

import asyncio

import pytest

from agentc_runtime._graph.branches import fork
from agentc_runtime._graph.cancel import within
from agentc_runtime._graph.pause import Suspended


@pytest.mark.parametrize(("limit", "widest"), [(1, 1), (3, 3), (None, 8), (20, 8)])
def test_no_more_than_the_limit_run_at_once_and_the_results_keep_their_order(limit, widest):
    running, widths = set(), []

    async def work(number):
        running.add(number)
        widths.append(len(running))
        for _ in range(8 - number):
            await asyncio.sleep(0)
        running.remove(number)
        return number * 2

    assert asyncio.run(fork(work, range(8), limit)) == [*range(0, 16, 2)]
    assert max(widths) == widest


def test_an_error_starts_nothing_more_and_is_raised_once_the_others_have_ended():
    started, ended = [], []

    async def work(name):
        started.append(name)
        try:
            await asyncio.sleep(60 if name == "slow" else 0)
        finally:
            ended.append(name)
        if name == "pauses":
            raise Suspended({name: None})
        if name == "fails":
            raise KeyError(name)

    with pytest.raises(KeyError, match="fails"):
        asyncio.run(fork(work, ["slow", "pauses", "fails", "quick", "never"], 4))
    assert started == ["slow", "pauses", "fails", "quick"]
    assert sorted(ended) == sorted(started)


def test_a_branch_that_pauses_keeps_its_place_and_the_others_carry_on():
    finished = []

    async def work(number):
        await asyncio.sleep(0)
        if number in (0, 3):
            raise Suspended({f"item.{number}": number})
        finished.append(number)

    async def paused():
        with pytest.raises(Suspended) as caught:
            await fork(work, range(6), 2)
        return caught.value.waiting

    assert asyncio.run(paused()) == {"item.0": 0, "item.3": 3}
    assert finished == [1, 2]


def test_a_time_limit_is_told_apart_from_a_time_out_of_the_work():
    async def times_out():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        asyncio.run(within(60, times_out, LookupError))
    with pytest.raises(LookupError):
        asyncio.run(within(0.001, lambda: asyncio.sleep(60), LookupError))
