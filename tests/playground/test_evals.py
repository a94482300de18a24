"""An eval in the playground, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.model_server import chat_reply
from support.page import Hold, append, button, choose, expect_no_problems

pytestmark = pytest.mark.slow

SPEC = """\
model: openai-chat:stub
instructions: Name the team.
evals:
  routing:
    rows: _data/tickets.csv
    expected: {team: string}
    scores:
      right_team: output == expected.team
    require:
      - scores.right_team >= 0.9
"""
MARKUP = "<img src=x><script>document.title='taken'</script>"


def test_an_eval_is_stopped_carried_on_and_reported(scratch, dev, model, page):
    scratch.write("specs/triage.yaml", SPEC)
    scratch.write("specs/_data/tickets.csv", "prompt,team\nOne,billing\nTwo,billing\nThree,billing\n")
    model.script(chat_reply("billing"), chat_reply("billing"), chat_reply("late", delay=3600), chat_reply(MARKUP))
    page.goto(dev().address)
    page.get_by_role("tab", name="Evals").click()
    page.get_by_role("button", name="Run eval").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "2")
    expect(page.locator("#evals")).to_contain_text("2 of 3 runs")
    assert model.wait_for_requests(3, timeout=120)
    page.get_by_role("button", name="Stop eval").click()
    expect(page.locator("#evals")).to_contain_text("Stopped.")

    page.get_by_role("button", name="Run eval").click()
    report = page.frame_locator("#evals iframe")
    expect(report.locator(".verdict")).to_contain_text("Failed.")
    expect(report.locator(".verdict")).to_contain_text("right_team is 66.7%")
    expect(report.locator(".verdict")).to_have_css("border-radius", "10px")
    assert len(model.requests) == 4
    report.locator("summary").click()
    expect(report.locator("dd").last).to_have_text(MARKUP)
    expect(page.locator("#evals iframe")).to_have_attribute("sandbox", "")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "routing.html"
    assert "right_team is 66.7%" in download.value.path().read_text("utf-8")


def test_a_report_says_when_the_agent_has_changed_and_only_then(scratch, dev, model, page):
    scratch.spec("helper", "description: Helps.")
    scratch.write("specs/triage.yaml", SPEC + "tools: {ask: {agent: helper}}\n")
    scratch.write("specs/_data/tickets.csv", "prompt,team\nOne,billing\n")
    model.script(chat_reply("billing"))
    page.goto(dev().address)
    choose(page, "triage")
    page.get_by_role("tab", name="Evals").click()
    expect(button(page, "Run eval")).to_be_enabled()
    expect_no_problems(page)
    checks = Hold(page, "**/api/analysis")  # The eval begins before the page has heard of the edit.
    append(page, "system_prompt: Be brief.\n")
    button(page, "Run eval").click()
    expect(page.get_by_role("link", name="Download")).to_be_visible()
    checks.release()
    expect(page.locator("#prompt")).to_contain_text("Be brief.")
    note = page.get_by_text("The agent has changed since this report was made.")
    expect(note).to_be_hidden()

    append(page, "description: Sorts.\n")
    expect(note).to_be_visible()
    button(page, "Discard").click()
    expect(note).to_be_hidden()
    scratch.spec("helper", "description: Helps.\ninstructions: Help gladly.")
    expect(note).to_be_visible()


def test_an_eval_holds_its_agent_and_can_be_stopped_when_the_file_is_gone(scratch, dev, model, page):
    spec = scratch.write("specs/triage.yaml", SPEC)
    scratch.write("specs/_data/tickets.csv", "prompt,team\nOne,billing\n")
    model.script(chat_reply("late", delay=3600))
    page.goto(dev().address)
    page.get_by_role("tab", name="Evals").click()
    button(page, "Run eval").click()
    assert model.wait_for_requests(1, timeout=120)
    button(page, "Delete").click()
    expect(page.locator("#note")).to_contain_text("An eval of specs/triage.yaml is running.")
    spec.unlink()
    expect(page.locator("#strays")).to_contain_text("its eval has not ended")
    button(page, "Show it").click()
    button(page, "Stop eval").click()
    expect(page.locator("#evals")).to_contain_text("Stopped.")
