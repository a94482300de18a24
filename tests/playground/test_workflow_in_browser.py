import json

import pytest
from playwright.sync_api import expect

from support.model_server import chat_stream, tool_call
from support.review_workflow import NOTES, REVIEW, TRIAGE

pytestmark = pytest.mark.slow

MARKUP = "<b>bold</b>"


def test_a_workflow_is_drawn_previewed_run_and_answered(scratch, dev, model, page):
    def triage(request):
        if tools := request.json.get("tools"):
            return chat_stream(tool_calls=[tool_call(tools[0]["function"]["name"], TRIAGE)])
        return chat_stream(json.dumps(TRIAGE))

    def node(name):
        return page.locator(f'.node[data-name="{name}"]')

    scratch.spec("review", REVIEW.replace("Send this?", f"Send {MARKUP}?"))
    scratch.write("notes.py", NOTES)
    model.script(triage, chat_stream("It is on its way."))
    page.goto(dev().address)
    expect(page.locator("#prompt")).to_contain_text("Sort mail for support.")
    page.locator("#prompt select").select_option("reply")
    expect(page.locator("#prompt")).to_contain_text("Round 1: <steps.codes[0]>")

    page.locator("#form").get_by_label("body", exact=True).fill("Where is A1?")
    page.get_by_role("button", name="Run", exact=True).click()
    question = page.locator('.call[data-state="needs an answer"]')
    expect(question).to_contain_text(f"Send {MARKUP}?")
    expect(page.locator(".is-inner-request").last).to_contain_text("It is on its way.")
    page.get_by_role("tab", name="Picture").click()
    expect(node("triage")).to_have_attribute("data-state", "done")
    expect(node("agreed")).to_have_attribute("data-state", "waiting")
    expect(node("return")).to_have_attribute("data-state", "")
    expect(node("agreed")).to_contain_text(MARKUP)

    page.get_by_role("tab", name="Timeline").click()
    question.get_by_label("Your answer").fill("yes")
    for name in ("Answer", "Approve", "Approve"):
        page.get_by_role("button", name=name, exact=True).first.click()
    expect(page.locator(".is-output")).to_contain_text('"agreed": true')
    expect(node("agreed")).to_have_attribute("data-state", "done")
    expect(page.locator("main b")).to_have_count(0)
