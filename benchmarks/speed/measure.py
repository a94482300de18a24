"""One fresh process's figures for one contender, as JSON. Times are milliseconds of CPU."""

import asyncio
import json
import os
import resource
import sys
import time
from importlib import import_module

from benchmarks.speed.workload import ANSWER

AT_ONCE = 200


async def cpu_per_run(run, at_once=1, seconds=1.5):
    """After a round to warm up, as many rounds as fill the time."""

    async def checked():
        assert vars(await run()) == ANSWER

    async def one_round():
        await (checked() if at_once == 1 else asyncio.gather(*(checked() for _ in range(at_once))))

    await one_round()
    start, rounds = time.process_time(), 0
    while time.process_time() - start < seconds:
        await one_round()
        rounds += 1
    return (time.process_time() - start) * 1000 / (rounds * at_once)


async def main(name):
    contender = import_module(f"benchmarks.speed.contenders.{name}")
    run = contender.over_http()
    assert vars(await run()) == ANSWER
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    figures = {
        "start": time.process_time() * 1000,
        "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6,
    }
    figures["alone"] = await cpu_per_run(run)
    figures["together"] = await cpu_per_run(run, AT_ONCE)
    if hasattr(contender, "in_process"):
        figures["in_process"] = await cpu_per_run(contender.in_process())
    print(json.dumps(figures), flush=True)
    os._exit(0)  # The peers have no one way to close their connections.


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
