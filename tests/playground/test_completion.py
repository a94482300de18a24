"""Suggestions, descriptions and fixes in the editor."""

import re
from codecs import BOM_UTF8
from pathlib import Path

import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from support.page import append, button, choose, editor, expect_no_problems, expect_text

pytestmark = pytest.mark.slow

# What stands between « and » is taken from the list, after its first two letters. All else is typed.
INBOX = """\
«description»: Answers a customer's email, once a person has agreed to the reply.
«model»: «anthropic:claude-sonnet-5-5»
«deps»:
  shop_url: {«type»: «url», «env»: SHOP_URL}
«input»: {sender: «email», body: «string»}
«output»:
  status: [ignored, sent, escalated]
  reply: «optional» «string»
«limits»:
  «requests»: 20
«tools»:
  get_stock:
    «description»: Count a product in the warehouse.
    «params»: {code: «string»}
    «returns»: {code: «string», count: «integer»}
    «http»:
      «url»: "{{ «deps».«shop_url» }}/stock/{{ «args».«code» }}"
  send_mail:
    «description»: Send an email.
    «params»: {to: «email», text: «string»}
    «http»:
      «method»: «POST»
      «url»: "{{ «deps».«shop_url» }}/mail"
      «json»: {to: "{{ «args».«to» }}", text: "{{ «args».«text» }}"}
«agents»:
  classify:
    «instructions»: Say what this email is about, and list the product codes in it.
    «output»: {topic: [spam, order, complaint], codes: «list of» «string»}
  draft:
    «instructions»: Write a short, friendly reply to the customer.
  review:
    «instructions»: Check that this reply is polite and promises no dates. If it is not good, say what to change.
    «output»: {good: «boolean», advice: «string»}
«steps»:
  - «id»: triage
    «agent»: «classify»
    «prompt»: "{{ «input».«body» }}"
  - «match»: «steps».«triage».«topic»
    «cases»:
      «spam»:
        - «return»: {«status»: «ignored»}
      «complaint»:
        - «return»: {«status»: «escalated»}
      «order»:
        - «id»: stock
          «for_each»: «steps».«triage».«codes»
          «as»: code
          «concurrency»: 5
          «on_error»: «skip»
          «steps»:
            - «tool»: «get_stock»
              «args»:
                «code»: "{{ «code» }}"
  - «repeat»: 3
    «steps»:
      - «id»: reply
        «agent»: «draft»
        «thread»: drafts
      - «id»: verdict
        «agent»: «review»
        «prompt»: "{{ «steps».«reply» }}"
    «until»: «steps».«verdict».«good»
  - «id»: agreed
    «ask»: "Send this to {{ «input».«sender» }}?\\n{{ «steps».«reply» }}"
    «returns»: «boolean»
  - «return»: {«status»: «escalated»}
    «when»: «not» «steps».«agreed»
  - «tool»: «send_mail»
    «args»:
      «to»: "{{ «input».«sender» }}"
      «text»: "{{ «steps».«reply» }}"
  - «return»: {«status»: «sent», «reply»: "{{ «steps».«reply» }}"}"""
# It reads a later step, so it is written once that is there.
DRAFT_PROMPT = """
        «prompt»: "{{ «previous».«verdict».«advice» | «default»(«input».«body» ~ ' Stock: ' ~ «steps».«stock») }}\""""

AROUND_THE_CURSOR = """async () => {
  const { EditorView } = await import("/static/vendor/codemirror.js");
  const { state } = EditorView.findFromDOM(document.getElementById("editor"));
  return [state.sliceDoc(0, state.selection.main.head), state.sliceDoc(state.selection.main.head)];
}"""


def offers(page):
    return page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) .cm-completionLabel")


def pick(page, label):
    page.keyboard.insert_text(label[:2])
    expect(offers(page).get_by_text(label, exact=True).first).to_be_attached()
    steps = offers(page).all_inner_texts().index(label)
    for _ in range(steps and steps + 1):
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")


