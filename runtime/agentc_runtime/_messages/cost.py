"""Money, in US dollars."""

from decimal import Decimal
from functools import cached_property

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._price_list import Charge, listed_cost


def dollars(amount: Decimal | float) -> Decimal:
    """A float stands for the digits that were written."""
    return Decimal(str(amount))


def cost_text(cost: Decimal) -> str:
    """Every digit, with no exponent."""
    return f"{cost.normalize():f}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Price:
    """A model's own rates: for a million tokens, and for one search. Cached tokens with no rate cost as input does."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    web_search: float | None = None

    def cost(self, charge: Charge) -> Decimal | None:
        if charge.web_searches and self.web_search is None:
            return None
        uncached = max(charge.input_tokens - charge.cache_read_tokens - charge.cache_write_tokens, 0)
        items = (
            (uncached, self.input),
            (charge.output_tokens, self.output),
            (charge.cache_read_tokens, self.input if self.cache_read is None else self.cache_read),
            (charge.cache_write_tokens, self.input if self.cache_write is None else self.cache_write),
        )
        tokens = sum((count * dollars(rate) for count, rate in items), Decimal(0)) / 1_000_000
        return tokens + charge.web_searches * dollars(self.web_search or 0)


@dataclass(frozen=True)
class Bill:
    """A known amount, and charges that are looked up in the price list only when the total is asked for."""

    known: Decimal | None = Decimal(0)
    charges: tuple[Charge, ...] = ()
    gateway: str = ""
    """The variable that sent a request to another address, where the vendor's price was assumed."""

    @cached_property
    def total(self) -> Decimal | None:
        if (total := self.known) is None:
            return None
        for charge in self.charges:
            if (cost := listed_cost(charge)) is None:
                return None
            total += cost
        return Decimal(cost_text(total))

    def __add__(self, other: "Bill") -> "Bill":
        a, b = self._settled(), other._settled()
        if a.known is None or b.known is None:
            return UNKNOWN
        return Bill(a.known + b.known, a.charges + b.charges, a.gateway or b.gateway)

    def _settled(self) -> "Bill":
        """So that a running total looks no charge up twice."""
        total = self.__dict__.get("total") if self.charges else None
        return self if total is None else Bill(total, (), self.gateway)


FREE = Bill()
UNKNOWN = Bill(None)
