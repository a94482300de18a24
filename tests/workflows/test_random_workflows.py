"""Well-typed workflows build, give code that the checkers accept, and run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from agentc_runtime import AgentError, Paused, Return
from support.project import Scratch, close
from support.random_workflows import KIT, KIT_CODE, RandomWorkflow

SEEDS = range(int(os.environ.get("WORKFLOW_SEEDS", 25)))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("random"))
    project.write("specs/_kit.yaml", KIT)
    project.write("kit.py", KIT_CODE)
    for seed in SEEDS:
        project.write(f"specs/flow_{seed}.yaml", RandomWorkflow(seed).text().encode())
    assert project.build(typecheck=True) == []
    yield project
    close()


def checked_by(project, *command):
    done = subprocess.run([sys.executable, "-m", *command], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_code_passes_pyright(project):
    checked_by(project, "pyright", "--pythonpath", sys.executable, "generated")


def test_the_code_passes_ruff(project):
    settings = Path(__file__).parents[2] / "pyproject.toml"
    options = ("--config", str(settings), "--ignore", "I,E501", "--output-format", "concise")
    checked_by(project, "ruff", "check", "--no-cache", *options, "generated")


def test_the_code_leaves_nothing_unchecked(project):
    for file in project.root.glob("generated/flow_*/__init__.py"):
        assert not re.search(r"\bAny\b|\bcast\(|type: ignore|noqa", file.read_text("utf-8"))


def test_a_run_ends_with_its_output_or_with_a_failure_that_the_spec_allows(project):
    outputs = 0
    for seed in SEEDS:
        module = project.load(f"generated.flow_{seed}")
        for n in (0, 3, 4):
            try:
                ending = module.agent.run_sync(module.Input(n=n, text="one two"))
                while isinstance(ending, Paused):
                    answers = {call.tool_call_id: Return("yes") for call in ending.pending}
                    ending = module.agent.resume_sync(Paused.from_json(ending.to_json()), answers)
                outputs += isinstance(ending.output, module.Output)
            except AgentError as error:
                assert re.match(r"Step 'fail\w*' failed|.*It is odd", str(error)), (seed, str(error))
    assert outputs > len(SEEDS)
