"""The same mistakes in each output format."""

import json

import pytest

from support.project import Scratch

UNKNOWN_KEY = "a spec has no key 'retrys'"


@pytest.fixture
def shown(tmp_path):
    project = Scratch(tmp_path)
    project.write("specs/a,b.yaml", "model: ollama:llama3.2\nretrys: 2\ninstructions: 世界 #1 at 100%\n")
    return lambda format_: project.agentc("build", "--no-typecheck", "--format", format_).stdout


def test_full_marks_the_place_under_wide_characters(shown):
    error, warning = shown("full").strip().split("\n\n")
    assert error.splitlines() == [
        f"error[unknown-key]: {UNKNOWN_KEY}",
        " --> specs/a,b.yaml:2:1",
        "  |",
        "2 | retrys: 2",
        "  | ^^^^^^",
        "help: did you mean 'retries'?",
    ]
    assert f"  | {' ' * len('instructions: 1234 ')}{'^' * len('#1 at 100%')}" in warning.splitlines()


def test_concise_has_one_line_for_each(shown):
    error, warning = shown("concise").splitlines()
    assert error == f"specs/a,b.yaml:2:1: error[unknown-key]: {UNKNOWN_KEY} (did you mean 'retries'?)"
    assert warning.startswith("specs/a,b.yaml:3:18: warning[text-cut-short]: ")


def test_github_escapes_its_separators(shown):
    error, warning = shown("github").splitlines()
    place = "file=specs/a%2Cb.yaml,line=2,col=1"
    assert error == f"::error {place},title=unknown-key::{UNKNOWN_KEY}%0Ahelp: did you mean 'retries'?"
    assert warning.startswith("::warning file=specs/a%2Cb.yaml,line=3,col=18,")


def test_json(shown):
    error, warning = json.loads(shown("json"))
    assert error == {
        "file": "specs/a,b.yaml",
        "line": 2,
        "column": 1,
        "severity": "error",
        "code": "unknown-key",
        "message": UNKNOWN_KEY,
        "help": "did you mean 'retries'?",
    }
    assert warning["severity"] == "warning"
