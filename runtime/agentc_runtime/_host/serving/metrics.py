"""What this worker has done since it started, for Prometheus."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate
from typing import TYPE_CHECKING

from starlette.responses import Response

from agentc_runtime._extras import needs_extra
from agentc_runtime._host.runs.records import RunRecord

if TYPE_CHECKING:
    from prometheus_client import Metric

_OUTCOMES = ("completed", "failed", "paused", "cancelled")
_TOKENS = ("input", "output", "cache_read", "cache_write")
_BUCKETS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 900.0)
_MOST_ERROR_TYPES = 20


@dataclass
class _Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)
    by_bucket: Counter[int] = field(default_factory=Counter)
    seconds: float = 0
    cost: Decimal = Decimal(0)
    unpriced: int = 0


class Metrics:
    """Plain counts, so that each caller is shown its own agents, and the library is loaded only for a scrape."""

    def __init__(self, agents: Iterable[str]) -> None:
        self._tallies = {agent: _Tally() for agent in agents}

    def count(self, before: RunRecord, after: RunRecord, seconds: float | None) -> None:
        if (tally := self._tallies.get(after.agent)) is None:
            return
        tally.outcomes[after.status] += 1
        if after.status == "failed":
            kind = after.error_type or "other"
            tally.errors[kind if kind in tally.errors or len(tally.errors) < _MOST_ERROR_TYPES else "other"] += 1
        if seconds is not None:
            tally.by_bucket[bisect_left(_BUCKETS, seconds)] += 1
            tally.seconds += seconds
        if (requests := after.usage.requests - before.usage.requests) <= 0:
            return
        for kind in _TOKENS:
            tally.tokens[kind] += getattr(after.usage, f"{kind}_tokens") - getattr(before.usage, f"{kind}_tokens")
        if (total := after.usage.cost) is None or (earlier := before.usage.cost) is None:
            tally.unpriced += requests
        else:
            tally.cost += max(total - earlier, Decimal(0))

    def response(self, agents: Iterable[str]) -> Response:
        with needs_extra("serving"):
            from prometheus_client import generate_latest

        text = generate_latest(_Collector({agent: self._tallies[agent] for agent in agents}))
        return Response(text, media_type="text/plain; version=0.0.4")


@dataclass
class _Collector:
    tallies: dict[str, _Tally]

    def collect(self) -> "Iterator[Metric]":
        from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily

        def counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
            return CounterMetricFamily(f"agentc_{name}", meaning, labels=["agent", *labels])

        runs = counter("runs", "Runs that have ended or paused.", "status")
        errors = counter("errors", "Runs that have failed.", "type")
        tokens = counter("tokens", "Tokens. Input includes those of the cache.", "kind")
        cost = counter("cost_dollars", "The cost of the runs whose price is known, in US dollars.")
        unpriced = counter("unpriced_requests", "Model requests that the cost leaves out.")
        latency = HistogramMetricFamily(
            "agentc_run_duration_seconds", "From a start or a decision to the next pause or the end.", labels=["agent"]
        )
        bounds = [*map(str, _BUCKETS), "+Inf"]
        for agent, tally in self.tallies.items():
            for status in _OUTCOMES:
                runs.add_metric([agent, status], tally.outcomes[status])
            for kind, count in tally.errors.items():
                errors.add_metric([agent, kind], count)
            for kind in _TOKENS:
                tokens.add_metric([agent, kind], tally.tokens[kind])
            cost.add_metric([agent], float(tally.cost))
            unpriced.add_metric([agent], tally.unpriced)
            counts = accumulate(tally.by_bucket[number] for number in range(len(bounds)))
            latency.add_metric([agent], [*zip(bounds, counts, strict=True)], tally.seconds)
        yield from (runs, errors, latency, tokens, cost, unpriced)
