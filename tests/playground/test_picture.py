"""A large picture can be read, zoomed and moved."""

import pytest
from playwright.sync_api import expect

from support.page import append, button, expect_no_problems

pytestmark = pytest.mark.slow

NAMES = [f"a_long_name_that_makes_the_picture_very_wide_{number}" for number in range(16)]
TOOL = "{description: Does., external: true}"
TOOLS = "model: openai-chat:stub\ntools:\n" + "".join(f"  {name}: {TOOL}\n" for name in NAMES)
STEPS = "steps:\n" + "".join(f"  - {{id: {name}, value: 1}}\n" for name in NAMES) + "  - return: done\n"


@pytest.mark.parametrize(("spec", "first"), [(TOOLS, ".box.agent .name"), (STEPS, ".node code")], ids=["tree", "graph"])
def test_a_large_picture(scratch, dev, page, spec, first):
    scratch.write("specs/example.yaml", spec)
    page.goto(dev().address)
    page.get_by_role("tab", name="Picture").click()
    text, paper = page.locator(first).first, page.locator(".paper")
    expect(text).to_be_in_viewport(ratio=1)
    expect(paper).not_to_be_in_viewport(ratio=1)
    before = text.bounding_box()
    assert before["height"] >= 12

    page.locator(".pane").hover()
    page.mouse.down()
    frame = page.locator(".pane").bounding_box()
    page.mouse.move(frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2 - 40)
    page.mouse.up()
    assert text.bounding_box()["y"] == pytest.approx(before["y"] - 40, abs=2)

    page.keyboard.press("+")
    zoomed = text.bounding_box()
    assert zoomed["height"] == pytest.approx(before["height"] * 1.25, rel=0.1)
    append(page, "description: Changed.")
    expect_no_problems(page)
    assert text.bounding_box() == pytest.approx(zoomed, abs=2)

    button(page, "Fit").click()
    expect(paper).to_be_in_viewport(ratio=0.99)
