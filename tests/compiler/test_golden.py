"""Each folder of tests/golden is a project. It holds the diagnostics that it gets, or else the code that it becomes.

After a change that is meant, `UPDATE_GOLDEN=1 pytest tests/compiler/test_golden.py` rewrites them for review.
"""

import os
import shutil
from pathlib import Path

import pytest

from support.project import Scratch

CASES = sorted(folder for folder in (Path(__file__).parents[1] / "golden").iterdir() if folder.is_dir())


def results(folder):
    files = [*folder.glob("diagnostics.txt"), *folder.glob("generated/**/*.py"), *folder.glob("generated/ruff.toml")]
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_golden(case, tmp_path):
    project = Scratch(tmp_path / "project")
    shutil.copytree(case, project.root, ignore=shutil.ignore_patterns("generated", "diagnostics.txt"))
    if diagnostics := project.agentc("build").stdout:
        project.write("diagnostics.txt", diagnostics.encode())
        shutil.rmtree(project.root / "generated", ignore_errors=True)

    if os.environ.get("UPDATE_GOLDEN"):
        for path in results(case):
            (case / path).unlink()
        for path, text in results(project.root).items():
            Scratch(case).write(path, text.encode())
    assert results(project.root) == results(case)
    assert bool(diagnostics) == case.name.endswith("mistakes")
