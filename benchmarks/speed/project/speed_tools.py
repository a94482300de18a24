from speed_agents.orders import GetCustomerResult, GetOrderResult, GetShipmentResult

from benchmarks.speed import workload


async def get_order(order_id: str) -> GetOrderResult:
    return GetOrderResult(**workload.order(order_id))


async def get_shipment(order_id: str) -> GetShipmentResult:
    return GetShipmentResult(**workload.shipment(order_id))


async def get_customer(customer_id: str) -> GetCustomerResult:
    return GetCustomerResult(**workload.customer(customer_id))
