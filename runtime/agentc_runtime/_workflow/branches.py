"""The branches of `for_each` and `parallel`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from agentc_runtime._graph.branches import fork
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._workflow.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


def run_branches(
    progress: Progress, work: Callable[[T], Awaitable[R]], items: Sequence[T], limit: int
) -> Awaitable[list[R]]:
    return _replayed(work, items, limit) if progress.only_replays else fork(work, items, limit)


async def _replayed(work: Callable[[T], Awaitable[R]], items: Sequence[T], limit: int) -> list[R]:
    """One after another, each as far as it had come. An error must not hide what the other branches had finished."""
    results: list[R] = []
    pauses: list[Suspended] = []
    errors: list[Exception] = []
    for item in items:
        if len(pauses) + len(errors) == limit:
            break
        try:
            results.append(await work(item))
        except Suspended as pause:
            pauses.append(pause)
        except Exception as error:
            errors.append(error)
    if errors or pauses:
        raise errors[0] if errors else Suspended.together(pauses)
    return results