def write(page, script):
    """As a person would: around what the editor has put in by itself, and taking back only its layout."""
    wanted, rest = page.evaluate(AROUND_THE_CURSOR)
    for typed, label in re.findall("([^«]*)(?:«(.*?)»)?", script):
        wanted += typed
        while (now := page.evaluate(AROUND_THE_CURSOR))[0] != wanted:
            before, ahead = now[0], now[1].removesuffix(rest)
            missing = wanted.removeprefix(before)
            if not wanted.startswith(before):
                assert before[-1] in " -\n", before
                page.keyboard.press("Backspace")
            elif ahead[:1] == missing[0]:
                page.keyboard.press("ArrowRight")
            elif missing[0] == "\n":
                page.keyboard.press("Enter")
            else:
                page.keyboard.insert_text(missing[0] if ahead else missing.partition("\n")[0])
        if label:
            pick(page, label)
            wanted += label


def test_the_inbox_workflow_is_written_by_completion(scratch, dev, page):
    (scratch.root / "specs").mkdir()
    page.goto(dev().address)
    button(page, "+ New agent").click()
    page.keyboard.type("inbox\n")
    expect(editor(page)).to_contain_text("helpful")
    editor(page).press("Control+a")
    page.keyboard.press("Backspace")
    write(page, INBOX)
    page.keyboard.press("Control+f")
    page.keyboard.type("thread: drafts\n")
    for key in ("Escape", "End"):
        page.keyboard.press(key)
    write(page, DRAFT_PROMPT)
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect_no_problems(page)

    written, example = (
        YAML(typ="safe").load(root / "specs/inbox.yaml") for root in (scratch.root, Path(__file__).parents[2])
    )
    assert written == {key: value for key, value in example.items() if key != "tests"}


def test_the_list_opens_unasked_and_leaves_enter_and_tab_their_meaning(scratch, dev, page):
    start = scratch.write("specs/example.yaml", "model: openai-chat:stub").read_text()
    page.goto(dev().address)
    expect_text(page, start)
    editor(page).press("Control+End")
    for _ in range(2):
        page.keyboard.press("Enter")
        expect(offers(page).get_by_text("instructions", exact=True)).to_be_visible()
    page.keyboard.press("Tab")
    expect_text(page, f"{start}\n\n  ")
    page.keyboard.press("Backspace")

    page.keyboard.type("tools")
    page.keyboard.press("Tab")  # Perhaps before the list has come.
    expect(offers(page)).to_have_text(["name: …"])
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("find")
    page.keyboard.press("Tab")
    expect(offers(page).get_by_text("description", exact=True)).to_be_visible()
    assert page.evaluate(AROUND_THE_CURSOR) == [f"{start}\n\ntools:\n  find:\n    ", ""]


def test_an_included_template_has_suggestions_and_descriptions(scratch, dev, page):
    name = "_tone.md"
    deps = "deps: {customer: {type: string, description: Who asks.}}"
    scratch.spec("example", f"""{deps}\ninstructions: '{{% include "{name}" %}}'""")
    scratch.write(f"specs/{name}", "Greet")
    page.goto(dev().address)
    expect(page.locator("#prompt")).to_contain_text("Greet")
    choose(page, name)
    append(page, " {{ deps.")
    pick(page, "customer")
    page.keyboard.type(" }}.")
    expect(page.locator("#prompt")).to_contain_text("Greet <deps.customer>.")
    page.locator(".syntax-template").hover()
    expect(page.locator(".hover")).to_contain_text("Who asks.")


def test_places_are_right_in_a_file_from_windows_with_emoji(scratch, dev, page):
    def saved(text):
        return BOM_UTF8 + text.replace("\n", "\r\n").encode()

    text = """\
# 🙂 <b>
model: openai-chat:stub
deps:
  customer: {type: string, description: Who <b>asks</b>.}
instructions: 🙂🙂 {{ deps.custmer }} 🙂"""
    spec = scratch.write("specs/example.yaml", saved(text))
    scratch.spec("other", "instructions: Hi.")
    page.goto(dev().address)
    expect(page.locator(".cm-lintRange-error")).to_have_text("custmer")
    choose(page, "other")
    button(page, "Change 'custmer' to 'customer'").click()
    expect_no_problems(page)

    page.locator(".syntax-template").first.hover()
    expect(page.locator(".hover")).to_contain_text("Who <b>asks</b>.")
    append(page, " {{ deps.")
    pick(page, "customer")
    page.keyboard.type(" }}")
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert spec.read_bytes() == saved(text.replace("custmer", "customer") + " {{ deps.customer }}")
