"""Lines that are indented wrongly."""

import random
import shutil

import pytest
import yaml

from support.examples import ROOT, copy_example_data

EXAMPLES = [path.read_text("utf-8") for path in sorted((ROOT / "specs").glob("*.yaml"))]
SPEC = """\
model: ollama:qwen3
instructions: |
  Help {{ deps.name }}.
  Be brief.
deps:
  name: string
tools:
  get:
    description: Get it.
    params:
      id: string
    external: true
  put:
    description: Put it.
    external: true
output:
  reply: string
retries: 2
"""


def moved(text, number, by):
    lines = text.split("\n")
    lines[number - 1] = " " * by + lines[number - 1][max(-by, 0) :]
    return "\n".join(lines)


def found_in(scratch, text):
    scratch.write("specs/a.yaml", text.encode())
    return scratch.build()


def meaning(text):
    try:
        return repr(yaml.load(text, yaml.CSafeLoader)).replace(" ", "")
    except yaml.YAMLError:
        return None


def test_a_slip_in_an_example_is_marked_on_its_own_line_alone(scratch):
    shutil.copytree(ROOT / "examples", scratch.root / "examples")
    copy_example_data(scratch.root)
    slips = [
        (text, number, by)
        for text in EXAMPLES
        for number, line in enumerate(text.split("\n"), 1)
        for by in (1, 2, -1, -2)
        if line.strip() and line.startswith(" " * -by)
    ]
    tried = 0
    for text, number, by in random.Random(1).sample(slips, 70):
        if meaning(slipped := moved(text, number, by)) != meaning(text):
            tried += 1
            # A line that slips into the text above it also spoils that text as an expression: 'a - b'.
            found = [each for each in found_in(scratch, slipped) if each["code"] != "wrong-operand"]
            assert {each["line"] for each in found} == {number}, slipped
            assert "indent" in found[0]["message"] + found[0]["help"]
    assert tried > 40


@pytest.mark.parametrize(
    ("number", "by", "said"),
    [
        (3, 2, "2 spaces too far (start it with 2 spaces, so that it is part of the text)"),
        (4, -2, "2 spaces too little (start it with 2 spaces, so that it is part of the text)"),
        (8, 1, "1 space too far (start it with 2 spaces, so that it stands under 'tools')"),
        (12, -2, "2 spaces too little (start it with 4 spaces, so that it stands under 'get')"),
        (12, 2, "2 spaces too far (start it with 4 spaces, so that it stands under 'get')"),
        (18, 2, "2 spaces too far (remove the spaces at its start)"),
    ],
)
def test_the_fix_is_named_and_nothing_is_built(scratch, number, by, said):
    scratch.write("specs/a.yaml", moved(SPEC, number, by).encode())
    (found,) = scratch.build()
    assert (found["line"], found["severity"]) == (number, "error")
    assert f"{found['message']} ({found['help']})" == f"this line is indented {said}"
    assert not (scratch.root / "generated/a.py").exists()


def test_the_rest_of_the_file_is_checked_in_its_own_places(scratch):
    text = SPEC.replace("deps.name", "deps.nmae").replace("reply: string", "reply: strng")
    scratch.write("specs/a.yaml", moved(moved(moved(text, 3, 1), 8, 1), 15, -1).replace("\n", "\r\n").encode())
    assert [(found["line"], found["column"], found["code"]) for found in scratch.build()] == [
        (3, 4, "indentation"),
        (3, 17, "unknown-field"),
        (8, 4, "indentation"),
        (15, 4, "indentation"),
        (17, 10, "unknown-type"),
    ]


@pytest.mark.parametrize("line", ["timeout: 30", "team: Billing", "instrutions: string", "retries 2", "retries:2"])
@pytest.mark.parametrize("above", ["output:\n  reply: string", "instructions: |\n  Hello.", "metadata:\n  a: b"])
def test_another_mistake_is_not_blamed_on_indentation(scratch, above, line):
    (found,) = found_in(scratch, f"model: ollama:qwen3\n{above}\n{line}\n")
    assert (found["line"], found["code"] != "indentation") == (4, True)


def test_the_search_in_a_large_file_is_bounded(scratch, monkeypatch):
    from ruamel.yaml import YAML

    parsed, parse = [], YAML.parse
    monkeypatch.setattr(YAML, "parse", lambda self, text: parsed.append(len(text)) or parse(self, text))
    text = "model: ollama:qwen3\noutput:\n" + "".join(f"{' ' * (3 - n % 2)}f{n}:\n    type: url\n" for n in range(9000))
    assert found_in(scratch, text)
    assert sum(parsed) <= 4 * len(text)


@pytest.mark.parametrize("separator", ["\x85", "\u2028", "\u2029"])
def test_a_separator_that_ends_no_line_in_an_editor_is_part_of_the_text(scratch, separator):
    text = f"a{separator}b \U0010fffd"
    forms = {"block": f"|-\n      {text}", "plain": text, "quoted": f'"{text}"'}
    fields = "".join(f"  {name}:\n    type: string\n    default: {form}\n" for name, form in forms.items())
    scratch.write("specs/a.yaml", f"model: ollama:qwen3  # One{separator}line: still\ndeps:\n{fields}".encode())
    assert scratch.build() == []
    assert scratch.load("generated.a").Deps().model_dump() == dict.fromkeys(forms, text)


def test_a_mistake_in_a_type_does_not_make_its_field_required(scratch):
    scratch.spec("a", "output: {kilos: optinal number}\nsteps: [{return: {}}]")
    assert [each["line"] for each in scratch.build()] == [1]
