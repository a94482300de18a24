"""Input past a limit is refused, and files that are not files do no harm."""

import os
import subprocess
import sys

import pytest

from support.project import MAIN

MAX_FILE_BYTES, MAX_NESTING, MAX_VALUES = 1_000_000, 100, 100_000

BOMB = "x-0: &a0 [ha]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
MERGES = "x-0: &a0 {k: v}\n" + "".join(f"x-{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(12))
PAST_A_LIMIT = {
    "bytes": ("#" * MAX_FILE_BYTES, "larger than"),
    "values": (f"x-a: [{'a,' * MAX_VALUES}]", "keys and values"),
    "brackets": ("x-a: " + "[" * 100_000, "nested"),
    "dashes": ("x-a:\n" + "- " * 100_000, "nested"),
    "nesting through aliases": (f"x-a: &a {'[' * 60}{']' * 60}\nx-b: {'[' * 60}*a{']' * 60}", "nested"),
    "aliases": (BOMB, "aliases add"),
    "merges": (MERGES, "aliases add"),
    "aliases of long text": (f"x-a: &a {'a' * 100_000}\nx-b: [{'*a, ' * 11}]", "aliases add"),
    "aliases after what only YAML 1.2 allows": (f"x-a: &é b\n{BOMB}", "aliases add"),
}


def only(found):
    (diagnostic,) = found
    return diagnostic


@pytest.mark.parametrize(("text", "words"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_a_spec_past_a_limit_is_refused(scratch, text, words):
    scratch.spec("big", text)
    found = only(scratch.build())
    assert found["code"] == "too-large"
    assert words in found["message"]


@pytest.mark.parametrize(
    ("key", "name", "text"),
    [
        ("imports: [{}]", "_a.yaml", BOMB),
        ("output_schema: {}", "_a.yaml", BOMB),
        ("output_schema: {}", "a.json", "[" * 100_000),
        ("output_schema: {}", "a.json", f"[{'1,' * MAX_VALUES}1]"),
        ("instructions: [file: {}]", "a.md", "a" * (MAX_FILE_BYTES + 1)),
    ],
    ids=["import", "YAML schema", "deep JSON", "wide JSON", "text"],
)
def test_the_limits_hold_for_files_that_a_spec_mentions(scratch, key, name, text):
    scratch.write(f"specs/{name}", text)
    scratch.spec("big", key.format(name))
    assert only(scratch.build())["code"] == "too-large"


def test_nesting_is_refused_at_the_first_level_too_many(scratch):
    def nested(levels):
        scratch.spec("deep", f"description: 客户 🙂\nx-a: {'[' * levels}{']' * levels}")
        return [(found["line"], found["column"]) for found in scratch.build()]

    assert nested(MAX_NESTING - 1) == []
    assert nested(MAX_NESTING) == [(2, 5 + MAX_NESTING)]


def test_a_refusal_does_not_wait_for_the_model_generator(scratch):
    scratch.spec("big", BOMB)
    command = [sys.executable, "-X", "importtime", "-c", MAIN, "build"]
    done = subprocess.run(command, cwd=scratch.root, capture_output=True, text=True, check=False)
    assert "too-large" in done.stdout
    assert "datamodel_code_generator" not in done.stderr


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.name)], ids=["pipe", "loop"])
def test_what_is_not_a_file_is_reported_and_never_opened(scratch, make):
    scratch.spec("reader", "instructions: [file: odd.yaml]")
    make(scratch.root / "specs/odd.yaml")
    (scratch.root / "specs/again").symlink_to(".")
    found = [(each["file"], each["code"]) for each in scratch.build()]
    assert found == [("specs/odd.yaml", "missing-file"), ("specs/reader.yaml", "missing-file")]


def test_yaml_is_read_where_libyaml_is_missing(scratch, monkeypatch):
    monkeypatch.setattr("yaml.__with_libyaml__", False)
    monkeypatch.delattr("yaml.CBaseLoader", raising=False)
    scratch.spec("big", BOMB)
    scratch.spec("slip", "deps:\n  a: string\n   b: string")
    assert [found["code"] for found in scratch.build()] == ["too-large", "indentation"]
