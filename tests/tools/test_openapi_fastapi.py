"""Tools from the document that a real FastAPI app serves, called against that app."""

import socket
import threading
from datetime import datetime
from typing import Annotated, Literal

import httpx
import pytest
import uvicorn
from fastapi import Cookie, Depends, FastAPI, Form, Header, HTTPException, Query, UploadFile
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, Field

from agentc_runtime import RetryPromptPart
from support.openapi import called, toolset

KEY = "key-of-the-shop"


class Line(BaseModel):
    product: str
    count: int = Field(1, gt=0)


class Order(BaseModel):
    lines: list[Line]
    note: str | None = None
    speed: Literal["slow", "fast"] = "slow"


class StoredOrder(Order):
    id: int
    placed: datetime


def signed_in(key: Annotated[str, Depends(APIKeyHeader(name="X-Key"))]):
    if key != KEY:
        raise HTTPException(403)


def shop_app():
    app = FastAPI(dependencies=[Depends(signed_in)], generate_unique_id_function=lambda route: route.name)
    orders = {}

    @app.post("/orders", status_code=201)
    def place(order: Order) -> StoredOrder:
        orders[len(orders) + 1] = StoredOrder(id=len(orders) + 1, placed=datetime(2025, 1, 2), **dict(order))
        return orders[len(orders)]

    @app.get("/orders/{id}")
    def look_up(id: int) -> StoredOrder:
        if id not in orders:
            raise HTTPException(404, "No such order.")
        return orders[id]

    @app.delete("/orders/{id}", status_code=204)
    def cancel(id: int):
        del orders[id]

    @app.get("/search/{text}")
    def search(
        text: str,
        tags: Annotated[list[str] | None, Query()] = None,
        paid: bool = False,
        x_region: Annotated[str | None, Header()] = None,
        basket: Annotated[str | None, Cookie()] = None,
    ):
        return [text, tags, paid, x_region, basket]

    @app.post("/reviews")
    def review(text: Annotated[str, Form()], stars: Annotated[list[int], Form()]) -> dict[str, int]:
        return {text: sum(stars)}

    @app.post("/photos")
    def upload(photo: UploadFile):
        return photo.size

    return app


@pytest.fixture
def shop():
    server = uvicorn.Server(uvicorn.Config(shop_app(), log_config=None, ws="none", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield url
        server.should_exit = True
        thread.join()


@pytest.mark.slow
def test_a_served_document_builds_and_its_tools_work(scratch, shop):
    served = httpx.get(f"{shop}/openapi.json", trust_env=False).json()
    check = {"assert": "not calls.place or calls.place[0].result.id == args.id", "message": "Not yours."}
    keys = {
        "base_url": "{{ deps.url }}",
        "headers": {"X-Key": "{{ deps.key }}"},
        "tools": {"cancel": {"checks": [check]}},
    }
    deps = "deps: {url: url, key: secret}\n"
    scratch.spec("example", deps + toolset(scratch, served, **keys))
    assert scratch.build(typecheck=True) == []
    module = scratch.load("generated.example")

    def call(tool, **args):
        return called(module.agent, tool, args, deps={"url": shop, "key": KEY})

    stored = {"id": 1, "placed": "2025-01-02T00:00:00", "note": None, "speed": "slow"}
    stored["lines"] = [{"product": "mug", "count": 1}]
    assert isinstance(call("place", body={"lines": [{"product": "mug", "count": 0}]}), RetryPromptPart)
    assert call("place", body={"lines": [{"product": "mug"}]}).content == stored
    assert call("look_up", id=1).content == stored
    assert call("cancel", id=1).outcome == "success"
    assert "No such order." in call("look_up", id=1).content
    given = {"text": "é ?#%", "tags": ["a&b", "c,d"], "paid": True, "x_region": "north", "basket": "b1"}
    assert call("search", **given).content == list(given.values())
    assert call("upload", body={"photo": "12345"}).content == 5
    assert call("review", body={"text": "a=b+c", "stars": [4, 5]}).content == {"a=b+c": 9}
