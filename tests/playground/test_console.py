"""The console of `agentc serve` in Chromium, at the width of a phone."""

import json
import os
import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from serving.shop import PATIENCE, command
from support.issuer import Issuer
from support.model_server import ModelServer, Reply, chat_reply, tool_call
from support.patience import eventually
from support.project import Scratch

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=\"document.title='taken'\"><b>bold</b>"
KEYS = {name: f"the-long-key-of-{name}" for name in ("maria", "omar")}
SETTINGS = """
    [serve.callers.maria]
    key_env = "MARIA_KEY"
    can = ["read", "decide"]

    [serve.callers.omar]
    key_env = "OMAR_KEY"
    can = ["read", "decide"]

    [serve.callers.customers]
    jwt = {{ issuer = "{issuer}", audience = "agents" }}
    can = ["run"]
    deps = {{ customer = "sub" }}
"""
SPECS = {
    "refund": """
        description: Settles refund requests.
        model: {name: "openai-chat:test", price: {input: 1, output: 2}}
        deps:
          customer: string
          shop: {type: url, env: SHOP_URL}
        tools:
          pay:
            description: Pay money back.
            params:
              order_id: {type: integer, description: The number on the receipt.}
              amount: {type: decimal, description: In euros.}
              note: {type: string, default: none}
            approval: true
            http:
              method: POST
              url: "{{ deps.shop }}/refunds"
              json:
                to: "{{ deps.customer }}"
                order: "{{ args.order_id }}"
                amount: "{{ args.amount }}"
                note: "{{ args.note }}"
    """,
    "chat": "model: openai-chat:unpriced",
    "desk": """
        description: Handles a return.
        deps:
          customer: string
          shop: {type: url, env: SHOP_URL}
        input:
          complaint: {type: string, description: What the customer wrote.}
        tools:
          inspect:
            description: Have the warehouse look at the parcel.
            returns:
              boxes: {type: integer, description: How many came back.}
            external: true
        steps:
          - parallel:
              - {id: settled, agent: refund, prompt: "{{ input.complaint }}"}
              - {id: parcel, tool: inspect}
              - {id: voucher, ask: Shall we add a voucher?, returns: boolean}
          - return: "{{ steps.parcel.boxes }} boxes, {{ 'with' if steps.voucher else 'without' }} a voucher"
    """,
}
BIG = 2**53 + 1


def model_answer(request):
    """It pays each amount in the prompt back."""
    last, usage = request.json["messages"][-1], {"prompt_tokens": 1000, "completion_tokens": 10}
    if any(each["role"] == "assistant" for each in request.json["messages"]):
        return chat_reply("That is settled.", usage=usage)
    calls = [
        tool_call("pay", json.dumps({"order_id": BIG, "amount": amount, "note": ""}), id=f"call_{number}")
        for number, amount in enumerate(re.findall(r"\d+\.\d+", last["content"]))
    ]
    return chat_reply(f"I will pay. {HOSTILE}", tool_calls=calls, usage=usage)


def shop_answer(request):
    return Reply({}, status=400 if request.json["amount"] == 4 else 200)


