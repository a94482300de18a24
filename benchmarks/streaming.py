"""Whether a stream costs in proportion to its length: CPU per character of a long reply, over that of a short one.

Run it from the project's root with `python -m benchmarks.streaming`. Every event is read and written as JSON.
"""

import asyncio
import json
import time
from typing import Any

from agentc_runtime import Agent, ToolCallPart
from agentc_runtime.compiled import Codec, ModelEntry, TextOutput
from agentc_runtime.testing import Reply, ScriptedModel
from generated import action_items

SHORT, TIMES = 200, 16
DEPS = action_items.Deps(team=["Ada"])
TEXT_AGENT: Agent[action_items.Deps, str] = Agent(
    name="text", models=[ModelEntry("test:unused")], deps=Codec(action_items.Deps), output=TextOutput()
)


def text(items: int) -> Reply:
    return "Ada will send the budget to everyone by Friday. " * items


def actions(items: int) -> Reply:
    return ToolCallPart("final_result", json.dumps({"response": [{"owner": "Ada", "task": "Send it."}] * items}))


async def cpu_seconds(agent: Agent[Any, Any], reply: Reply) -> float:
    start = time.process_time()
    async with agent.stream("Notes", deps=DEPS, model=ScriptedModel([reply])) as run:
        async for event in run:
            run.dump_event(event)
    return time.process_time() - start


async def main() -> None:
    for name, agent, reply in [("text", TEXT_AGENT, text), ("list of objects", action_items.agent, actions)]:
        short, long = [min([await cpu_seconds(agent, reply(n)) for _ in range(3)]) for n in (SHORT, SHORT * TIMES)]
        print(f"{name}: {long / short / TIMES:.2f} (linear is 1, quadratic is {TIMES})")


if __name__ == "__main__":
    asyncio.run(main())
