"""Vendors' prices, from the list that ships inside genai-prices. It is slow to import, so that waits for a question."""

from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from importlib.util import find_spec
from time import time

from agentc_runtime._dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Charge:
    """What one response is billed for."""

    vendor: str
    model: str
    time: int
    """In seconds since 1970. Rates change with the date, and some with the hour."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    web_searches: int = 0


@lru_cache(maxsize=1)
def has_price_list() -> bool:
    with suppress(ValueError):
        return find_spec("genai_prices") is not None
    return False


def listed_cost(charge: Charge) -> Decimal | None:
    if not has_price_list():
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=charge.input_tokens,
        output_tokens=charge.output_tokens,
        cache_read_tokens=charge.cache_read_tokens,
        cache_write_tokens=charge.cache_write_tokens,
        web_searches=charge.web_searches,
    )
    try:
        when = datetime.fromtimestamp(charge.time, UTC)
        found = genai_prices.calc_price(usage, charge.model, provider_id=charge.vendor, genai_request_timestamp=when)
    except (LookupError, ValueError):  # An unlisted model, or counts that contradict each other.
        return None
    # The library takes a rate that it lacks for zero.
    rates = found.model_price
    if rates.input_mtok is None or (charge.web_searches and rates.web_searches_kcount is None):
        return None
    return found.total_price


@lru_cache(maxsize=256)
def is_listed(vendor: str, model: str, *, searches: bool) -> bool:
    return listed_cost(Charge(vendor=vendor, model=model, time=int(time()), web_searches=int(searches))) is not None
