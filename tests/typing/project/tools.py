"""The functions of specs/lookups.yaml. Each should take `item: str` and return an `int`."""

from agentc_runtime import RunContext
from generated import lookups, order_support


def plain(item: str) -> int:
    return len(item)


async def asynchronous(item: str) -> int:
    return len(item)


def with_context(ctx: RunContext[lookups.Deps], item: str) -> int:
    return len(ctx.deps.shop + item)


def wrong_name(product: str) -> int:  # error: return-value reportReturnType
    return len(product)


def wrong_type(item: int) -> int:  # error: return-value reportReturnType
    return item


def wrong_result(item: str) -> str:  # error: return-value reportReturnType
    return item


async def wrong_async_result(item: str) -> str:  # error: return-value reportReturnType
    return item


def extra_parameter(item: str, size: int) -> int:  # error: return-value reportReturnType
    return len(item) * size


def missing_context(item: str) -> int:  # error: return-value reportReturnType
    return len(item)


def wrong_deps(ctx: RunContext[order_support.Deps], item: str) -> int:  # error: return-value reportReturnType
    return len(ctx.deps.customer_id + item)
