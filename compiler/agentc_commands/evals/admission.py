"""Decides whether a run may spend money. Kept replies are free, so a cap holds a run up only at its first new one."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from agentc_commands.batch.cost_cap import CapReached, CostCap
from agentc_runtime.for_commands import Halt


class _Refused(Halt):
    """Carries the refusal out of the run, past its hooks."""

    def __init__(self, reason: CapReached) -> None:
        self.reason = reason


class Admission:
    def __init__(self, cap: CostCap | None) -> None:
        self._cap = cap
        self._replaying: set[asyncio.Event] = set()

    @contextmanager
    def of_a_run(self) -> Iterator[Callable[[], Awaitable[None]]]:
        """Gives what the run awaits before it spends. Raises `CapReached`."""
        self._replaying.add(replayed := asyncio.Event())
        is_admitted = False

        async def before_spending() -> None:
            nonlocal is_admitted
            if is_admitted or not self._cap:
                return
            replayed.set()
            # Their cost counts first, or the same command would get a few rows further each time.
            for other in [*self._replaying]:
                await other.wait()
            try:
                self._cap.allow_row()
            except CapReached as reason:
                raise _Refused(reason) from None
            is_admitted = True

        try:
            yield before_spending
        except _Refused as refused:
            raise refused.reason from None
        finally:
            replayed.set()
            self._replaying.remove(replayed)
