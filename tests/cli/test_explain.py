"""After a change to a code, `UPDATE_GOLDEN=1 pytest tests/cli/test_explain.py` rewrites docs/diagnostics.md."""

import os

import pytest

from agentc_compiler.cli.explain import all_codes, reference_page
from support.examples import ROOT


def test_the_reference_page_is_fresh():
    page = ROOT / "docs/diagnostics.md"
    if os.environ.get("UPDATE_GOLDEN"):
        page.write_text(reference_page(), "utf-8", newline="\n")
    assert page.read_text("utf-8") == reference_page(), __doc__


def test_every_code_is_listed(scratch):
    listed = [line.split()[0] for line in scratch.agentc("explain").stdout.splitlines()]
    assert listed == [code.name for code in all_codes()]


@pytest.mark.parametrize("name", ["unknown-key", "error[unknown-key]:", "Unknown-Key"])
def test_an_entry_has_both_examples(scratch, name):
    printed = scratch.agentc("explain", name).stdout
    assert printed.startswith("unknown-key\n")
    assert "Wrong:\n\n    instrutions: Be brief.\n\nRight:\n\n    instructions: Be brief.\n" in printed


@pytest.mark.parametrize(("name", "says"), [("unkown_key", "did you mean 'unknown-key'?"), ("E501", "lists them")])
def test_an_unknown_code_is_refused(scratch, name, says):
    result = scratch.agentc("explain", name)
    assert result.exit_code == 2
    assert says in result.stderr


def test_only_the_full_format_points_to_explain(scratch):
    scratch.spec("a", "instrutions: Hello.")
    assert "'agentc explain unknown-key'" in scratch.agentc("build", "--no-typecheck").stderr
    assert "explain" not in scratch.agentc("build", "--no-typecheck", "--format", "concise").stderr
    scratch.spec("a", "instructions: Hello.")
    assert "explain" not in scratch.agentc("build", "--no-typecheck").stderr
