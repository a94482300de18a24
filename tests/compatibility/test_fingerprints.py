"""A run that paused under the release resumes only if its tool still has the same fingerprint.

fingerprints/released.json is what the release generated from the project beside it, and is never made again.
"""

import ast
import json
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent / "fingerprints"
RELEASED = json.loads((PROJECT / "released.json").read_text("utf-8"))


def fingerprints(scratch, file="specs/tools.yaml", old="", new=""):
    shutil.copytree(PROJECT, scratch.root, dirs_exist_ok=True)
    text = (PROJECT / file).read_text("utf-8")
    assert old in text
    scratch.write(file, text.replace(old, new))
    assert [found for found in scratch.build() if found["severity"] == "error"] == []
    nodes = (node for path in scratch.root.glob("generated/**/*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    calls = ({each.arg: each.value for each in node.keywords} for node in nodes if isinstance(node, ast.Call))
    return {call["name"].value: call["fingerprint"].value for call in calls if "fingerprint" in call}


def test_every_kind_and_option_keeps_its_fingerprint(scratch):
    assert fingerprints(scratch) == RELEASED


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("specs/tools.yaml", "description: T.", "description: Other words.", ""),
        ("specs/tools.yaml", "shop.deep:act", "shop.deep:other", "python_context"),
        ("specs/tools.yaml", "ask: string", "ask: integer", "external_typed"),
        ("specs/tools.yaml", "'French'", "'Dutch'", "agent_pausing"),
        ("specs/tools.yaml", "a: 1.5", "a: 2.5", "http_json"),
        ("specs/_shop.yaml", "style: deepObject", "style: form", "styled moved_styled"),
        ("agentc.lock", '"how"', '"why"', "bare_act local_act open_act remote_act"),
    ],
)
def test_a_fingerprint_changes_with_what_the_tool_does(scratch, file, old, new, changed):
    found = fingerprints(scratch, file, old, new)
    assert {name for name in RELEASED if found[name] != RELEASED[name]} == set(changed.split())
