"""After a change to a code, `UPDATE_GOLDEN=1 pytest tests/cli/test_explain.py` rewrites its page of the manual."""

import os
from pathlib import Path

import pytest

from support.codes import code_names, entry
from support.examples import ROOT

INTRODUCTION = """\
<!-- Generated from the compiler's codes by `UPDATE_GOLDEN=1 pytest tests/cli/test_explain.py`. Do not edit. -->

# Diagnostics

Every error and warning has a code, as in `error[unknown-key]`, which does not change between versions.
`agentc explain CODE` prints its entry from this page. Most examples leave out the `model` line."""


def reference_page():
    blocks = [INTRODUCTION]
    for name in code_names():
        explanation, examples = entry(name)
        blocks += [f"## {name}", explanation]
        for title, text in examples.items():
            # The tests of the docs would build `yaml` blocks, so these are `yml`.
            language = Path(title.strip("`")).suffix[1:].replace("yaml", "yml") or "yml"
            blocks.append(f"{title}:\n\n```{language}\n{text}\n```")
    return "\n\n".join(blocks) + "\n"


def test_the_reference_page_is_fresh():
    page = ROOT / "docs/reference/diagnostics.md"
    if os.environ.get("UPDATE_GOLDEN"):
        page.write_text(reference_page(), "utf-8", newline="\n")
    assert page.read_text("utf-8") == reference_page(), __doc__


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