class Team:
    def __init__(self, root, issuer, model, shop):
        self.root, self.issuer, self.model, self.shop = root, issuer, model, shop
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    @contextmanager
    def serving(self, *options):
        variables = {f"{name.upper()}_KEY": key for name, key in KEYS.items()}
        variables |= {"OPENAI_BASE_URL": self.model.base_url, "SHOP_URL": self.shop.url}
        log = self.root / "serve.log"
        with log.open("w") as file:
            line = command("--port", str(self.port), *options, without=() if options else ("dbos",))
            process = subprocess.Popen(line, cwd=self.root, env=os.environ | variables, stdout=file, stderr=file)
        try:
            eventually(lambda: "Serving" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
        assert "Traceback" not in log.read_text()

    def post(self, key, path, **body):
        headers = {"authorization": f"Bearer {key}"}
        reply = httpx.post(f"{self.url}/agents/{path}", json=body, headers=headers, timeout=PATIENCE)
        assert reply.is_success, reply.text
        return reply.json()

    def paused(self, agent, **body):
        run = self.post(self.issuer.token("ada"), f"{agent}/run", **body)
        assert run["status"] == "paused", run
        return run["id"]

    def open(self, page, place="", key=KEYS["maria"]):
        page.set_viewport_size({"width": 375, "height": 740})
        page.goto(f"{self.url}/console{place}")
        sign_in(page, key)


@pytest.fixture(scope="module")
def _team(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("console"))
    with ExitStack() as stack:
        issuer = stack.enter_context(Issuer())
        servers = [stack.enter_context(ModelServer(default=answer)) for answer in (model_answer, shop_answer)]
        project.write("agentc.toml", SETTINGS.format(issuer=issuer.url))
        for name, text in SPECS.items():
            project.spec(name, text)
        assert project.build() == []
        yield Team(project.root, issuer, *servers)


@pytest.fixture
def team(_team):
    _team.shop.requests.clear()
    return _team


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def sign_in(page, key):
    page.get_by_label("Your key or token").fill(key)
    button(page, "Sign in").click()


def decisions(page):
    return page.locator("section", has=page.get_by_role("heading", name="Decisions"))


def test_a_customers_run_is_approved_by_someone_else_after_a_restart(team, page):
    addresses = []
    page.on("request", lambda sent: addresses.append(sent.url))
    with team.serving("--database", "runs.sqlite"):
        team.paused("refund", prompt=f"I want 12.50 back. {HOSTILE}")
        team.open(page, key="not-the-key-of-anyone")
        expect(page.get_by_text("does not accept this key")).to_be_visible()
        sign_in(page, KEYS["maria"])
        expect(page.get_by_text("from customers:ada")).to_be_visible()
    expect(page.get_by_text("The server cannot be reached.")).to_be_visible()
    with team.serving("--database", "runs.sqlite"):
        expect(page.locator("#away")).to_be_hidden()
        page.reload()
        page.get_by_text("Review").click()
        for words in ("Settles refund requests.", "Pay money back.", "In euros.", str(BIG), f"I will pay. {HOSTILE}"):
            expect(page.locator("main")).to_contain_text(words)
        expect(page.locator("main img, main b")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        button(page, "Approve").dblclick()
        expect(decisions(page)).to_contain_text("Approved by maria")
        expect(decisions(page).locator(".badge")).to_have_text("ran")
        expect(page.get_by_text("That is settled.").last).to_be_visible()
        page.get_by_role("link", name="Inbox").click()
        expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert [sent.json["to"] for sent in team.shop.requests] == ["ada"]
    assert sum(address.endswith("/decisions") for address in addresses) == 1
    assert not [address for address in addresses if KEYS["maria"] in address]


def test_a_workflow_with_a_sub_agent_waits_for_several_things(team, page):
    with team.serving():
        run = team.paused("desk", input={"complaint": "Pay 12.50, 4.00 and 7.00."})
        team.open(page, f"#/runs/desk/{run}")
        expect(page.locator("main")).to_contain_text("What the customer wrote.")
        edited, refused, denied = (page.get_by_role("region", name="Pay").nth(index) for index in range(3))
        button(edited, "Edit…").click()
        edited.get_by_label("Amount", exact=True).fill("10.10")
        button(edited, "Approve with changes").click()
        button(refused, "Approve").click()
        button(denied, "Deny…").click()
        denied.get_by_label("Reason").fill("Paid already.")
        button(denied, "Deny").click()
        question, parcel = (page.get_by_role("region", name=name) for name in ("Voucher", "Inspect"))
        question.get_by_label("Your answer").select_option("No")
        button(question, "Answer").click()
        parcel.get_by_label("Boxes").fill("two")
        button(parcel, "Answer").click()
        button(page, "Send 5 decisions").click()
        expect(page.get_by_text("Your decision was not taken.")).to_contain_text("boxes")
        button(parcel, "Change").click()
        parcel.get_by_label("Boxes").fill("2")
        button(parcel, "Answer").click()
        button(page, "Send 5 decisions").click()
        expect(page.get_by_text("2 boxes, without a voucher")).to_be_visible()
        states = ["ran", "failed", "denied", "answered", "answered"]
        assert sorted(decisions(page).locator(".badge").all_inner_texts()) == sorted(states)
    assert len(team.shop.requests) == 2
    assert {"to": "ada", "order": BIG, "amount": 10.1, "note": ""} in [sent.json for sent in team.shop.requests]


def test_someone_elses_decision_shows_and_so_do_the_lists(team, page):
    with team.serving():
        run = team.paused("refund", prompt="Pay 12.50.")
        team.open(page, f"#/runs/refund/{run}")
        expect(button(page, "Approve")).to_be_enabled()
        team.post(KEYS["omar"], f"refund/runs/{run}/decisions", decisions={"call_0": {"deny": HOSTILE}})
        expect(page.get_by_text("omar has already decided")).to_be_visible()
        expect(button(page, "Approve")).to_have_count(0)
        expect(decisions(page)).to_contain_text(HOSTILE)

        team.post(team.issuer.token("bo"), "chat/runs", prompt="Hello.")
        for _ in range(50):
            team.paused("refund", prompt="Pay 1.00.")
        page.get_by_role("link", name="Runs").click()
        expect(page.locator("main a")).to_have_count(50)
        button(page, "Show older ones").click()
        expect(page.locator("main a")).to_have_count(52)
        page.get_by_label("Status").select_option("Done")
        expect(page.locator("main a")).to_have_count(2)
        page.get_by_role("link", name="Overview").click()
        expect(page.get_by_role("row", name="Chat").get_by_role("cell")).to_have_text(["1", "0", "unknown"])
        expect(page.get_by_role("row", name="Refund").get_by_role("cell")).to_have_text(["51", "0", "$0.053"])
    assert team.shop.requests == []
