"""Many runs at once against a host that fails a fifth of its requests. `pytest -s` prints the counts."""

import asyncio
import gc
import random
import re
from collections import Counter

import pytest

from agentc_runtime import ModelError, ToolReturnPart
from agentc_runtime import compiled as rt
from support.agents import answer_output, assert_sendable, make_agent
from support.hosts import HOSTS, MODELS, start_of_ending
from support.model_server import Reply, Stream, error_reply

resource = pytest.importorskip("resource")

FAULTS = ["429", "500", "529", "reset", "stall", "broken JSON", "cut"]


class Chaos:
    """The fate of a request follows from its run, turn and attempt, whatever order requests come in."""

    def __init__(self, protocol):
        self.host = HOSTS[protocol]
        self.attempts = Counter()
        self.fates = []

    def __call__(self, request):
        number = int(re.search(rb"Run (\d+)", request.body)[1])
        doubled = re.search(rb"Twice that is (\d+)", request.body)
        turn = 3 if doubled else 1
        self.attempts[number, turn] += 1
        chance = random.Random(f"{number} {turn} {self.attempts[number, turn]}")
        fate = chance.choice(FAULTS) if chance.random() < 0.2 else "answered"
        self.fates.append(fate)
        call = ("final_result", {"value": int(doubled[1])}) if doubled else ("double", {"number": number})
        reply = self.host(request, *call)
        return reply if fate == "answered" else spoiled(reply, fate, chance)


def spoiled(reply, fate, chance):
    if fate.isdigit():
        return error_reply(int(fate), headers={"retry-after-ms": "5"} if fate == "429" else {})
    if fate == "reset":
        return Reply(reset=True)
    if isinstance(reply, Stream):
        position = chance.randrange(start_of_ending(reply))
        return {
            "stall": Stream(reply.body, stall_after=position),
            "broken JSON": Stream(reply.body.replace("}\n\n", "\n\n", 1)),
            "cut": Stream(reply.body, cut_after=position, clean_end=chance.random() < 0.5),
        }[fate]
    content = reply.content()
    position = chance.randrange(len(content))
    return {
        "stall": Stream(content, stall_after=position, headers={"content-type": "application/json"}),
        "broken JSON": Reply(content[:position]),
        "cut": Reply(content, cut_after=position),
    }[fate]


async def outcome(agent, number):
    try:
        if number % 2:
            return await agent.run(f"Run {number}")
        async with agent.stream(f"Run {number}") as run:
            async for _ in run:
                pass
        return run.result
    except ModelError as error:
        return error


@pytest.fixture
def many_files():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


@pytest.mark.usefixtures("many_files")
@pytest.mark.parametrize("protocol", MODELS)
@pytest.mark.parametrize(("runs", "timeout"), [(100, 1.5), pytest.param(1000, 10, marks=pytest.mark.slow)])
def test_every_run_ends_well_or_in_a_typed_error(server, protocol, runs, timeout):
    doubled = Counter()

    async def double(number: int):
        doubled[number] += 1
        return f"Twice that is {2 * number}"

    chaos = Chaos(protocol)
    server.script(*[chaos] * 4 * runs)
    model = rt.ModelEntry(MODELS[protocol], settings={"timeout": timeout})
    agent = make_agent(double, models=[model], output=answer_output(mode="tool"), retries=rt.Retries(http=1))

    async def run_all():
        async with asyncio.timeout(4 * timeout + 60):
            outcomes = await asyncio.gather(*(outcome(agent, number) for number in range(1, runs + 1)))
        await asyncio.sleep(0.01)
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return outcomes

    outcomes = asyncio.run(run_all())
    assert server.wait_until_disconnected(30)
    gc.collect()  # A socket that was left open would warn here.

    for number, ended in enumerate(outcomes, 1):
        parts = [part for message in ended.messages for part in message.parts]
        assert parts[0].content == f"Run {number}"
        results = [part.content for part in parts if isinstance(part, ToolReturnPart) and part.tool_name == "double"]
        assert results == [f"Twice that is {2 * number}"] * doubled[number]
        assert_sendable(ended.messages)
        assert isinstance(ended, ModelError) or ended.output.value == 2 * number
    endings = Counter(type(ended).__name__ for ended in outcomes)
    print(dict(endings), dict(Counter(chaos.fates)))
    assert max(doubled.values()) == 1
    assert set(chaos.fates) == {"answered", *FAULTS}
    assert endings["Result"] > runs / 10  # On a busy machine, sound replies time out too.
