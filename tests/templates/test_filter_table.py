import re

from agentc_compiler.expressions.filters.table import FILTERS
from support.examples import ROOT


def test_the_reference_shows_every_filter():
    reference = (ROOT / "docs/reference/templates.md").read_text(encoding="utf-8").replace("\\|", "|")
    examples = re.findall(r"`(\{\{ [^`]*)` \| `[^`]*` \|$", reference, re.MULTILINE)
    assert {name for example in examples for name in re.findall(r"\| (\w+)", example)} == set(FILTERS)
