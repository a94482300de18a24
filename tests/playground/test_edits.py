"""No edit is lost, and the page states only what is true."""

import signal
from codecs import BOM_UTF8

import pytest
from playwright.sync_api import expect

from support.page import Hold, append, button, choose, editor, expect_no_problems, expect_text

pytestmark = pytest.mark.slow

SPEC = "model: openai-chat:stub\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory, start_playground):
    specs = tmp_path_factory.mktemp("edits") / "specs"
    specs.mkdir()
    with start_playground(specs.parent) as playground:
        yield specs, playground.address


@pytest.fixture
def spec(served, page):
    """The file that the page has open. Beside it is other.yaml."""
    specs, address = served
    for file in specs.iterdir():
        file.unlink()
    for name in ("example", "other"):
        (specs / f"{name}.yaml").write_text(SPEC)
    page.goto(address)
    expect_no_problems(page)
    return specs / "example.yaml"


def copies(spec):
    return [file.read_bytes() for file in sorted(spec.parent.glob("*.txt"))]


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")


@pytest.mark.parametrize("in_view", [True, False])
def test_undo_does_not_take_back_a_change_made_elsewhere(page, spec, in_view):
    append(page, "# Mine\n")
    save(page)
    if not in_view:
        choose(page, "other")
    spec.write_text(theirs := f"{SPEC}# Theirs\n")
    (spec.parent / "third.yaml").write_text(SPEC)
    expect(page.locator("#files")).to_contain_text("third")
    choose(page, "example")
    expect_text(page, theirs)
    editor(page).press("Control+z")
    append(page, "# More")
    save(page)
    assert spec.read_text() == f"{theirs}# More"
    editor(page).press("Control+z")
    expect_text(page, theirs)


@pytest.mark.parametrize(
    ("clicks", "kept", "copied"),
    [
        (["take-theirs", "take-theirs"], "Theirs", "Mine"),
        (["keep-mine", "keep-mine"], "Mine", "Theirs"),
        (["take-theirs", "keep-mine"], "Theirs", "Mine"),
    ],
)
def test_a_conflict_is_settled_once(page, spec, clicks, kept, copied):
    append(page, "# Mine")
    spec.write_text(f"{SPEC}# Theirs")
    expect(page.locator("#conflict")).to_be_visible()
    page.evaluate("ids => ids.forEach(id => document.getElementById(id).click())", clicks)
    expect(page.locator("#note")).to_contain_text("copy-1.txt")
    choose(page, "other")  # It waits its turn behind both clicks.
    assert (spec.read_text(), copies(spec)) == (f"{SPEC}# {kept}", [f"{SPEC}# {copied}".encode()])


def test_what_is_typed_during_a_save_or_a_choice_is_kept(page, spec):
    append(page, "# One")
    saves = Hold(page, "**/api/file")
    page.keyboard.press("Control+s")
    saves.wait()
    append(page, " two")
    saves.release()
    choose(page, "other")
    choose(page, "example")
    expect(page.locator("#saved")).to_have_text("Unsaved")
    assert spec.read_text() == f"{SPEC}# One"

    spec.write_text(f"{SPEC}# Theirs")
    copying = Hold(page, "**/api/copy")
    button(page, "Load the other version").click()
    copying.wait()
    append(page, " three")
    copying.release()
    expect_text(page, f"{SPEC}# Theirs")
    assert copies(spec)[-1] == f"{SPEC}# One two three".encode()


def test_tabs_share_their_edits_which_outlive_them(page, spec):
    second = page.context.new_page()
    second.goto(page.url)
    expect_text(second, SPEC)
    append(page, "# One")
    expect_text(second, f"{SPEC}# One")
    append(second, " two")
    save(second)
    expect(page.locator("#saved")).to_have_text("Saved")
    append(second, " three")
    expect_text(page, f"{SPEC}# One two three")
    second.close()

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect_text(page, f"{SPEC}# One two three")
    expect(page.locator("#saved")).to_have_text("Unsaved")
    button(page, "Discard").click()
    page.reload()
    expect_text(page, f"{SPEC}# One two")
    expect(page.locator("#saved")).to_have_text("Saved")


