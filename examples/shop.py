"""The tools of specs/order_support.yaml. A dictionary stands in for the shop's database."""

from datetime import date, timedelta
from decimal import Decimal

from agentc_runtime import ModelRetry, RunContext, ToolFailed
from generated.order_support import Deps, Order

_IN_TWO_DAYS = date.today() + timedelta(days=2)
_ORDERS = {
    "ada": [
        Order(id="A100", status="shipped", items=["teapot"], total=Decimal("34.00"), arrives=_IN_TWO_DAYS),
        Order(id="A101", status="processing", items=["mug", "green tea"], total=Decimal("18.50")),
    ],
    "grace": [Order(id="G200", status="delivered", items=["kettle"], total=Decimal("59.90"))],
}


def list_orders(ctx: RunContext[Deps]) -> list[Order]:
    return _ORDERS.get(ctx.deps.customer_id, [])


def get_order(ctx: RunContext[Deps], order_id: str) -> Order:
    for order in list_orders(ctx):
        if order.id == order_id:
            return order
    # The model can mend this mistake, so it is asked to try again.
    raise ModelRetry(f"This customer has no order {order_id}. Use list_orders to see their orders.")


def cancel_order(ctx: RunContext[Deps], order_id: str) -> Order:
    order = get_order(ctx, order_id)
    if order.status != "processing":
        # Trying again would not help, so the model is only told.
        raise ToolFailed(f"Order {order_id} is already {order.status}.")
    order.status = "cancelled"
    return order
