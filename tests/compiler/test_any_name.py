"""Any name and any text gets a diagnostic, or builds to sound code that keeps the text."""

import json
import os
import subprocess
import sys

import pytest

from agentc_runtime import ModelError
from support import project
from support.awkward_specs import write_project
from support.model_server import ModelServer, Reply
from support.project import MAIN

SEEDS = range(int(os.environ.get("ANY_NAME_SEEDS", "12")))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    scratch = project.Scratch(tmp_path_factory.mktemp("any_name"))
    cases = write_project(scratch, SEEDS)
    errors = [found for found in scratch.build() if found["severity"] == "error"]
    yield scratch, cases, errors
    project.close()


def run(scratch, *arguments, **environment):
    command, environment = [sys.executable, *arguments], os.environ | environment
    done = subprocess.run(command, cwd=scratch.root, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr


def strings(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [text for item in value for text in strings(item)] if isinstance(value, list) else [str(value)]


def test_each_spec_is_refused_or_sends_its_text(built, monkeypatch):
    scratch, cases, errors = built
    modules = {
        file.read_text("utf-8").partition(" from ")[2].partition(". Do not")[0]: file.parent.name
        for file in scratch.root.glob("generated/*/__init__.py")
    }
    accepted = [case for case in cases if not any(error["file"] in case.files for error in errors)]
    assert len(accepted) > len(cases) / 2, errors
    with ModelServer(*[Reply({}, status=400)] * len(accepted)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        for case in accepted:
            module = scratch.load(f"generated.{modules[next(iter(case.files))]}")
            with pytest.raises(ModelError):
                module.agent.run_sync("Hello", deps=module.Deps.model_validate_json(json.dumps(case.deps)))
            sent = strings(server.requests[-1].json)
            assert [text for text in case.texts if not any(text in each for each in sent)] == [], module.__file__


def test_the_code_passes_mypy(built):
    run(built[0], "-m", "mypy", "--strict", "--config-file=", "generated")


def test_the_code_passes_ruff(built):
    # PYI042 asks for capitals in the name of an alias, which is the author's to choose.
    run(built[0], "-m", "ruff", "check", "--isolated", "--ignore=PYI042", "--output-format=concise", "generated")


def test_ruff_leaves_the_code_alone_whatever_the_projects_settings(built):
    built[0].write("ruff.toml", "line-length = 60\n[format]\nquote-style = 'single'")
    run(built[0], "-m", "ruff", "format", "--diff", "generated")
    run(built[0], "-m", "ruff", "check", "--extend-select=A001,A004,I", "--output-format=concise", "generated")


@pytest.mark.slow
def test_the_code_passes_pyright(built):
    run(built[0], "-m", "pyright", "--pythonpath", sys.executable, "generated")


def test_the_bytes_depend_on_neither_hash_seed_nor_locale(built):
    scratch = built[0]
    before = {file: file.read_bytes() for file in scratch.root.glob("generated/**/*.py")}
    (scratch.root / ".agentc/builds.json").unlink()
    run(scratch, "-c", MAIN, "build", "--no-typecheck", PYTHONHASHSEED="7", LC_ALL="C")
    assert {file: file.read_bytes() for file in scratch.root.glob("generated/**/*.py")} == before
