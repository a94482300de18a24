"""What the page says of a run, in Chromium."""

import os
import re
import signal
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.model_server import ModelServer, Reply, chat_stream, error_reply, tool_call
from support.page import box, button, start
from support.project import AGENTC

pytestmark = pytest.mark.slow

PAYING = """
description: Pays.
deps: {shop: {type: url, env: SHOP_URL}}
tools:
  pay:
    description: Pay.
    params: {amount: integer}
    http: {method: POST, url: "{{ deps.shop }}/pay", json: {amount: "{{ args.amount }}"}}
    approval: true
"""


@pytest.fixture
def shop():
    with ModelServer() as server:
        yield server


def paying(*amounts):
    return chat_stream(tool_calls=[tool_call("pay", {"amount": amount}, f"pay{amount}") for amount in amounts])


def test_a_conversation_goes_on_through_an_edit_and_a_reload(scratch, dev, model, page):
    spec = scratch.spec("example", "deps: {count: {type: integer, default: 1}}\ninstructions: Be brief.")
    model.script(chat_stream("Hello."), chat_stream("Again."), chat_stream("Fresh."))
    page.goto(dev().address)
    start(page, "One.")
    reply, count = page.get_by_label("Reply"), box(page, "count")
    reply.fill("Two.")
    count.fill("many")
    reply.press("Enter")
    expect(page.locator(".is-failed")).to_contain_text("Check the deps: count")
    page.reload()
    expect(count).to_have_value("many")
    expect(reply).to_have_value("Two.")

    count.fill("2")
    spec.write_text(spec.read_text().replace("brief", "kind"))
    button(page, "Send").dblclick()
    expect(page.locator(".is-output pre")).to_have_text(["Hello.", "Again."])
    expect(page.locator(".is-user pre")).to_have_text(["One.", "Two."])
    expect(page.locator(".is-note h3")).to_have_text("The spec has changed")
    expect(reply).to_have_value("")
    expect(button(page, "Save this run as a test")).to_have_count(0)
    expect(page.locator(".is-output").last).to_contain_text("cannot be saved")
    assert [each["content"] for each in model.requests[1].json["messages"]] == ["Be kind.", "One.", "Hello.", "Two."]

    button(page, "New conversation").click()
    expect(page.locator("#timeline")).to_contain_text("Press Run")
    start(page, "Three.")
    expect(page.locator(".is-output pre")).to_have_text(["Fresh."])
    assert [each["content"] for each in model.requests[2].json["messages"]] == ["Be kind.", "Three."]


def test_a_model_that_hangs_shows_the_time_and_each_retry(scratch, dev, model, page):
    scratch.spec("example", "retries: {http: 2}")
    model.script(error_reply(503, "Too busy."), error_reply(429), chat_stream("Never.", stall_after=0))
    page.goto(dev(AGENTC_HTTP_BACKOFF="0,0").address)
    start(page)
    expect(page.locator(".retry")).to_have_text([re.compile(r"sent again\. .*503"), re.compile("429")])
    expect(page.locator(".is-request header")).to_contain_text("Waiting for openai-chat:stub")
    clock = page.get_by_role("timer")
    expect(clock).not_to_have_text(clock.inner_text())
    button(page, "Stop").click()
    expect(page.locator(".is-stopped")).to_be_visible()
    expect(page.locator(".is-request header")).to_contain_text("No whole reply")
    expect(clock).to_have_count(0)


def test_a_request_that_times_out_says_so(scratch, dev, model, page):
    scratch.spec("example", "model_settings: {timeout: 2}\nretries: {http: 1}")
    model.script(*[chat_stream("Never.", stall_after=0)] * 2)
    page.goto(dev(AGENTC_HTTP_BACKOFF="0,0").address)
    start(page)
    expect(page.locator(".retry")).to_have_text(re.compile(r"sent again\. .*2 seconds.* into the wait"))
    expect(page.locator(".is-failed")).to_contain_text("2 seconds")


def test_a_reply_that_is_cut_off_or_refused_is_marked(scratch, dev, model, page):
    scratch.spec("example", "instructions: Hi.")
    model.script(
        chat_stream("It began", finish="length"), chat_stream("Whole."), chat_stream("No", finish="content_filter")
    )
    page.goto(dev().address)
    start(page)
    expect(page.locator(".is-request")).to_contain_text("Cut off. The model reached its limit of tokens")
    expect(page.locator(".is-output")).to_contain_text("This output is not complete.")
    start(page)
    expect(page.locator(".is-output")).to_contain_text("Whole.")
    expect(page.locator("#timeline")).not_to_contain_text("Cut off")
    start(page)
    expect(page.locator(".is-request")).to_contain_text("Refused.")
    expect(page.locator(".is-failed")).to_contain_text("content filter")


