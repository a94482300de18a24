"""What becomes of a run when its agent is edited, renamed or deleted."""

import pytest
from playwright.sync_api import expect

from support.model_server import chat_stream, tool_call
from support.page import append, box, button, choose, start

pytestmark = pytest.mark.slow

ASKING = "deps: {token: optional secret}\ntools:\n  count: {description: Count., external: true}"
COUNTING = chat_stream(tool_calls=[tool_call("count")])


def name(page, opener, text):
    button(page, opener).click()
    page.get_by_label("Name", exact=True).fill(text)
    page.keyboard.press("Enter")


def answer(page):
    page.locator(".decision textarea").fill("3")
    button(page, "Return").click()


def test_a_rename_waits_for_the_run_and_takes_the_conversation_along(scratch, dev, model, page):
    spec = scratch.spec("example", ASKING)
    model.script(COUNTING, chat_stream("Three."), chat_stream("Welcome."))
    page.goto((playground := dev()).address)
    box(page, "token").fill("a-very-secret-token")
    start(page, "Count.")
    expect(button(page, "Return")).to_be_visible()
    button(page, "Delete").click()
    expect(page.locator("#note")).to_contain_text("A run of specs/example.yaml has not ended.")
    assert playground.client.post("/agents/delete", json={"path": "specs/example.yaml"}).status_code == 409
    name(page, "Rename", "counter")
    expect(page.locator("#naming-error")).to_contain_text("has not ended")
    button(page, "Cancel").click()
    assert spec.exists()

    answer(page)
    page.get_by_label("Reply").fill("Thanks.")
    name(page, "Rename", "counter")
    expect(page.locator("#agent")).to_have_text("counter")
    expect(page.locator(".is-output")).to_contain_text("can no longer be saved as a test. The agent was renamed.")
    expect(box(page, "token")).to_have_value("a-very-secret-token")
    button(page, "Send").click()
    expect(page.locator(".is-output pre")).to_have_text(["Three.", "Welcome."])
    expect(page.get_by_label("Reply")).to_have_value("")

    box(page, "prompt").fill("Typed later.")
    name(page, "Rename", "example")
    expect(page.locator("#agent")).to_have_text("example")
    expect(box(page, "prompt")).to_have_value("Typed later.")


def test_a_new_agent_has_nothing_of_a_deleted_namesake(scratch, dev, model, page):
    def delete():
        button(page, "Delete").first.click()
        page.locator("#deleting").get_by_role("button", name="Delete").click()
        expect(page.locator("#prompt")).to_contain_text("no agents yet")

    scratch.spec("example", "instructions: Hi.")
    model.script(chat_stream("Hello."))
    page.goto(dev().address)
    start(page)
    page.get_by_label("Reply").fill("Half a thought")
    delete()
    button(page, "Undo").click()
    expect(page.locator(".is-output")).to_contain_text("Hello.")
    expect(page.get_by_label("Reply")).to_have_value("Half a thought")

    delete()
    name(page, "+ New agent", "example")
    expect(box(page, "prompt")).to_have_value("")
    expect(page.locator("#timeline")).to_contain_text("Press Run")


def test_a_run_stays_within_reach_when_its_file_leaves_the_disk(scratch, dev, model, page):
    spec = scratch.spec("example", ASKING)
    model.script(COUNTING, chat_stream("Three."))
    page.goto(dev().address)
    start(page)
    expect(button(page, "Return")).to_be_visible()
    spec.rename(spec.with_stem("moved"))
    expect(page.locator("#strays")).to_contain_text("specs/example.yaml was removed or renamed, but its run")
    page.reload()
    button(page, "Show it").click()
    answer(page)
    expect(page.locator(".is-output")).to_contain_text("Three.")
    expect(button(page, "Run")).to_be_disabled()
    choose(page, "moved")
    expect(page.locator("#agent")).to_have_text("moved")
    expect(page.locator("#strays")).to_be_empty()


def test_a_run_is_not_saved_over_an_edit_that_changes_the_agent(scratch, dev, model, page):
    spec = scratch.spec("example", "instructions: Hi.")
    model.script(chat_stream("Hello."))
    page.goto(dev().address)
    start(page)
    expect(page.locator(".is-output")).to_be_visible()
    append(page, "system_prompt: Be brief.\n")
    name(page, "Save this run as a test", "greets")
    expect(page.locator("#naming-error")).to_contain_text("changed")
    assert spec.read_text().endswith("system_prompt: Be brief.\n")
