"""Running, streaming, fetching, cancelling and deciding."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from serving.shop import PATIENCE, read_events
from support.patience import eventually

PAY = 'call pay {"amount": 500}'


def test_run_and_go_on_with_its_history(shop):
    first = shop.post("chat/run", "say Grüß dich").json()
    assert (first["status"], first["output"], first["usage"]["requests"]) == ("completed", "Grüß dich", 1)
    assert first["usage"]["cost"] is None
    assert "house rules" not in str(first)
    assert shop.post("chat/run", "say More", history=first["history"]).json()["output"] == "More"
    sent = [message["content"] for message in shop.model.requests[-1].json["messages"]]
    assert sent == ["The house rules.", "say Grüß dich", "Grüß dich", "say More"]


def test_a_decimal_keeps_its_digits(shop):
    body = '{"input": {"amount": 0.12345678901234567890}, "deps": {"currency": "EUR"}}'
    run = shop.http.post("/agents/invoice/runs", content=body, headers={"content-type": "application/json"}).json()
    assert shop.fetch(f"invoice/runs/{run['id']}")["output"]["price"] == "0.12345678901234567890"
    call = '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "invoice", "arguments": %s}}'
    reply = shop.http.post("/mcp", content=call % body, headers={"content-type": "application/json"})
    assert reply.json()["result"]["structuredContent"]["output"]["price"] == "0.12345678901234567890"


def test_a_failed_run_says_why(shop):
    runs = [
        shop.post("chat/run", "fail").json(),
        read_events(shop.post("chat/stream", "fail").text)[-1][1],
        shop.fetch(shop.start("chat", "fail")),
    ]
    for run in runs:
        assert (run["status"], run["error"]["type"]) == ("failed", "ModelHTTPError")
        assert "No such model" in run["error"]["message"]


def test_stream(shop):
    reply = shop.post("chat/stream", "say One\n\nevent: run\ndata: 1\n\n")
    events = read_events(reply.text)
    assert reply.headers["content-type"].startswith("text/event-stream")
    assert [name for name, _ in events[-2:]] == ["final-result", "run"]
    text = "".join(data["delta"] for name, data in events if name == "part-delta")
    assert text == events[-1][1]["output"] == "One\n\nevent: run\ndata: 1\n\n"


def test_leaving_a_stream_stops_the_run_and_frees_its_place(shop):
    for _ in range(3):
        with shop.http.stream("POST", "/agents/chat/stream", json={"prompt": "stall"}) as reply:
            lines = reply.iter_lines()
            assert next(lines) == "event: part-start"
            open_before = set(shop.model._open)
            lines.close()
        eventually(lambda: open_before - shop.model._open)  # noqa: B023
    assert shop.post("chat/run", "say Free").json()["output"] == "Free"


def test_leaving_a_run_frees_its_place(shop):
    for count in (1, 2):
        with pytest.raises(httpx.ReadTimeout):
            shop.http.post("/agents/chat/run", json={"prompt": "wait"}, timeout=0.5)
        assert len(shop.model.requests) <= count
    eventually(lambda: shop.post("chat/run", "say Free").status_code == 200)


def test_runs_past_the_limit_are_refused(shop):
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(shop.post, f"chat/{route}", "wait") for route in ("run", "stream")]
        assert shop.model.wait_for_requests(2, PATIENCE)
        refused = [shop.post("chat/run", "hi"), shop.post("chat/stream", "hi"), shop.http.post("/mcp", json={})]
        health = shop.http.get("/health")
        shop.gate.set()
    assert [(reply.status_code, reply.headers["retry-after"]) for reply in refused] == [(429, "1")] * 3
    assert "limit of 2 runs" in refused[0].json()["error"]
    assert health.json() == {"status": "ok"}
    assert [reply.result().status_code for reply in waiting] == [200, 200]


def test_background_runs_queue_and_can_be_cancelled(shop):
    running, other = shop.start("chat", "wait"), shop.start("chat", "wait")
    assert shop.model.wait_for_requests(2, PATIENCE)
    dropped, queued = shop.start("chat", "say Never"), shop.start("chat", "say Next")
    assert [shop.fetch(run, 0)["status"] for run in (running, dropped)] == ["running", "queued"]
    assert shop.fetch(other, 1)["status"] == "running"
    assert [shop.post(f"{run}/cancel").json()["status"] for run in (dropped, running)] == ["cancelled"] * 2
    assert shop.fetch(queued)["output"] == "Next"
    shop.gate.set()
    assert shop.fetch(other)["output"] == "Waited."
    assert shop.post(f"{other}/cancel").json()["status"] == "completed"
    assert shop.fetch(running)["status"] == "cancelled"
    assert not any(b"Never" in request.body for request in shop.model.requests)


def paused(shop, route):
    reply = shop.post(f"refund/{route}", PAY)
    run = read_events(reply.text)[-1][1] if route == "stream" else reply.json()
    path = f"refund/runs/{run['id']}"
    assert shop.fetch(path)["pending"] == [
        {"tool_call_id": "call_pay", "tool_name": "pay", "args": {"amount": 500}, "kind": "approval", "agent": "refund"}
    ]
    return path


@pytest.mark.parametrize("route", ["run", "stream", "runs"])
def test_of_many_who_decide_at_once_one_does(shop, route):
    run = paused(shop, route)
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: shop.post(f"{run}/decisions", decisions={"call_pay": "approve"}), range(12)))
    assert sorted(reply.status_code for reply in replies) == [202] + [409] * 11
    assert shop.fetch(run)["status"] == "completed"
    assert [request.json for request in shop.service.requests] == [{"amount": 500}]


@pytest.mark.parametrize(
    ("decision", "output", "paid"),
    [({"deny": "Too much."}, "Too much.", []), ({"result": "By hand."}, "By hand.", []),
     ({"approve": {"amount": 5}}, "Hello.", [{"amount": 5}])],
)  # fmt: skip
def test_decisions(shop, decision, output, paid):
    run = paused(shop, "run")
    for wrong in ({}, {"other": "approve"}, {"call_pay": "yes"}, {"call_pay": {"approve": {"amount": "x"}}}, []):
        assert shop.post(f"{run}/decisions", decisions=wrong).status_code == 422
    assert shop.post(f"{run}/decisions", decisions={"call_pay": decision}).status_code == 202
    assert output in shop.fetch(run)["output"]
    assert [request.json for request in shop.service.requests] == paid


def test_a_cancelled_pause_cannot_be_approved(shop):
    run = paused(shop, "runs")
    assert shop.post(f"{run}/cancel").json()["status"] == "cancelled"
    assert shop.post(f"{run}/decisions", decisions={"call_pay": "approve"}).status_code == 409
    assert shop.service.requests == []


def test_a_run_is_found_only_under_its_agent(shop):
    run = paused(shop, "run").replace("refund", "chat")
    replies = [
        shop.http.get(f"/agents/{run}"),
        shop.post(f"{run}/cancel"),
        shop.post(f"{run}/decisions", decisions={"call_pay": "approve"}),
        shop.http.get(f"/agents/chat/runs/{'0' * 32}"),
        shop.http.get("/agents/chat/runs/%00'"),
        shop.post("nobody/run", "hi"),
        shop.http.get("/"),
    ]
    assert [(reply.status_code, [*reply.json()]) for reply in replies] == [(404, ["error"])] * 7
