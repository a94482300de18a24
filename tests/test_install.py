"""The project works when installed as users install it, away from this checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest

from package.desk import check_serving, write_desk
from support.examples import ROOT
from support.project import AGENTC, Scratch

COMPILER, RUNTIME = (tomllib.loads((at / "pyproject.toml").read_text())["project"] for at in (ROOT, ROOT / "runtime"))

PROGRAM = """\
from typing import reveal_type

from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel
from generated.feedback import agent

answer = '{"mood": "happy", "summary": "Good.", "problems": [], "needs_reply": false}'
result = agent.run_sync("Lovely.", model=ScriptedModel([ToolCallPart("final_result", answer)]))
print(reveal_type(result).output.mood)
"""

# Imports every module, and prints what each lacks.
WITHOUT_EXTRAS = """\
import importlib, pkgutil

import agentc_runtime, generated

for package in (generated, agentc_runtime):
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        try:
            importlib.import_module(found.name)
        except ModuleNotFoundError as error:
            print(found.name, error.name.partition(".")[0], error, sep="|")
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


def installed(requirement, folder):
    """The folder of programs of an environment that has only this."""
    venv.create(folder / "venv", symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", folder / "venv/bin/python")
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", requirement, cwd=folder)
    return folder / "venv/bin"


def git_url(folder):
    """Installs the last commit, so it also shows when a needed file was never committed."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_a_new_project_builds_checks_and_runs(source, tmp_path):
    scripts, project = installed(source(tmp_path), tmp_path), tmp_path / "project"

    run(scripts / "agentc", "init", project, cwd=tmp_path)
    assert run(scripts / "agentc", "build", cwd=project) == ""
    assert run(scripts / "agentc", "check", cwd=project) == ""

    (project / "program.py").write_text(PROGRAM)
    assert run(scripts / "python", "program.py", cwd=project) == "happy\n"
    assert ".Result[generated.feedback.Output]" in run(scripts / "mypy", "--strict", "program.py", cwd=project)


@pytest.mark.parametrize("package", [COMPILER, RUNTIME], ids=["compiler", "runtime"])
def test_the_extra_all_brings_every_other(package):
    extras = package["optional-dependencies"]
    assert extras["all"] == [f"{package['name']}[{','.join(sorted(extras.keys() - {'all', 'dev'}))}]"]


def test_the_compiler_requires_all_that_the_runtime_does():
    extras = {name: extra for name, extra in RUNTIME["optional-dependencies"].items() if name != "all"}
    assert {*RUNTIME["dependencies"], *extras.pop("serving"), *extras.pop("prices")} <= {*COMPILER["dependencies"]}
    assert extras.items() <= COMPILER["optional-dependencies"].items()
    assert all(RUNTIME[key] == COMPILER[key] for key in ("version", "requires-python", "license"))


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    with zipfile.ZipFile(built_wheel(tmp_path)) as wheel:
        held = set(wheel.namelist())
    files = {
        file.relative_to(ROOT / top).as_posix()
        for top in ("compiler", "runtime", "templates")
        for file in (ROOT / top).glob("agentc_*/**/*")
        if file.is_file() and file.suffix != ".pyc"
    }
    assert "agentc_commands/playground/static/index.html" in files
    assert files <= held


@pytest.mark.slow
def test_an_install_and_a_checkout_write_the_same_package(tmp_path):
    with zipfile.ZipFile(built_wheel(tmp_path)) as wheel:
        wheel.extractall(tmp_path / "site")
    project = write_desk(Scratch(tmp_path / "project"))
    options = ["package", "--no-typecheck", "-o"]
    run(*AGENTC, *options, tmp_path / "checkout", cwd=project.root)
    from_wheel = f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); {AGENTC[2]}"
    run(sys.executable, "-c", from_wheel, *options, tmp_path / "install", cwd=project.root)
    assert len({(tmp_path / each / "agentc-package.json").read_text() for each in ("checkout", "install")}) == 1


@pytest.mark.slow
def test_production_needs_no_compiler(scratch, tmp_path_factory):
    """The runtime alone, and then a package. They share an environment, since that is slow to fill."""
    folder = tmp_path_factory.mktemp("production")
    python = installed(ROOT / "runtime", folder) / "python"
    check_the_runtime_alone(python, folder, scratch)

    project, package = write_desk(Scratch(folder / "project")), folder / "package"
    assert project.agentc("package", "--no-typecheck", "-o", str(package)).exit_code == 0
    shutil.rmtree(project.root)
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-compile", "--requirement", "requirements.txt", cwd=package)
    listed = run(*pip, "list", "--format", "freeze", cwd=folder).lower().replace("_", "-").split()
    [runtime] = {*listed} - {*(package / "requirements.txt").read_text().splitlines()}
    assert runtime.startswith(f"agentc-runtime=={RUNTIME['version']}+")
    assert not {line.partition("==")[0] for line in listed} & {"mypy", "jinja2", "ruamel.yaml", "sqlglot", "mcp"}
    check_serving(python, package)


def check_the_runtime_alone(python, folder, scratch):
    packages = {path.name.partition("-")[0].lower() for path in folder.glob("venv/lib/*/site-packages/*.dist-info")}
    assert len(packages) <= 25
    assert not packages & {"agentc_compiler", "mypy", "jinja2", "pyyaml", "ruamel_yaml"}

    scratch.agentc("init")
    assert scratch.build() == []
    assert run(python, "-c", PROGRAM, cwd=scratch.root) == "happy\n"

    projects = [ROOT, *(found.parent for found in ROOT.glob("tests/golden/**/generated"))]
    lines = [line for project in projects for line in run(python, "-B", "-c", WITHOUT_EXTRAS, cwd=project).splitlines()]
    lacks = [line.split("|") for line in lines]
    optional = {"click", "uvicorn", "dbos", "sqlalchemy", "mcp", "httpx2", "starlette", "opentelemetry"}
    optional |= {"jwt", "prometheus_client", "postgast", "psycopg", "sqlglot", "azure", "botocore", "google"}
    optional |= {"bs4", "charset_normalizer", "docx", "filelock", "markdown_it", "numpy", "pypdfium2", "tantivy"}
    assert {library for _, library, _ in lacks} <= optional
    messages = {module: message for module, _, message in lacks}
    assert not [module for module in messages if module.startswith("generated")]
    for extra in ("serving", "durable"):
        assert messages[f"agentc_runtime.{extra}"].endswith(f"pip install '/path/to/agentc/runtime[{extra}]'")
