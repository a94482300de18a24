"""Random graphs, paused or killed at any step, finish with each step run once."""

import asyncio
import random
from collections import Counter
from dataclasses import dataclass
from functools import partial

import pytest

from agentc_runtime._graph.branches import fork
from agentc_runtime._graph.events import Channel
from agentc_runtime._graph.journal import Journal, path_of
from agentc_runtime._graph.nodes import End, Graph, Stop
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._graph.walk import Walk

SEEDS = range(60)


def random_plan(chance, depth=0):
    """A leaf, or (kind, limit, children): children in turn, at once, or as the nodes of a subgraph."""
    if depth and (depth == 3 or chance.random() < 0.4):
        return {"asks": chance.random() < 0.25, "delay": chance.randrange(4)}
    children = [random_plan(chance, depth + 1) for _ in range(chance.randint(1, 4))]
    return chance.choice(["in turn", "at once", "subgraph"]), chance.choice([None, 1, 2, 3]), children


def expected(plan, path=""):
    return path if isinstance(plan, dict) else [expected(each, path_of(path, i)) for i, each in enumerate(plan[2])]


def leaves(plan, path=""):
    if isinstance(plan, dict):
        return {path: plan}
    return {at: leaf for i, each in enumerate(plan[2]) for at, leaf in leaves(each, path_of(path, i)).items()}


class World:
    """What outlives a walk: the stored steps, the answers given, and how often each step has taken effect."""

    def __init__(self):
        self.stored, self.answered, self.effects = {}, set(), Counter()
        self.channel = None
        self.on_stored = lambda path: None

    async def store(self, path, work):
        self.stored[path] = await work()
        self.on_stored(path)
        return self.stored[path]

    def graph(self, plan, wrapper=None):
        self.journal = Journal(self.stored, self.store)
        return Chain(self, plan[2], "", wrapper)

    async def perform(self, plan, path):
        if isinstance(plan, dict):
            return await self.journal.step(path, partial(self.leaf, plan, path))
        kind, limit, children = plan
        if kind == "subgraph":
            await (walk := Walk(Chain(self, children, path))).finish()
            if isinstance(walk.stop, Waits):
                raise Suspended(walk.stop.waiting)
            return walk.stop.output
        limit = 1 if kind == "in turn" else limit
        return await fork(lambda i: self.perform(children[i], path_of(path, i)), range(len(children)), limit)

    async def leaf(self, plan, path):
        if plan["asks"] and path not in self.answered:
            raise Suspended({path: "an answer"})
        if self.channel:
            self.channel.put(path)
            await self.channel.flush()
        for _ in range(plan["delay"]):
            await asyncio.sleep(0)
        self.effects[path] += 1
        return path


@dataclass
class Waits(Stop):
    waiting: dict


@dataclass
class Link:
    done: list

    async def run(self, chain):
        index = len(self.done)
        try:
            done = [*self.done, await chain.world.perform(chain.plans[index], path_of(chain.path, index))]
        except Suspended as pause:
            return Waits(pause.waiting)
        return End(done) if len(done) == len(chain.plans) else Link(done)


class Chain(Graph):
    def __init__(self, world, plans, path, wrapper=None):
        self.world, self.plans, self.path, self._wrapper, self.endings = world, plans, path, wrapper, []

    async def start(self):
        return Link([])

    def visit(self, node):
        return node.run(self)

    def wrapper(self):
        return self._wrapper

    def close(self, ending):
        self.endings.append(ending)


async def whole(world, walk):
    await walk.finish()


async def node_by_node(world, walk):
    async with walk:
        async for _ in walk:
            await asyncio.sleep(0)


async def streamed(world, walk):
    world.channel = channel = Channel()
    try:
        while await channel.take(walk.finish) is not None:
            assert not walk.stop
    finally:
        await channel.stop()


async def unchanged(walk):
    return await walk()


async def to_the_end(world, plan, chance):
    """Through pauses and kills, each time in another way. Gives the output and the pauses."""
    pauses = []
    while True:
        graph = world.graph(plan, chance.choice([None, unchanged]))
        world.channel, walk = None, Walk(graph)
        world.task = asyncio.create_task(chance.choice([whole, node_by_node, streamed])(world, walk))
        await asyncio.wait([world.task])
        assert asyncio.all_tasks() == {asyncio.current_task()}
        assert len(graph.endings) == 1
        if world.task.cancelled():
            continue
        world.task.result()
        if isinstance(walk.stop, End):
            assert not world.journal.unvisited
            return walk.stop.output, pauses
        pauses.append([*walk.stop.waiting])
        world.answered.update(walk.stop.waiting)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_graph_that_pauses_runs_each_step_once_and_asks_each_question_once(seed):
    chance, world = random.Random(seed), World()
    plan = random_plan(chance)
    output, pauses = asyncio.run(to_the_end(world, plan, chance))
    assert output == expected(plan)
    assert world.effects == dict.fromkeys(leaves(plan), 1)
    assert sorted(path for pause in pauses for path in pause) == sorted(p for p, s in leaves(plan).items() if s["asks"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_graph_that_is_killed_after_any_step_runs_each_step_once(seed):
    chance = random.Random(seed)
    plan = random_plan(chance)

    async def killed_after(fatal):
        world = World()
        world.on_stored = lambda path: path in fatal and world.task.cancel()
        output, _ = await to_the_end(world, plan, chance)
        assert (output, world.effects) == (expected(plan), dict.fromkeys(leaves(plan), 1))

    async def each():
        for fatal in [*({path} for path in leaves(plan)), leaves(plan)]:
            await killed_after(fatal)

    asyncio.run(each())
