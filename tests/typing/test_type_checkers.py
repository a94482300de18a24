"""mypy and pyright reject the lines of project/ that end in `# error: MYPY_CODE PYRIGHT_RULE`, and no others."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.examples import copy_examples

PROJECT = Path(__file__).parent / "project"


@pytest.fixture
def project(scratch):
    copy_examples(scratch.root)
    shutil.copytree(PROJECT, scratch.root, dirs_exist_ok=True)
    assert scratch.build() == []
    return scratch.root


def lines(file):
    return file.read_text(encoding="utf-8").splitlines()


def expected(checker):
    return {
        (file.name, number, mark[checker])
        for file in PROJECT.glob("*.py")
        for number, line in enumerate(lines(file), 1)
        if (mark := re.search(r"# error: (?P<mypy>\S+) (?P<pyright>\S+)$", line))
    }


def place(file, number):
    """A wrong tool is rejected where generated code returns it, and that counts as the line of its `def`."""
    if file.parent.name == "lookups":
        start = f"def {lines(file)[number - 1].strip().removeprefix('return ')}("
        for definition, line in enumerate(lines(PROJECT / "tools.py"), 1):
            if start in line:
                return "tools.py", definition
    return file.name, number


def run(project, *command):
    done = subprocess.run([sys.executable, "-m", *command], cwd=project, capture_output=True, encoding="utf-8")
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stdout


def test_mypy(project):
    report = run(project, "mypy", "--strict", "--output=json", ".")
    errors = [found for found in map(json.loads, report.splitlines()) if found["severity"] == "error"]
    assert {(*place(project / it["file"], it["line"]), it["code"]) for it in errors} == expected("mypy"), report


@pytest.mark.slow
def test_pyright(project):
    report = run(project, "pyright", "--outputjson", "--pythonpath", sys.executable, ".")
    errors = json.loads(report)["generalDiagnostics"]
    found = {(*place(Path(it["file"]), it["range"]["start"]["line"] + 1), it.get("rule")) for it in errors}
    assert found == expected("pyright"), report
