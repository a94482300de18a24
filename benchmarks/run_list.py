"""How long a page of the list of runs takes with 100,000 stored runs, beside 1,000.

Run it from the project's root with `python -m benchmarks.run_list [sqlite|postgres]`. PostgreSQL is the server in
AGENTC_TEST_POSTGRES. A page reads only the table of runs, so the rows are written straight into that.
"""

import asyncio
import random
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sqlalchemy

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from agentc_runtime._host.runs.listing import Filter, microseconds
from agentc_runtime._host.runs.store import Store, url_of
from agentc_runtime._host.runs.tables import Tables
from agentc_runtime.durable import DurableRuns
from support.refund_world import database_url

SIZES, ROUNDS, PAGE = (1_000, 100_000), 25, 50
AGENTS = ("refund", "triage", "rare")
START, SPAN = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=100)


async def create(database):
    async with DurableRuns([], database=database):
        pass


def filled(kind, folder, size):
    """The rare agent, status and caller have about as many runs at either size, which a scan is slow to find."""
    folder.mkdir()
    asyncio.run(create(database := database_url(kind, folder)))
    chance, url = random.Random(size), url_of(database)

    def pick(common, rare):
        return rare if chance.random() < 100 / size else chance.choice(common)

    rows = [
        {
            "id": f"{chance.getrandbits(128):032x}",
            "agent": pick(AGENTS[:2], "rare"),
            "status": pick(["completed"], "paused"),
            "caller": pick(["website"], "maria"),
            **dict.fromkeys(("created_at", "updated_at"), microseconds(START + SPAN * number / size)),
            "segment": 0,
            "usage": '{"requests": 3, "input_tokens": 900, "output_tokens": 80}',
        }
        for number in range(size)
    ]
    engine = sqlalchemy.create_engine(url if kind == "sqlite" else url.set(drivername="postgresql+psycopg"))
    with engine.begin() as connection:
        connection.execute(Tables(None if kind == "sqlite" else "dbos").runs.insert(), rows)
        if kind == "postgres":
            connection.exec_driver_sql("ANALYZE")  # As its autovacuum would have.
    return Store(url)


def main(kind):
    with TemporaryDirectory() as folder:
        stores = [filled(kind, Path(folder) / str(size), size) for size in SIZES]
        ratios = {}
        clock = time.process_time if kind == "sqlite" else time.perf_counter  # PostgreSQL works in another process.
        for agents, status, caller, (since, until), before in product(
            (AGENTS, ("refund",), ("rare",)),
            (None, "completed", "paused"),
            (None, "website", "maria"),
            ((None, None), (START + SPAN * 0.05, START + SPAN * 0.95)),
            (None, (microseconds(START + SPAN * 0.8), "0" * 32)),
        ):
            wanted = Filter(agents=agents, status=status, caller=caller, since=since, until=until)
            count = min(PAGE, *(len(store.page(wanted, before, PAGE)) for store in stores)) or PAGE  # Equal pages.
            times = [[], []]
            for _, (store, taken) in product(range(ROUNDS), zip(stores, times, strict=True)):
                began = clock()
                store.page(wanted, before, count)
                taken.append(clock() - began)
            ratios[agents, status, caller, bool(since), bool(before)] = min(times[1]) / min(times[0])
        worst = max(ratios, key=ratios.get)
        print(f"{kind}, {len(ratios)} filters: median {median(ratios.values()):.2f}, worst {ratios[worst]:.2f} {worst}")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "sqlite")
