"""A run of a workflow as the engine walks it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

from agentc_runtime._agent.loop.graph import AgentGraph
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.pause import Paused
from agentc_runtime._graph.events import Channel
from agentc_runtime._graph.nodes import End, Next, Node, Stop, Wrapper
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._workflow.nodes import StepNode
from agentc_runtime._workflow.progress import Mismatch, Progress
from agentc_runtime._workflow.steps import Flow

Steps: TypeAlias = Callable[[Flow[Any], Any], Awaitable[object]]
"""The compiled function, which is given the input or the prompt."""


class WorkflowGraph(AgentGraph):
    """Raises `ValueError` for a paused run whose steps no longer fit."""

    def __init__(self, run: Run[Any, Any], steps: Steps) -> None:
        super().__init__(run)
        passed = _rehearse(run, steps) if run.state.workflow else set()
        progress = Progress(run)
        progress.passed = passed
        self._onward = _Onward(progress, steps)

    def wrapper(self) -> Wrapper | None:
        return self._onward.stepwise if self.is_stepped else None

    async def start(self) -> Next:
        return await self.visit(self._onward)

    def visit(self, node: Node) -> Awaitable[Next]:
        return super().visit(self._onward)


@dataclass
class _Onward:
    """Lets the function run until it comes to its next step, or to its end if nobody is waiting for the steps."""

    progress: Progress
    steps: Steps

    async def stepwise(self, walk: Callable[[], Awaitable[Stop]]) -> Stop:
        reader = self.progress.reader = Channel[StepNode | Stop]()
        try:
            return await walk()
        finally:
            await reader.stop()

    async def run(self, run: Run[Any, Any]) -> Next:
        if (reader := self.progress.reader) is None:
            return await self._to_the_end(run)

        async def write() -> None:
            reader.put(await self._to_the_end(run))

        return cast("Next", await reader.take(write))

    async def _to_the_end(self, run: Run[Any, Any]) -> Stop:
        run.config.load()
        state = self.progress.state
        run.state.step, state.waiting = 1, {}
        try:
            return End(await self.steps(Flow(self.progress), run.prompt))
        except Suspended as pause:
            if not pause.waiting:  # A caller is only replaying what was finished.
                raise
            state.waiting = {**pause.waiting}
        state.prompt = run.secrets.hidden(run.prompt) if isinstance(run.prompt, str) and not run.config.input else ""
        return Paused(run.snapshot())


def _rehearse(run: Run[Any, Any], steps: Steps) -> set[str]:
    """Goes through the finished steps, without running any. Gives the paths of those that had ended."""
    progress, reached = Progress(run, is_rehearsal=True), {}
    try:
        next(steps(Flow(progress), run.prompt).__await__())
    except Suspended as pause:
        reached = {**pause.waiting}
    except Mismatch as mismatch:
        raise ValueError(mismatch.refusal) if mismatch.refusal else _no_longer_fits(run, mismatch.path) from None
    except Exception:  # It ends, or fails, before it comes to the steps that wait.
        pass
    waiting = progress.state.waiting
    lost = [*progress.journal.unvisited, *(path for path, call in waiting.items() if reached.get(path) != call.key)]
    if lost:
        raise _no_longer_fits(run, lost[0].removesuffix(" failed"))
    return progress.passed


def _no_longer_fits(run: Run[Any, Any], path: str) -> ValueError:
    return ValueError(
        f"The workflow '{run.config.name}' or its deps have changed since the run paused, so that its step '{path}' "
        "no longer fits. Nothing has run. Resume it with the earlier spec and deps, or start a new run."
    )
