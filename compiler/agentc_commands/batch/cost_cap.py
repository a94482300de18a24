"""The most that a whole job may cost."""

from decimal import Decimal

from agentc_commands.batch.rows import BatchError
from agentc_runtime import Usage
from agentc_runtime.for_commands import cost_text


class CapReached(BatchError):
    """The same command would stop again, so the message says how to go on."""


class CostCap:
    """Several journals may share one, each adding what it had spent before."""

    def __init__(self, most: Decimal) -> None:
        self._most = most
        self._spent: Decimal | None = Decimal(0)

    def spend(self, usage: Usage) -> None:
        self._spent = self._with(usage)

    def allow_row(self, besides: Usage | None = None) -> None:
        """`besides` is what has been used, and is yet to be passed to `spend`."""
        if (spent := self._with(besides) if besides else self._spent) is None:
            raise CapReached(
                "The cost of some finished rows is unknown, so --max-cost cannot be kept to. "
                "Without it, the same command carries on from here."
            )
        if spent >= self._most:
            raise CapReached(
                f"The rows have cost ${cost_text(spent)}, and --max-cost is ${cost_text(self._most)}. "
                "With a higher one, the same command carries on from here."
            )

    def _with(self, usage: Usage) -> Decimal | None:
        return None if self._spent is None or usage.cost is None else self._spent + usage.cost
