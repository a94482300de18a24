"""A small shop for specs/refund.yaml to call. Start it with `python -m examples.refund_shop`."""

import json
import re
from dataclasses import asdict, dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN = "example-token"


@dataclass
class Order:
    id: str
    total: float
    items: list[str]
    refunded: float = 0


class Shop(HTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.orders = {
            order.id: order for order in (Order("A17", 20, ["mug"]), Order("B42", 500, ["espresso machine"]))
        }

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    @property
    def _orders(self) -> dict[str, Order]:
        assert isinstance(self.server, Shop)
        return self.server.orders

    def do_GET(self) -> None:
        if order := self._order(r"/orders/(\w+)"):
            self._reply(HTTPStatus.OK, {"order": asdict(order)})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if order := self._order(r"/orders/(\w+)/refunds"):
            amount, left = json.loads(body)["amount"], order.total - order.refunded
            if not 0 < amount <= left:
                self._reply(HTTPStatus.CONFLICT, {"error": f"At most {left} can be paid back."})
                return
            order.refunded += amount
            self._reply(HTTPStatus.CREATED, {"paid": amount})

    def _order(self, route: str) -> Order | None:
        if self.headers.get("authorization") != f"Bearer {TOKEN}":
            self._reply(HTTPStatus.UNAUTHORIZED, {"error": "The token is wrong."})
        elif (found := re.fullmatch(route, self.path)) and found[1] in self._orders:
            return self._orders[found[1]]
        else:
            self._reply(HTTPStatus.NOT_FOUND, {"error": "There is no such order."})
        return None

    def _reply(self, status: HTTPStatus, body: object) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    with Shop(8017) as shop:
        print(f"export SHOP_URL={shop.url} SHOP_TOKEN={TOKEN}", flush=True)
        shop.serve_forever()
