"""The form for deps and input, in Chromium."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from support.model_server import chat_stream
from support.page import box, button
from support.project import AGENTC

pytestmark = pytest.mark.slow

KINDS = {
    "string": "string",
    "integer": "integer",
    "decimal": "decimal",
    "boolean": "boolean",
    "date": "date",
    "choice": "Size",
    "json": "json",
    "list": "list of string",
    "map": "map of integer",
    "union": "integer or string",
    "object": "Home",
    "loose": "Loose",
}
DEFAULTS = {"string": "a", "integer": 2, "boolean": True, "list": ["a"], "map": {"a": 1}}
PNG = b"\x89PNG\r\n"


def agentc(scratch, *arguments):
    """In a process of its own, since the browser's driver has an event loop running in this one."""
    result = subprocess.run([*AGENTC, *arguments], cwd=scratch.root, capture_output=True, text=True)
    return result.stdout or result.stderr


def spec_of(fields):
    types = {
        "Size": ["small", "large"],
        "Home": {"fields": {"town": "string"}},
        "Loose": {"fields": {"a": "optional string"}},
    }
    prompt = " ".join(f"{name}={{{{ input.{name} | tojson }}}}" for name in fields)
    return f"types: {json.dumps(types)}\ninput: {json.dumps(fields)}\nprompt: {json.dumps(prompt)}"


def test_a_blank_field_of_any_kind_is_left_out_as_in_a_command(scratch, dev, model, page):
    fields = {f"a_{name}": kind for name, kind in KINDS.items()}
    fields |= {f"maybe_{name}": f"optional ({kind})" for name, kind in KINDS.items()}
    fields |= {f"usual_{name}": {"type": KINDS[name], "default": value} for name, value in DEFAULTS.items()}
    scratch.spec("example", spec_of(fields))
    rendered = json.loads(agentc(scratch, "render", "example", "--json"))["user_message"]
    assert "<input.a_list[0]>" in rendered
    page.goto(dev().address)
    expect(page.locator("#prompt pre").first).to_have_text(rendered)

    button(page, "Run").click()
    expect(page.locator(".is-failed")).to_contain_text("Check the input: ")
    problems = page.locator(".is-failed .error").inner_text().removeprefix("Check the input: ")
    assert problems in agentc(scratch, "run", "example", "--input", "{}")


def test_empty_and_none_can_be_given_and_a_reload_and_a_new_name_keep_all_but_secrets(scratch, dev, model, page):
    fields = {
        "tags": "list of string",
        "note": "string",
        "loose": "Loose",
        "tone": {"type": "optional string", "default": "plain"},
        "sizes": "list of integer",
    }
    scratch.spec("example", spec_of(fields) + "\ndeps: {token: secret}")
    model.script(chat_stream("Done."))
    page.goto(dev().address)
    for name in (
        "Use empty for tags",
        "Use empty for note",
        "Use empty for loose",
        "Use none for tone",
        "Add to sizes",
    ):
        button(page, name).click()
    page.keyboard.type("7")
    box(page, "token").fill("a-very-secret-token")
    page.locator("#model").fill("openai-chat:typed")
    assert "very-secret" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    page.reload()
    button(page, "Rename").click()
    page.keyboard.type("renamed\n")
    expect(page.locator("#agent")).to_have_text("renamed")
    expect(box(page, "token")).to_have_value("")
    box(page, "token").fill("a-very-secret-token")
    button(page, "Run").click()
    expect(page.locator(".is-output")).to_be_visible()
    sent = model.requests[0].json
    assert sent["messages"][-1]["content"].replace(" ", "") == 'tags=[]note=""loose={"a":null}tone=nullsizes=[7]'
    assert sent["model"] == "typed"


def test_a_file_that_would_be_dropped_is_refused_as_it_is_chosen(scratch, dev, page, tmp_path_factory):
    def choose(label, name, start, size):
        with (file := folder / name).open("wb") as stream:
            stream.write(start)
            stream.truncate(size)
        box(page, label).set_input_files(file)

    folder = tmp_path_factory.mktemp("files")
    scratch.spec("example", "input: {scans: list of file}\nprompt: Read.")
    page.goto(dev().address)
    problem = page.locator("#form").get_by_role("alert")
    button(page, "Add to scans").click()
    choose("scans 1", "large.png", PNG, 20 * 2**20 + 1)
    expect(problem).to_have_text("large.png is not attached. A file can have at most 20 MiB.")
    expect(box(page, "scans 1")).to_have_value("")
    choose("scans 1", "text.png", b"Only words", 10)
    expect(problem).to_contain_text("text.png is not attached. It is not a PNG")
    for number in (1, 2):
        choose(f"scans {number}", f"{number}.png", PNG, 20 * 2**20)
        expect(page.locator("#form span.value", has_text=f"{number}.png")).to_be_visible()
        button(page, "Add to scans").click()
    choose("scans 3", "3.pdf", b"%PDF-", 6 * 2**20)
    expect(problem).to_contain_text("at most 45 MiB together")
    page.reload()
    expect(problem).to_contain_text(["1.png is no longer attached", "2.png is no longer attached"])
