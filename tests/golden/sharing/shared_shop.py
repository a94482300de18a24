from agentc_runtime import RunContext

from generated._shop import Deps, Order, OrderBuyer


def get_order(ctx: RunContext[Deps], order_id: str) -> Order:
    return Order(id=order_id, buyer=OrderBuyer(name=ctx.deps.customer_id))
