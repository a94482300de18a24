"""The workflow of `agentc init --github`, and the pre-commit hook."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.project import Scratch

ROOT = Path(__file__).parents[2]
WORKFLOW = ".github/workflows/agentc.yml"
COMMIT = "0123abcd" * 5


@pytest.fixture(autouse=True)
def _git_and_agentc(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.com")


def run(folder, *command, **env):
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


def git(folder, *args):
    done = run(folder, "git", *args)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "A change")


def job(file):
    found = yaml.safe_load(file.read_text("utf-8"))["jobs"]["agents"]
    return found["defaults"]["run"]["working-directory"], {step.get("name"): step for step in found["steps"]}


def run_step(folder, step, **env):
    """As GitHub runs `shell: bash`."""
    return run(folder, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], **env)


def installed_from(scratch, monkeypatch, url):
    record = {"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}}
    scratch.write("site/agentc_compiler-1.dist-info/METADATA", "Name: agentc-compiler\nVersion: 1\n")
    scratch.write("site/agentc_compiler-1.dist-info/direct_url.json", json.dumps(record))
    monkeypatch.syspath_prepend(scratch.root / "site")


def test_it_is_offered_and_not_imposed(scratch):
    assert "agentc init --github" in scratch.agentc("init").stderr
    assert not (scratch.root / ".github").exists()


def test_an_existing_project_gets_only_the_workflow_and_keeps_its_own(scratch):
    spec = scratch.spec("mine", "")
    assert scratch.agentc("init", "--github").exit_code == 0
    assert {file for file in scratch.root.rglob("*") if file.is_file()} == {spec, scratch.root / WORKFLOW}
    scratch.write(WORKFLOW, "mine")
    assert "Kept " in scratch.agentc("init", "--github").stderr
    assert (scratch.root / WORKFLOW).read_text() == "mine"


@pytest.mark.parametrize(
    ("url", "is_used"),
    [
        ("https://git.example/team/agentc.git", True),
        ("https://user:password@git.example/agentc.git", False),
        ("https://git.example/it's", False),
        ("ssh://git@git.example/agentc.git", False),
        ("file:///home/agentc", False),
    ],
)
def test_the_source_is_the_installed_commit_if_a_runner_can_reach_it(scratch, monkeypatch, url, is_used):
    installed_from(scratch, monkeypatch, url)
    said = scratch.agentc("init", "--github").stderr
    source = job(scratch.root / WORKFLOW)[1]["Install agentc"]["env"]["AGENTC_SOURCE"]
    fallback = f" || 'git+{url}@{COMMIT}'" if is_used else ""
    assert source == f"${{{{ vars.AGENTC_SOURCE{fallback} }}}}"
    assert ("set AGENTC_SOURCE" in said) != is_used


def test_agentc_is_installed_from_an_address_or_not_at_all(scratch):
    scratch.agentc("init", "--github")
    step = job(scratch.root / WORKFLOW)[1]["Install agentc"]
    scratch.write("bin/python", '#!/bin/sh\nprintf "%s\\n" "$@"\n').chmod(0o755)
    path = f"{scratch.root / 'bin'}{os.pathsep}{os.environ['PATH']}"
    for source in ("", "agentc"):
        done = run_step(scratch.root, step, AGENTC_SOURCE=source, PATH=path)
        assert (done.returncode, done.stdout.startswith("::error::Set the repository variable")) == (1, True)
    source = "git+https://git.example/a $(b)"
    done = run_step(scratch.root, step, AGENTC_SOURCE=source, PATH=path)
    assert done.stdout.splitlines() == ["-m", "pip", "install", f"agentc-compiler @ {source}"]


def test_an_eval_gets_its_options_as_words_and_decides_the_job(scratch):
    scratch.agentc("init", "--github")
    step = job(scratch.root / WORKFLOW)[1]["Evaluate"]
    scratch.write("bin/agentc", '#!/bin/sh\nprintf "%s\\n" "$@"\nexit 1\n').chmod(0o755)
    path = f"{scratch.root / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = run_step(scratch.root, step, AGENTC_EVAL="--max-cost 2 $(a)", PATH=path)
    assert (done.returncode, done.stdout.split()) == (1, ["eval", "--format", "github", "--max-cost", "2", "$(a)"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
@pytest.mark.parametrize(("folder", "url"), [(".", "file:///agentc"), ("apps/my agents", "https://git.example/agentc")])
def test_it_passes_actionlint(scratch, monkeypatch, folder, url):
    installed_from(scratch, monkeypatch, url)
    git(scratch.root, "init", "-q")
    scratch.agentc("init", folder, "--github")
    [file] = (scratch.root / ".github/workflows").iterdir()
    done = run(scratch.root, "actionlint", file)
    assert (done.returncode, done.stdout) == (0, "")
    assert not any("${{" in step.get("run", "") for step in job(file)[1].values())


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".", "apps/my agents"])
def test_its_steps_review_a_pull_request(tmp_path, folder):
    origin, runner, summary = tmp_path / "origin", tmp_path / "runner", tmp_path / "summary.md"
    git(tmp_path, "init", "-q", "-b", "main", "origin")
    Scratch(origin).agentc("init", folder, "--github")
    project = Scratch(origin / folder)
    project.spec("mood", "output:\n  mood: [good, bad]")
    assert project.build() == []
    commit(origin)
    git(origin, "switch", "-qc", "change")
    project.spec("mood", "output:\n  mood: [good, bad, mixed]")
    assert project.build() == []
    commit(origin)
    git(origin, "switch", "-qc", "merge", "main")
    git(origin, "merge", "-q", "--no-ff", "-m", "Merge", "change")
    git(tmp_path, "clone", "-q", "--depth=2", origin.as_uri(), "runner")

    [file] = (runner / ".github/workflows").iterdir()
    directory, steps = job(file)
    done = run_step(runner / directory, steps["Compare with the base"], GITHUB_STEP_SUMMARY=str(summary))
    assert done.returncode == 1
    assert done.stdout.startswith(f"::error file={Path(folder, 'specs/mood.yaml').as_posix()},line=2,")
    assert "may now be `mixed`" in summary.read_text()
    for name in ("Check", "Test"):
        done = run_step(runner / directory, steps[name])
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_the_hook_stops_a_commit_until_the_specs_build(tmp_path):
    source, project = tmp_path / "agentc", Scratch(tmp_path / "project")
    for name in ("compiler", "runtime", "templates"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, source)
    git(source, "init", "-q")
    commit(source)
    hooks = {"repo": str(source), "rev": git(source, "rev-parse", "HEAD"), "hooks": [{"id": "agentc-check"}]}
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [hooks]}))
    project.write(".gitignore", ".agentc/\n__pycache__/\n")
    git(project.root, "init", "-q")
    env = {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PIP_CONSTRAINT": str(ROOT / "constraints.txt")}
    assert run(project.root, "pre-commit", "install", **env).returncode == 0

    def try_to_commit():
        git(project.root, "add", "-A")
        return run(project.root, "git", "commit", "-m", "Add an agent", **env)

    project.spec("a", "output: strng")
    done = try_to_commit()
    assert (done.returncode, "specs/a.yaml:1:9: error" in done.stderr) == (1, True), done.stderr
    project.spec("a", "output: string")
    assert project.build() == []
    done = try_to_commit()
    assert done.returncode == 0, done.stderr
