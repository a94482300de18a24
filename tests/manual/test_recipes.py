"""Follows each recipe from an empty folder. The model is a script on loopback, which answers from what it is sent."""

import json
import re
import shutil
from base64 import b64decode
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from support.model_server import ModelServer, Reply, chat_reply, tool_call
from support.reader import Reader

HELPDESK, MARIA = "h" * 16, "m" * 16


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(recipe, model):
            server = stack.enter_context(ModelServer(default=lambda request: model(request.json)))
            hosts = {"OLLAMA_HOST": server.url, "OPENAI_BASE_URL": server.base_url}
            return stack.enter_context(Reader(f"docs/recipes/{recipe}.md", tmp_path, **hosts)), server

        yield start


def said(request, role):
    return [message["content"] for message in request["messages"] if message["role"] == role]


def says(**output):
    return chat_reply(json.dumps(output))


def calls(tool, **args):
    return chat_reply(tool_calls=[tool_call(tool, args)])


def choose(text, otherwise, **words):
    return next((label for label, cues in words.items() if any(cue in text for cue in cues)), otherwise)


def test_label_a_spreadsheet(start, monkeypatch):
    def model(request):
        [comment] = said(request, "user")
        cues = {"delivery": ["parcel", "box", "shipping"], "product": ["lamp", "shelf"], "price": ["Cheap", "dear"]}
        if "shipping fee" in said(request, "system")[0] and "shipping" in comment:
            return says(topic="price", needs_reply=False)
        return says(topic=choose(comment, "other", **cues), needs_reply="?" in comment)

    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    reader, server = start("label-a-spreadsheet", model)
    reader.follow(until="Label every row")
    assert re.search(r"80\.0%.*100%.*could be chance", reader.printed, re.S)
    reader.follow()
    assert "Nine euros for shipping" in (reader.folder / "report.html").read_text("utf-8")
    assert not any(b"A-101" in request.body for request in server.requests)


def test_extract_from_pdfs(start):
    def model(request):
        [_, attached], *corrections = said(request, "user")
        document = b64decode(attached["file"]["file_data"].partition(",")[2])
        if b"Invoice 2026-014" not in document:
            return says(kind="Unreadable", value={"reason": "This is a lunch menu."})
        facts = {"supplier": "Northside Paper Ltd", "number": "2026-014", "issued": "2026-03-03", "currency": "EUR"}
        tax = "24.10" if "do not add up" in str(corrections) else "21.40"
        if "article" in str(request):
            facts["lines"] = [
                {"article": "Copy paper", "amount": "100.00"},
                {"article": "Envelopes", "amount": "20.50"},
            ]
        return says(kind="Invoice", value=facts | {"net": "120.50", "tax": tax, "total": "144.60"})

    reader, _ = start("extract-from-pdfs", model)
    reader.follow()
    assert reader.sheet("invoices.xlsx")[1]["tax"] == 24.1


def test_answer_from_documents(start):
    def model(request):
        question, results = said(request, "user")[0], said(request, "tool")
        if not results:
            return calls("search_handbook", query=question)
        if "dog" in question:
            return calls("final_result", found=False, answer="The handbook does not say.", sources=[])
        best = json.loads(results[0])[0]
        quote = next(line for line in best["text"].splitlines() if "140" in line or "25" in line)
        sources = [{"source": best["source"], "quote": quote if results[1:] else "A quote that was made up."}]
        answer = "Up to 140 euros a night." if "140" in quote else "25 days."
        return calls("final_result", found=True, answer=answer, sources=sources)

    reader, server = start("answer-from-documents", model)
    reader.follow(until="Measure it")
    assert len(server.requests) == 3, "the made-up quote is sent back"
    reader.follow()


