"""The project works when installed as users install it, away from this checkout."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from support.examples import ROOT

pytestmark = pytest.mark.slow

PROGRAM = """\
from typing import reveal_type

from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel
from generated.feedback import agent

answer = '{"mood": "happy", "summary": "Good.", "problems": [], "needs_reply": false}'
result = agent.run_sync("Lovely.", model=ScriptedModel([ToolCallPart("final_result", answer)]))
print(reveal_type(result).output.mood)
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "MYPY"))}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    [wheel] = folder.glob("*.whl")
    return wheel


def git_url(folder):
    """Installs the last commit, so it also shows when a needed file was never committed."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_a_new_project_builds_checks_and_runs(source, tmp_path):
    requirement, scripts, project = source(tmp_path), tmp_path / "venv/bin", tmp_path / "project"
    venv.create(scripts.parent, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python")
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", requirement, cwd=tmp_path)

    run(scripts / "agentc", "init", project, cwd=tmp_path)
    assert run(scripts / "agentc", "build", cwd=project) == ""
    assert run(scripts / "agentc", "check", cwd=project) == ""

    (project / "program.py").write_text(PROGRAM)
    assert run(scripts / "python", "program.py", cwd=project) == "happy\n"
    assert ".Result[generated.feedback.Output]" in run(scripts / "mypy", "--strict", "program.py", cwd=project)
