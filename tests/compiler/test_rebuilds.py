"""A build that leaves specs out gives what a build from nothing gives."""

import random
import shutil

import pytest

from support.library import Project, build
from support.project import Scratch

MODEL = "model: ollama:qwen3\n"
# What each file can hold. It can also be absent.
TEXTS = {
    "specs/a.yaml": [
        f"{MODEL}imports: _x/y.yaml\noutput: T",
        f"{MODEL}tools: {{t: {{agent: b, description: Ask.}}}}",
        f"{MODEL}imports: _x/y.yaml\ncapabilities: [kind]",
        "instrutions: Hi",
    ],
    "specs/b.yaml": [f"{MODEL}instructions: {{file: _tone.md}}", f"{MODEL}output: integer", f"{MODEL}name: c"],
    "specs/c.yaml": [
        f"{MODEL}types: {{Unused: string}}",
        f"{MODEL}imports: _x_y.yaml",
        f"{MODEL}name: B",
        f"{MODEL}imports: _x/y.yaml",
        f"{MODEL}tools: {{t: {{description: Do., python: 'pytest:main'}}}}",
    ],
    "specs/d.yaml": [f"{MODEL}input: {{f: file}}\nprompt: Look.\ntests: {{t: {{input: {{f: _tone.md}}}}}}", MODEL],
    "specs/_x/y.yaml": [
        "types: {T: {fields: {n: integer}}}\ncapabilities: [{id: kind, instructions: Hi}]",
        "types: {T: date}",
    ],
    "specs/_x_y.yaml": ["types: {U: {fields: {n: integer}}}"],
    "specs/_tone.md": ["Be {% include '_word.md' %}.", "Be brief."],
    "specs/_word.md": ["kind", "{{ deps.x }}"],
    "pytest.py": ["def main(): ..."],
    "agentc.toml": ["", "[policy]\npython = ['pytest']"],
    "generated/b/__init__.py": [],
    "generated/b/_schemas.py": [],
    ".agentc/builds.json": ["{", '{"setting": 1}'],
}


def result(root):
    found = Scratch(root).agentc("build", "--no-typecheck").stdout
    files = (root / "generated").rglob("*.py")
    return found, {file.relative_to(root): file.read_text() for file in files}


@pytest.mark.parametrize("seed", range(6))
def test_any_series_of_edits(scratch, tmp_path_factory, seed):
    chance = random.Random(seed)
    for path, texts in [*TEXTS.items()][:8]:
        scratch.write(path, texts[0])
    for _ in range(40):
        path = chance.choice([*TEXTS])
        if (text := chance.choice([*TEXTS[path], *TEXTS[path], None])) is None:
            (scratch.root / path).unlink(missing_ok=True)
        else:
            scratch.write(path, text)
        copy = tmp_path_factory.mktemp("afresh") / "project"
        shutil.copytree(scratch.root, copy, ignore=shutil.ignore_patterns(".agentc"))
        assert result(scratch.root) == result(copy), path


def test_only_what_a_change_reaches_is_compiled(scratch):
    scratch.write("specs/_tone.md", "Be kind.")
    scratch.spec("callee", "instructions: {file: _tone.md}")
    scratch.spec("caller", "tools: {t: {agent: callee, description: Ask.}}")
    scratch.spec("other", "types: {Unused: string}")

    def compiled():
        outcome = build(Project(scratch.root), with_mypy=False)
        assert [found.code.name for found in outcome.diagnostics] == ["unused-type"]
        return sorted(module.source.module for module in outcome.compilation.agents)

    assert [compiled(), compiled()] == [["callee", "caller", "other"], []]
    scratch.write("specs/_tone.md", "Be curt.")
    assert compiled() == ["callee", "caller"]


def test_mypy_still_sees_a_tool_that_has_changed_under_an_unchanged_spec(scratch):
    scratch.spec("a", "tools: {t: {description: Do., returns: integer, python: 'shop:t'}}")
    scratch.write("shop.py", "def t() -> int: return 1")
    assert scratch.build(typecheck=True) == []
    scratch.write("shop.py", "def t() -> str: return 'one'")
    assert [found["code"] for found in scratch.build(typecheck=True)] == ["wrong-signature"]
