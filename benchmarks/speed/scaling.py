"""How agentc's CPU grows with ten times the turns, the stream's length and the runs at once, as JSON."""

import asyncio
import json
import time

from speed_agents import orders, writer

from agentc_runtime import Model, ModelResponse, ToolCallPart
from benchmarks.speed.workload import ANSWER, CALLS, PROMPT


class Turns(Model):
    """In process, so that no history is sent."""

    provider, name = "bench", "turns"

    def __init__(self, turns):
        self.turns = turns

    async def request(self, messages, parameters):
        step = len(messages) // 2
        name, arguments = CALLS[step % len(CALLS)] if step < self.turns else ("final_result", ANSWER)
        return ModelResponse([ToolCallPart(name, json.dumps(arguments), f"call_{step}")])


async def turns(count):
    assert (await orders.agent.run(PROMPT, model=Turns(count))).usage.tool_calls == count


async def stream(words):
    async with writer.agent.stream(PROMPT, model=f"openai-chat:words-{words}") as run:
        async for _ in run:
            pass
    assert run.result.output.count("word") == words


async def at_once(count):
    await asyncio.gather(*(orders.agent.run(PROMPT) for _ in range(count)))


async def cpu(work, size, times):
    start = time.process_time()
    for _ in range(times):
        await work(size)
    return time.process_time() - start


async def growth(work, size):
    """Ten small ones and one large one take about as long, so both meet the same noise."""
    await work(size * 10)
    samples = [(await cpu(work, size, 10), await cpu(work, size * 10, 1)) for _ in range(5)]
    small, large = map(sum, zip(*samples, strict=True))
    return 10 * large / small


async def main():
    sizes = {turns: 50, stream: 1000, at_once: 50}
    print(json.dumps({work.__name__: await growth(work, size) for work, size in sizes.items()}))


if __name__ == "__main__":
    asyncio.run(main())
