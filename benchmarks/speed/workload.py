"""The run that every contender makes: three tool calls, one after another, and then a typed output."""

INSTRUCTIONS = "You answer questions about orders. Look things up before you answer."
PROMPT = "Where is order A17, and when will it arrive?"
CALLS = [
    ("get_order", {"order_id": "A17"}),
    ("get_shipment", {"order_id": "A17"}),
    ("get_customer", {"customer_id": "C9"}),
]
ANSWER = {"reply": "Order A17 has shipped, and arrives in two days.", "days": 2, "needs_person": False}


def order(order_id):
    return {"id": order_id, "customer_id": "C9", "items": ["kettle", "mug"], "total": 59.8}


def shipment(order_id):
    return {"order_id": order_id, "carrier": "Post", "days": 2}


def customer(customer_id):
    return {"id": customer_id, "name": "Ada", "tier": "pro"}
