"""What a run spends, and how much it may spend."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from decimal import Decimal
from functools import cache
from typing import Any

from pydantic import GetCoreSchemaHandler, JsonValue
from pydantic_core import core_schema

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.cost import FREE, Bill, cost_text, dollars
from agentc_runtime._price_list import Charge


@dataclass(frozen=True, kw_only=True, init=False)
class Usage:
    """What one response or a whole run used. Input includes cached tokens, and output includes reasoning.

    `cost` is worked out when it is read, so it is no field: equality and `asdict` see only the counts.
    """

    requests: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __init__(
        self,
        *,
        requests: int = 0,
        tool_calls: int = 0,
        input_tokens: int = 0,
        output_tokens: int = 0,
        cache_read_tokens: int = 0,
        cache_write_tokens: int = 0,
        cost: Decimal | None = None,
    ) -> None:
        own = self.__dict__  # Several times quicker than getting round the frozen attributes one by one.
        own["requests"], own["tool_calls"] = requests, tool_calls
        own["input_tokens"], own["output_tokens"] = input_tokens, output_tokens
        own["cache_read_tokens"], own["cache_write_tokens"] = cache_read_tokens, cache_write_tokens
        own["_given"] = None if cost is None else Bill(dollars(cost))

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> Decimal | None:
        """In US dollars, or None if the price of some request is unknown."""
        return bill.total if (bill := self._bill()) else None

    def __add__(self, other: "Usage") -> "Usage":
        return self._plus(other, 0)

    def _plus(self, other: "Usage", requests: int) -> "Usage":
        theirs, total = other._bill(requests), object.__new__(Usage)  # A run adds up after every request and call.
        ours = theirs and self._bill()
        total.__dict__.update(
            requests=self.requests + other.requests + requests,
            tool_calls=self.tool_calls + other.tool_calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            _given=ours + theirs if ours and theirs and theirs is not FREE else ours,
        )
        return total

    def _with_call(self) -> "Usage":
        usage = object.__new__(Usage)
        usage.__dict__.update(self.__dict__, tool_calls=self.tool_calls + 1)
        return usage

    def _bill(self, requests: int = 0) -> Bill | None:
        """Where none was given, only a usage that asked no model is free."""
        given: Bill | None = self.__dict__["_given"]
        return given or (None if requests or self.requests or self.input_tokens or self.output_tokens else FREE)

    def _with(self, bill: Bill) -> "Usage":
        usage = object.__new__(Usage)
        usage.__dict__.update(self.__dict__, _given=bill)
        return usage

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        stored = _stored_schema()
        return core_schema.no_info_before_validator_function(
            lambda value: _dumped(value) if isinstance(value, Usage) else value,
            core_schema.no_info_after_validator_function(_loaded, stored),
            serialization=core_schema.plain_serializer_function_ser_schema(_dumped, return_schema=stored),
            ref=f"{__name__}.Usage",
        )


NO_USAGE = Usage()


def usage_as_json(usage: Usage) -> dict[str, JsonValue]:
    """For a program to read. The cost is text, which keeps its digits."""
    return {**asdict(usage), "cost": None if (cost := usage.cost) is None else cost_text(cost)}


def cost_in_words(usage: Usage) -> str:
    """For a person to read."""
    if (cost := usage.cost) is None:
        return "unknown"
    gateway = (usage._bill() or FREE).gateway
    return f"${cost_text(cost)}" + (f" (if {gateway} leads to the vendor's prices)" if gateway else "")


def settled(usage: Usage) -> Usage:
    """With its cost as of today's price list, which a later one then cannot change."""
    bill = usage._bill()
    return usage._with(bill._settled()) if bill and bill.charges and bill.total is not None else usage


def _dumped(usage: Usage) -> dict[str, object]:
    """Storing a run needs no price list, since charges are stored as they are."""
    data: dict[str, object] = {name: getattr(usage, name) for name in _COUNTS}
    if (bill := usage._bill()) and bill is not FREE:
        charges = [asdict(charge) for charge in bill.charges]
        data["bill"] = {"known": bill.known, "charges": charges, "gateway": bill.gateway}
    return data


def _loaded(data: Mapping[str, Any]) -> Usage:
    usage = Usage(**{name: data.get(name, 0) for name in _COUNTS})
    if bill := data.get("bill"):
        return usage._with(Bill(bill["known"], tuple(Charge(**each) for each in bill["charges"]), bill["gateway"]))
    return usage


_COUNTS = tuple(each.name for each in fields(Usage))


@cache
def _stored_schema() -> core_schema.CoreSchema:
    def record(parts: Mapping[str, core_schema.CoreSchema], *, total: bool = True) -> core_schema.CoreSchema:
        entries = {name: core_schema.typed_dict_field(part, required=total) for name, part in parts.items()}
        return core_schema.typed_dict_schema(entries)

    count, text = core_schema.int_schema(), core_schema.str_schema()
    charge = record({each.name: text if each.type is str else count for each in fields(Charge)})
    amount = core_schema.nullable_schema(core_schema.decimal_schema())
    bill = record({"known": amount, "charges": core_schema.list_schema(charge), "gateway": text})
    return record({**dict.fromkeys(_COUNTS, count), "bill": bill}, total=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """The most that one run may spend. None is no limit, `duration` is in seconds, and `cost` in US dollars."""

    requests: int | None = 50
    tool_calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    duration: float | None = None
    cost: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Retries:
    """How many failures of each kind a run survives."""

    tools: int = 1
    output: int = 1
    http: int = 2
