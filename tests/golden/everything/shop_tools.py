from typing import Literal

from agentc_runtime import RunContext

from generated.order_help import Deps, Order, Output


async def get_order(ctx: RunContext[Deps], order_id: str) -> Order:
    raise NotImplementedError


def export(schema: Literal["short", "full"], copies: int) -> dict[str, int]:
    return {schema: copies}


def is_polite(output: Output) -> None: ...