def test_a_file_that_leaves_the_disk(page, spec):
    append(page, "# Mine")
    spec.rename(spec.with_stem("moved"))
    expect(page.locator("#conflict")).to_contain_text("removed or renamed")
    button(page, "Save mine").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert spec.read_text() == f"{SPEC}# Mine"

    spec.unlink()
    expect(page.locator("#note")).to_have_text("specs/example.yaml was removed or renamed.")
    expect(page.locator("#files li")).to_have_text(["moved", "other"])
    expect(button(page, "Run")).to_be_disabled()


def test_a_file_that_is_not_utf8_stops_no_other(page, spec):
    choose(page, "other")
    spec.write_bytes(latin := f"{SPEC}# é".encode("latin-1"))
    spec.with_stem("other").write_text(f"{SPEC}# Followed")
    expect_text(page, f"{SPEC}# Followed")
    choose(page, "example")
    expect(page.locator("#unreadable")).to_contain_text("specs/example.yaml is not saved as UTF-8")

    append(page, "# First")
    page.keyboard.press("Control+s")
    button(page, "Keep only a copy").click()
    expect_text(page, SPEC)
    assert spec.read_bytes() == latin

    append(page, "# Mine")
    page.keyboard.press("Control+s")
    button(page, "Save mine").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#unreadable")).to_be_hidden()
    assert (spec.read_text(), copies(spec)) == (f"{SPEC}# Mine", [f"{SPEC}# First".encode(), latin])


def test_a_failed_save_stops_no_other_and_new_line_endings_are_no_conflict(page, spec):
    append(page, "# Mine")
    choose(page, "other")
    append(page, "# Too")
    (other := spec.with_stem("other")).write_bytes(BOM_UTF8 + SPEC.replace("\n", "\r\n").encode())
    refusals = [{"status": 400, "json": {"message": "The disk is full."}}]
    page.route("**/api/file", lambda route: route.fulfill(**refusals.pop()) if refusals else route.continue_())
    save(page)
    expect(page.locator("#note")).to_have_text("The disk is full.")
    assert other.read_bytes() == BOM_UTF8 + SPEC.replace("\n", "\r\n").encode() + b"# Too"
    button(page, "Save").click()
    expect(button(page, "Save")).to_be_disabled()
    assert spec.read_text() == f"{SPEC}# Mine"


def test_an_answer_about_an_earlier_text_is_not_taken_for_the_present_one(page, spec):
    checks = Hold(page, "**/api/analysis")
    append(page, "# Fine\n")
    checks.wait()
    append(page, "instrucions: Hi.")
    checks.pass_one()
    checks.wait()
    expect(page.locator("#problems")).to_have_text("Checking…")
    checks.release()
    expect(page.locator(".cm-lintRange-error")).to_have_text("instrucions")


def test_edits_outlive_a_restart(scratch, dev, page):
    def stop(playground):
        playground.process.send_signal(signal.SIGINT)
        playground.process.wait(60)
        expect(page.locator("#problems")).to_contain_text("Not checked")

    spec = scratch.spec("example", "instructions: Hi.")
    saved = spec.read_text()
    page.goto((first := dev()).address)
    expect_no_problems(page)
    append(page, "descripton: Greets.\n")
    expect(page.locator(".cm-lintRange-error")).to_be_visible()
    stop(first)
    expect(page.locator(".cm-lintRange-error")).to_have_count(0)
    append(page, "# While it was down\n")
    page.keyboard.press("Control+s")
    expect(page.locator("#note")).to_contain_text("could not be saved")

    # 'agentc dev' opens a new tab, which has the edits and gives the old tab the new token.
    tab = page.context.new_page()
    tab.goto((second := dev()).address)
    expect_text(tab, typed := f"{saved}descripton: Greets.\n# While it was down\n")
    expect(page.locator(".cm-lintRange-error")).to_have_text("descripton")
    expect(page.locator("#alert")).to_be_hidden()
    tab.close()

    stop(second)
    page.goto(dev().address)
    expect(page.locator("#alert")).to_be_hidden()
    save(page)
    assert spec.read_text() == typed