def test_ask_a_database(start):
    most_sold = (
        "SELECT name, sum(quantity) AS n FROM purchase JOIN product USING (product_id) "
        "WHERE ordered_on LIKE '2026-03%' GROUP BY name ORDER BY n DESC"
    )

    def model(request):
        question, results = said(request, "user")[0], said(request, "tool")
        if "revenue" in question and not results:
            return calls("revenue", first_day="2026-02-01", last_day="2026-02-28")
        if "stock" in question and not results:
            return calls("query", sql="SELECT name FROM product WHERE in_stock = 0")
        if "most" not in question:
            return calls("final_result", answer=results[0], method="I looked it up.")
        if len(results) < 2:
            return calls("query", sql=most_sold if results else "SELECT email FROM customer")
        name, count = json.loads(results[1])[0].values()
        method = "I added up the quantities ordered in March 2026 for each product."
        return calls("final_result", answer=f"The {name}, with {count} sold.", method=method)

    reader, server = start("ask-a-database", model)
    reader.follow()
    assert not any(b"ada@example.com" in request.body for request in server.requests)


def test_route_and_answer_email(start):
    def model(request):
        [email], [instructions] = said(request, "user"), said(request, "system")
        if "from 9 to 18" in instructions:
            return chat_reply("Yes, we are open on Saturday from 9 to 18.")
        return says(kind=choose(email, "question", spam=["won"], complaint=["late", "broken"]))

    reader, _ = start("route-and-answer-email", model)
    with ModelServer(default=Reply({"id": "1"})) as mail:
        reader.own = {"https://mail.example": mail.url}
        reader.follow()
    assert {(sent.path, sent.headers["authorization"]) for sent in mail.requests} == {("/emails", "Bearer YOUR_KEY")}
    assert [(sent.json["to"], sent.json["subject"], sent.json["text"]) for sent in mail.requests] == [
        ("manager@shop.example", "Complaint from bo@example.com", "The stool came broken."),
        ("ada@example.com", "Re: Opening hours", "Yes, we are open on Saturday from 9 to 18."),
    ]


@pytest.fixture
def payment(start):
    """A reader whose payment waits for approval, and a function that lists the payments that were made."""
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")

    def accounts_system(request):
        number = request.path.rpartition("/")[2]
        amount = 1200 if number == "2026-014" else 500
        return Reply({"number": number, "supplier": "Northside Paper", "amount": amount, "due": number != "old"})

    def made():
        return [(sent.json, sent.headers["idempotency-key"]) for sent in accounts.requests if sent.method == "POST"]

    reader, _ = start("approve-payments", lambda request: says(number=said(request, "user")[0].split()[2]))
    with ModelServer(default=accounts_system) as accounts:
        reader.own = {"https://accounts.example": accounts.url, "PASSWORD_1": HELPDESK, "PASSWORD_2": MARIA}
        reader.follow(until="Approve it")
        yield reader, made


def test_approve_payments(payment):
    reader, made = payment

    def as_caller(key):
        return httpx.Client(base_url=reader.served, headers={"authorization": f"Bearer {key}"}, timeout=120)

    with as_caller(HELPDESK) as helpdesk, as_caller(MARIA) as maria:
        [waiting] = maria.get("/runs?status=paused").json()["runs"]
        run = f"/agents/pay/runs/{waiting['id']}"
        [call] = maria.get(run).json()["pending"]
        approval = {"decisions": {call["tool_call_id"]: "approve"}}
        assert helpdesk.post(f"{run}/decisions", json=approval).status_code == 403
        assert made() == []

        maria.post(f"{run}/decisions", json=approval).raise_for_status()
        assert maria.get(run, params={"wait": 60}).json()["output"] == "paid"
        assert made() == [({"invoice": "2026-014", "amount": 1200}, "invoice-2026-014")]
        reader.follow()

        for number, output in [("small", "paid"), ("old", "not_due")]:
            ended = helpdesk.post("/agents/pay/run", json={"prompt": f"Our invoice {number} is open."})
            assert ended.json()["output"] == output
        assert len(made()) == 2


@pytest.mark.slow
def test_a_payment_is_approved_in_the_console_after_a_restart(payment, page):
    reader, made = payment
    reader.restart_server()
    page.goto(f"{reader.served}/console")
    page.get_by_label("Your key or token").fill(MARIA)
    page.get_by_role("button", name="Sign in").click()
    page.locator("a[href*='/runs/pay/']").click()
    for shown in ("2026-014", "Northside Paper", "1200"):
        expect(page.locator("main")).to_contain_text(shown)
    assert made() == []

    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.locator("main")).to_contain_text("Approved by maria")
    expect(page.get_by_text("paid", exact=True)).to_be_visible()
    assert len(made()) == 1