def test_each_approved_call_says_how_far_it_came(scratch, dev, model, shop, page):
    scratch.spec("payer", PAYING)
    scratch.spec("example", "tools: {ask: {agent: payer}}")
    ask = chat_stream(tool_calls=[tool_call("ask", {"prompt": "Pay."})])
    model.script(ask, paying(1), paying(2), paying(3), ask, paying(4, 5))
    shop.script(Reply({"receipt": 7}), error_reply(404), Reply({}, delay=600))
    page.goto(dev(SHOP_URL=shop.url).address)
    start(page)
    badges = page.locator(".call .badge")
    for earlier in ([], ["done"], ["done", "failed"]):
        expect(badges).to_have_text(["waiting", *earlier, "needs approval"])
        button(page, "Approve").click()
    assert shop.wait_for_requests(3, timeout=120)
    expect(page.locator(".call").nth(1)).to_contain_text('"receipt": 7')
    button(page, "Stop").click()
    expect(badges).to_have_text(["interrupted", "done", "failed", "outcome unknown"])
    expect(page.locator(".call").last).to_contain_text("may or may not have taken effect")

    start(page)
    button(page, "Approve").first.dblclick(delay=300)
    expect(badges).to_have_text(["waiting", "approved", "needs approval"])
    button(page, "Stop").click()
    expect(badges).to_have_text(["interrupted", "not sent", "not sent"])
    assert len(shop.requests) == 3


def test_an_approval_outlasts_a_reload_is_shared_by_tabs_and_ends_with_the_server(scratch, dev, model, shop, page):
    scratch.spec("example", PAYING)
    model.script(paying(1), paying(2), chat_stream("Anew."))
    shop.script(Reply({"receipt": 7}))
    playground = dev(SHOP_URL=shop.url)
    page.goto(playground.address)
    start(page)
    page.get_by_label("Reason, if you deny").fill("Half a thought")
    page.reload()
    expect(page.get_by_label("Reason, if you deny")).to_have_value("Half a thought")

    other = page.context.new_page()
    other.goto(playground.address)
    expect(button(other, "Run")).to_be_disabled()
    button(other, "Approve").dblclick()
    for tab in (page, other):
        expect(tab.locator(".call .badge")).to_have_text(["done", "needs approval"])

    playground.process.send_signal(signal.SIGKILL)
    expect(page.locator(".call .badge")).to_have_text(["done", "expired"])
    expect(page.locator(".is-lost")).to_contain_text("cannot go on")
    expect(page.locator("#alert")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)

    port = str(urlsplit(playground.address).port)
    other.goto("about:blank")
    other.goto(dev("--port", port, SHOP_URL=shop.url).address)
    expect(page.locator("#alert")).to_be_hidden()
    expect(page.locator(".is-lost")).to_be_visible()
    button(page, "Run").click()
    expect(page.locator(".is-output")).to_contain_text("Anew.")
    assert len(shop.requests) == 1


def test_a_tool_step_that_is_under_way_when_the_server_dies_has_an_unknown_outcome(scratch, dev, shop, page):
    steps = "steps: [{id: a, tool: pay, args: {amount: 1}}, {id: b, tool: pay, args: {amount: 2}}, return: Paid.]"
    scratch.spec("example", PAYING.replace("approval: true", "approval: args.amount == 1") + steps)
    shop.script(Reply({"receipt": 7}), Reply({}, delay=600))
    playground = dev(SHOP_URL=shop.url)
    page.goto(playground.address)
    start(page)
    button(page, "Approve").click()
    expect(page.locator(".call .badge")).to_have_text(["done", "running"])
    playground.process.send_signal(signal.SIGKILL)
    expect(page.locator(".call .badge")).to_have_text(["done", "outcome unknown"])
    expect(page.locator(".is-step > header .badge")).to_have_text(["done", "interrupted"])


def test_an_unfit_result_stays_typed_and_a_dead_process_expires_the_pause(scratch, dev, model, page):
    scratch.spec(
        "example", "tools:\n  count: {description: Count., returns: integer, external: true, prepare: 'p:note'}"
    )
    scratch.write("p.py", "import os\nopen(f'{os.getpid()}.pid', 'w').close()\ndef note(ctx, tool): return tool")
    model.script(chat_stream(tool_calls=[tool_call("count")]))
    page.goto(dev().address)
    start(page)
    page.locator(".decision textarea").fill("many")
    button(page, "Return").click()
    expect(page.locator(".timeline .error")).to_contain_text("integer")
    expect(page.locator(".decision textarea")).to_have_value("many")
    for file in scratch.root.glob("*.pid"):
        os.kill(int(file.stem), signal.SIGKILL)
    expect(page.locator(".is-expired")).to_contain_text("Its process has ended.")
    expect(page.locator(".call .badge")).to_have_text("expired")
    expect(button(page, "Return")).to_have_count(0)


def test_a_test_is_replaced_only_when_asked_and_unsaved_edits_stay(scratch, dev, model, page):
    spec = scratch.spec("example", "tests:\n  greets: {prompt: Old.}")
    model.script(chat_stream("Hello."))
    page.goto(dev().address)
    start(page, "New.")
    expect(page.locator(".is-output")).to_be_visible()
    page.locator("#editor .cm-content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("# Mine")
    button(page, "Save this run as a test").click()
    page.keyboard.type("greets\n")
    expect(page.get_by_role("dialog")).to_contain_text("again to replace it")
    assert "Old." in spec.read_text()
    button(page, "Save test").click()
    expect(page.locator(".saved")).to_contain_text('Saved as the test "greets"')
    expect(page.locator("#editor")).to_contain_text(re.compile("prompt: New.*# Mine"))
    assert "# Mine" in spec.read_text()
    assert subprocess.run([*AGENTC, "test"], cwd=scratch.root).returncode == 0
