"""What is known of the word under a cursor."""

import re

import pytest

from support.examples import ROOT
from support.library import Analysis

SHARED = """\
types:
  Order: {description: One purchase., fields: {total: {type: decimal, description: With tax.}, note: string}}
  Size: [small, large]
capabilities: [{id: kind, description: Be kind., instructions: Smile.}]
"""
SPEC = """\
model: [anthropic:claude-sonnet-4-5, {name: "ollama:own"}]
imports: _shared.yaml
capabilities: [kind]
deps: {orders: list of Order, size: Size}
instructions: >
  {% for order in deps.orders %}{{ loop.first }} {{ order.total | round }}{% endfor %}
tools:
  ask: {description: Ask the helper., agent: helper}
tests: {t: {prompt: Hi, deps: {orders: [], size: small}, tools: {ask: Fine.}}}
"""


def hover(scratch, marked, spec=SPEC):
    scratch.write("specs/_shared.yaml", SHARED)
    scratch.write("specs/a.yaml", spec)
    scratch.spec("helper", "description: Helps.")
    before = spec[: spec.index(marked.replace("^", "")) + marked.index("^")].split("\n")
    return Analysis(scratch.root).hover("specs/a.yaml", len(before), len(before[-1]) + 1)


@pytest.mark.parametrize(
    ("marked", "title", "description"),
    [
        ("list of ^Order", "type Order: {total, note}", "One purchase."),
        (": Si^ze", "type Size: [small, large]", ""),
        ("order.^total", "total: decimal", "With tax."),
        ("{{ ^order", "order: Order", ""),
        ("deps.^orders", "orders: list of Order", ""),
        ("^deps.orders", "deps: Deps", "The values that the application supplies"),
        ("loop.^first", "first: boolean", ""),
        ("^round", 'round(precision=0, method="common")', "rounded"),
        ("agent: ^helper", "agent helper", "Helps."),
        ("[^kind]", "bundle kind", "Be kind."),
        ("{^ask: Fine", "tool ask", "Ask the helper."),
        ("^imports", "imports", "The paths of shared files"),
        ("^prompt", "prompt", "The user's message."),
        ("^claude", "model anthropic:claude-sonnet-4-5", "It writes at most 64,000 tokens"),
        ("^ollama", "model ollama:own", "does not know"),
    ],
)
def test_hover(scratch, marked, title, description):
    found = hover(scratch, marked)
    assert found.title == title
    assert description in found.description


def test_plain_text_has_none(scratch):
    assert hover(scratch, "the ^helper.") is None


def test_a_key_in_a_file_that_is_half_typed(scratch):
    assert hover(scratch, "^deps", "deps: {a: [\nmodel").title == "deps"


def test_each_filter_in_the_manual_is_described(scratch):
    table = (ROOT / "docs/reference/templates.md").read_text("utf-8").partition("## Filters")[2].partition("\n## ")[0]
    names = {name for cell in re.findall(r"(?m)^\| (`\w+)", table) for name in re.findall(r"\w+", cell)}
    assert len(names) > 20
    for name in names:
        found = hover(scratch, f"| ^{name}", f"model: ollama:own\ninstructions: '{{{{ 1 | {name} }}}}'")
        assert found.description not in ("", "There is no such filter."), name
