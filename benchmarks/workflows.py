"""What a workflow's own machinery costs in CPU, beside LangGraph and pydantic-graph.

Run it from the project's root with `python -m benchmarks.workflows PEERS_PYTHON [ROUNDS]`, where the first argument is
the Python of an environment that has benchmarks/speed/peers.txt installed.
"""

import asyncio
import json
import operator
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypedDict

CHAIN, WIDTH = 100, 1000
Job = Callable[[], Awaitable[Any]]
CHAINED, FANNED = f"chain of {CHAIN}", f"fan-out of {WIDTH}"

TOOL = "tools: {add: {description: Add one., params: {n: integer}, returns: integer, python: 'adding:add'}}\n"


def write_project(root: Path) -> None:
    (root / "specs").mkdir()
    (root / "adding.py").write_text("async def add(n: int) -> int:\n    return n + 1\n")
    for kind, step in {"value": 'value: "{{ N + 1 }}"', "tool": 'tool: add, args: {n: "{{ N }}"}'}.items():
        tools = TOOL if kind == "tool" else ""
        links = [f"- {{id: s{i}, {step.replace('N', f'steps.s{i - 1}' if i else 'input.n')}}}\n" for i in range(CHAIN)]
        chain = f"input: {{n: integer}}\noutput: integer\n{tools}steps:\n{''.join(links)}"
        each = f"- {{for_each: input.numbers, concurrency: {WIDTH}, steps: [{{{step.replace('N', 'item')}}}]}}\n"
        fan = f"input: {{numbers: list of integer}}\noutput: list of integer\n{tools}steps:\n{each}"
        (root / f"specs/chain_{kind}.yaml").write_text(chain)
        (root / f"specs/fan_{kind}.yaml").write_text(fan)
    subprocess.run([Path(sys.executable).with_name("agentc"), "build", "--no-typecheck"], cwd=root, check=True)


def agentc(kind: str, width: int = WIDTH) -> tuple[Job, Job]:
    chain, fan = import_module(f"generated.chain_{kind}"), import_module(f"generated.fan_{kind}")

    async def chained() -> Any:
        return (await chain.agent.run(chain.Input(n=0))).output

    async def fanned() -> Any:
        return (await fan.agent.run(fan.Input(numbers=[*range(width)]))).output

    return chained, fanned


class State(TypedDict, total=False):
    n: int
    results: Annotated[list[int], operator.add]


def langgraph() -> tuple[Job, Job]:
    graphs, send = import_module("langgraph.graph"), import_module("langgraph.types").Send

    async def add(state: State) -> State:
        return {"n": state["n"] + 1}

    async def add_to_results(state: State) -> State:
        return {"results": [state["n"] + 1]}

    async def spread(state: State) -> list[object]:
        return [send("add", {"n": n}) for n in range(WIDTH)]

    chain = (
        graphs.StateGraph(State).add_sequence([(f"s{i}", add) for i in range(CHAIN)]).set_entry_point("s0").compile()
    )
    fan = graphs.StateGraph(State).add_node("add", add_to_results).add_conditional_edges(graphs.START, spread).compile()

    async def chained() -> Any:
        return (await chain.ainvoke({"n": 0}, {"recursion_limit": 2 * CHAIN}))["n"]

    async def fanned() -> Any:
        return (await fan.ainvoke({"n": 0}))["results"]

    return chained, fanned


def pydantic_graph() -> tuple[Job, Job]:
    library = import_module("pydantic_graph")

    async def add(ctx: Any) -> int:
        return int(ctx.inputs + 1)

    links = library.GraphBuilder(input_type=int, output_type=int)
    steps = [links.step(add, node_id=f"s{i}") for i in range(CHAIN)]
    for before, after in pairwise([links.start_node, *steps, links.end_node]):
        links.add_edge(before, after)
    wide = library.GraphBuilder(input_type=list[int], output_type=list[int])
    step, join = wide.step(add), wide.join(library.reduce_list_append, initial_factory=list)
    wide.add_mapping_edge(wide.start_node, step)
    wide.add_edge(step, join)
    wide.add_edge(join, wide.end_node)
    chain, fan = links.build(), wide.build()
    return lambda: chain.run(inputs=0), lambda: fan.run(inputs=[*range(WIDTH)])


CONTENDERS: dict[str, Callable[[], tuple[Job, Job]]] = {
    "agentc, value steps": lambda: agentc("value"),
    "agentc, tool steps": lambda: agentc("tool"),
    "LangGraph": langgraph,
    "pydantic-graph": pydantic_graph,
}


async def milliseconds(job: Job, expected: object) -> float:
    """The mean of the runs that fit into a third of a second, after one that is checked and not timed."""
    result = await job()
    assert (sorted(result) if isinstance(result, list) else result) == expected
    start, runs = time.process_time(), 0
    while (spent := time.process_time() - start) < 1 / 3:
        await job()
        runs += 1
    return 1000 * spent / runs


async def measure(name: str) -> dict[str, float]:
    chained, fanned = CONTENDERS[name]()
    figures = {CHAINED: await milliseconds(chained, CHAIN), FANNED: await milliseconds(fanned, [*range(1, WIDTH + 1)])}
    if name.startswith("agentc"):
        wider = agentc("tool" if "tool" in name else "value", 10 * WIDTH)[1]
        figures["10 times the items"] = await milliseconds(wider, [*range(1, 10 * WIDTH + 1)]) / figures[FANNED]
    return figures


def main(peers: str, rounds: str = "5") -> None:
    found: dict[str, list[dict[str, float]]] = {name: [] for name in CONTENDERS}
    with TemporaryDirectory() as folder:
        write_project(Path(folder))
        environment = os.environ | {"PYTHONPATH": folder, "LANGSMITH_TRACING": "false"}
        for name in [*CONTENDERS] * int(rounds):
            command = [sys.executable if name.startswith("agentc") else peers, "-P", __file__, name]
            found[name].append(json.loads(subprocess.check_output(command, env=environment)))
    medians = {name: {key: median(each[key] for each in all_) for key in all_[0]} for name, all_ in found.items()}
    for name, figures in medians.items():
        for key, figure in figures.items():
            peers_figures = [medians[peer][key] for peer in ("LangGraph", "pydantic-graph") if key in medians[peer]]
            unit = f"ms, best peer / this = {min(peers_figures) / figure:.1f}" if peers_figures else "times the CPU"
            print(f"{name}, {key}: {figure:.3g} {unit}")


if __name__ == "__main__":
    if sys.argv[1] in CONTENDERS:
        print(json.dumps(asyncio.run(measure(sys.argv[1]))))
    else:
        main(*sys.argv[1:])
