"""The list of runs, their decisions, and stored conversations."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from serving.shop import PATIENCE, read_events
from support.patience import eventually

PAY = 'call pay {"amount": 500}'


def listed(shop, **filters):
    return [(run["id"], run["status"]) for run in shop.http.get("/runs", params=filters).json()["runs"]]


def test_filters_pages_and_totals(shop):
    since = datetime.now(UTC).isoformat()
    asked = [("chat", "hi"), ("refund", PAY), ("chat", "fail")]
    runs = [shop.fetch(shop.start(*each)) for each in asked]
    done, paused, failed = [(run["id"], run["status"]) for run in runs]
    assert listed(shop, since=since, status="") == [failed, paused, done]
    assert listed(shop, since=since, agent="chat") == [failed, done]
    assert listed(shop, since=since, status="paused") == [paused]
    assert listed(shop, since=since, until=runs[1]["created_at"]) == [done]
    assert listed(shop, caller="nobody") == listed(shop, agent="nobody") == []
    first = shop.http.get("/runs", params={"since": since, "limit": 2}).json()
    assert first["runs"][1] == {key: runs[1][key] for key in ("id", "agent", "status", "caller", "created_at", "usage")}
    second = shop.http.get("/runs", params={"since": since, "limit": 2, "cursor": first["next"]}).json()
    assert ([run["id"] for run in second["runs"]], second["next"]) == ([done[0]], None)
    totals = shop.http.get("/runs/totals", params={"since": since}).json()["totals"]
    assert [(each["day"], each["agent"], each["runs"], each["failures"]) for each in totals] == [
        (since[:10], "chat", 2, 1),
        (since[:10], "refund", 1, 0),
    ]


@pytest.mark.parametrize("query", ["limit=0", "limit=x", "status=done", "since=May", "cursor=1", "a=1", "caller=%00"])
def test_a_bad_filter_is_refused(shop, query):
    assert shop.http.get(f"/runs?{query}").status_code == 422


def test_a_database_lists_the_runs_that_callers_waited_for(shop):
    since = datetime.now(UTC).isoformat()
    runs = [shop.post("chat/run", "fail").json(), read_events(shop.post("chat/stream", "hi").text)[-1][1]]
    if "kept in memory" in shop.log:
        assert listed(shop, since=since) == []
        return
    assert listed(shop, since=since) == [(runs[1]["id"], "completed"), (runs[0]["id"], "failed")]
    assert [shop.fetch(f"chat/runs/{run['id']}") for run in runs] == runs
    with shop.http.stream("POST", "/agents/chat/stream", json={"prompt": "stall"}):
        [(left, _)] = listed(shop, since=since, status="running")
        assert shop.post(f"chat/runs/{left}/cancel").status_code == 409
    eventually(lambda: listed(shop, since=since, status="cancelled") == [(left, "cancelled")])


def test_a_run_records_its_decisions(shop):
    run = f"refund/runs/{shop.post('refund/run', PAY).json()['id']}"
    shop.post(f"{run}/decisions", decisions={"call_pay": {"deny": "Too much."}})
    ended = shop.fetch(run)
    [made] = ended["decisions"]
    assert made.pop("at") > ended["created_at"]
    assert made == {"tool_call_id": "call_pay", "tool_name": "pay", "decision": {"deny": "Too much."}, "by": None}


def test_a_conversation_grows_with_each_run_and_can_be_removed(shop):
    created = shop.http.post("/agents/chat/conversations")
    assert created.status_code == 201
    id_ = created.json()["id"]
    shop.post("chat/run", "say One", conversation=id_)
    shop.post("chat/run", "fail", conversation=id_)
    shop.fetch(f"chat/runs/{shop.post('chat/runs', 'say Two', conversation=id_).json()['id']}")
    last = read_events(shop.post("chat/stream", "say Three", conversation=id_).text)[-1][1]
    sent = [message["content"] for message in shop.model.requests[-1].json["messages"]]
    assert sent == ["The house rules.", "say One", "One", "say Two", "Two", "say Three"]
    path = f"/agents/chat/conversations/{id_}"
    assert shop.http.get(path).json()["history"] == last["history"]
    assert shop.post("chat/run", "hi", conversation=id_, history=last["history"]).status_code == 422
    assert shop.post("refund/run", "hi", conversation=id_).status_code == 404
    assert [shop.http.delete(path).status_code, shop.http.get(path).status_code] == [204, 404]


def test_a_conversation_has_one_run_at_a_time(shop):
    id_ = shop.post("refund/conversations").json()["id"]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: shop.post("refund/runs", PAY, conversation=id_), range(8)))
    assert sorted(reply.status_code for reply in replies) == [202] + [409] * 7
    run = next(f"refund/runs/{reply.json()['id']}" for reply in replies if reply.is_success)
    assert shop.fetch(run)["status"] == "paused"
    assert shop.post("refund/stream", "hi", conversation=id_).status_code == 409
    assert shop.http.delete(f"/agents/refund/conversations/{id_}").status_code == 409
    shop.post(f"{run}/cancel")
    shop.forget()
    with shop.http.stream("POST", "/agents/refund/stream", json={"prompt": "stall", "conversation": id_}):
        assert shop.model.wait_for_requests(1, PATIENCE)
        assert "call_pay" in str(shop.model.requests[0].json)
        assert shop.post("refund/runs", "hi", conversation=id_).status_code == 409
    eventually(lambda: shop.post("refund/run", "hi", conversation=id_).status_code == 200)
