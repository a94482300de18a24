"""The peers' tools and output. As in agentc's spec, each result is a model."""

from pydantic import BaseModel

from benchmarks.speed import workload


class Order(BaseModel):
    id: str
    customer_id: str
    items: list[str]
    total: float


class Shipment(BaseModel):
    order_id: str
    carrier: str
    days: int


class Customer(BaseModel):
    id: str
    name: str
    tier: str


class Answer(BaseModel):
    reply: str
    days: int
    needs_person: bool


async def get_order(order_id: str) -> Order:
    """Look an order up."""
    return Order(**workload.order(order_id))


async def get_shipment(order_id: str) -> Shipment:
    """Look an order's shipment up."""
    return Shipment(**workload.shipment(order_id))


async def get_customer(customer_id: str) -> Customer:
    """Look a customer up."""
    return Customer(**workload.customer(customer_id))


TOOLS = [get_order, get_shipment, get_customer]
