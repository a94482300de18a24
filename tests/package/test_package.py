"""What `agentc package` writes, leaves out and refuses. tests/test_install.py serves from a package."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from hashlib import sha256
from importlib.metadata import version

import pytest

from package.desk import SCHEMA, write_desk

OWN = {".dockerignore", "DEPLOY.md", "Dockerfile", "agentc-package.json", "agentc.toml", "requirements.txt"}
TOOL = "tools:\n  act:\n    description: Act.\n    "


def package(project, *options, to="dist"):
    return project.agentc("package", "--no-typecheck", "-o", to, *options)


def packaged(project, *options, to="dist"):
    result = package(project, *options, to=to)
    assert result.exit_code == 0, result.output
    return held(project.root / to)


def held(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def from_project(files):
    return {path for path in files.keys() - OWN if not re.match(r"generated/|agentc_runtime-.*\.whl", path)}


def serve(project, *options):
    command = [sys.executable, "-m", "agentc_runtime", "serve", "--port", "0", *options]
    return subprocess.run(command, cwd=project.root / "dist", capture_output=True, text=True, timeout=120)


def test_it_holds_what_runs_use_and_is_the_same_each_time(scratch):
    write_desk(scratch)
    for path in (".env", "office/unused.py", "tests/test_desk.py", "specs/_rules/.env", "specs/_rules/runs.sqlite"):
        scratch.write(path, "HUSH = 1")
    (scratch.root / "specs/_rules/linked.txt").symlink_to(scratch.root / ".env")
    files = packaged(scratch)
    assert from_project(files) == {
        "office/__init__.py",
        "office/letters.py",
        "office/names.py",
        "specs/_rules/lamps.md",
    }
    assert not [path for path, content in files.items() if b"HUSH" in content or bytes(scratch.root) in content]
    os.utime(scratch.root / "office/names.py", (0, 0))
    assert packaged(scratch, to="elsewhere/again") == files


def test_imports_are_followed_wherever_they_stand(scratch):
    scratch.spec("example", TOOL + "python: shop.tools:act")
    scratch.write(
        "src/shop/tools.py",
        """
        import importlib, json
        from typing import TYPE_CHECKING

        if TYPE_CHECKING:
            import for_types

        def act() -> str:
            import rich
            from . import near
            importlib.import_module("plugins.named")
        """,
    )
    scratch.write("src/shop/near.py", b"\xef\xbb\xbffrom .deep.inner import *\r\n")
    scratch.write("src/shop/deep/inner.py", "from .. import tools")
    for path in ("for_types.py", "plugins/named.py", "plugins/other.py"):
        scratch.write(path, "")
    files = packaged(scratch)
    assert from_project(files) == {
        "src/shop/tools.py",
        "src/shop/near.py",
        "src/shop/deep/inner.py",
        "plugins/named.py",
    }
    assert f"\nrich=={version('rich')}\n" in files["requirements.txt"].decode()


def test_a_command_brings_its_scripts(scratch):
    scratch.spec("first", TOOL + "command: {run: [./bin/go.sh, --rates=rates.csv, .private/token.txt]}")
    scratch.spec("second", TOOL + "command: {run: [python3, bin/count.py]}")
    scratch.write("bin/go.sh", "#!/bin/sh").chmod(0o700)
    scratch.write("bin/count.py", "import beside")
    scratch.write("agentc.toml", 'policy.commands = ["./bin/go.sh * *", "python3 *"]')
    for path in ("bin/beside.py", "rates.csv", ".private/token.txt"):
        scratch.write(path, "")
    assert from_project(packaged(scratch)) == {"bin/go.sh", "bin/count.py", "bin/beside.py", "rates.csv"}
    assert (scratch.root / "dist/bin/go.sh").stat().st_mode & 0o777 == 0o755


def test_an_included_folder_comes_without_what_is_private(scratch):
    scratch.spec("example", "instructions: Help.")
    for name in ("rates.csv", ".env", "prod.env", "tls.key", "__pycache__/a.pyc", "_recordings/a.json", "test_a.py"):
        scratch.write(f"data/{name}", "")
    with closing(sqlite3.connect(scratch.root / "data/old.db")) as database:
        database.execute("CREATE TABLE workflow_status (id)")
    assert from_project(packaged(scratch, "--include", "data")) == {"data/rates.csv"}
    for path, words in (("data/.env", "no secret"), ("data/old.db", "run database"), ("..", "outside the project")):
        assert words in package(scratch, "--include", path).stderr


DATABASE = "databases: {stock: {dialect: sqlite, schema: _stock.sql, url: stock.sqlite}}\n"


@pytest.mark.parametrize(
    ("spec", "options", "extras"),
    [
        ("model: ollama:qwen3", ["--mcp"], "durable,mcp,serving"),
        ("model: anthropic:claude-sonnet-5-5", [], "durable,prices,serving"),
        (f"model: ollama:qwen3\n{DATABASE}{TOOL}sql: SELECT item FROM stock", [], "durable,serving"),
        (f"model: ollama:qwen3\n{DATABASE}toolsets: {{all: {{sql: {{tables: [stock]}}}}}}", [], "durable,serving,sql"),
    ],
)
def test_it_asks_for_exactly_the_extras_that_are_needed(scratch, spec, options, extras):
    scratch.write("specs/_stock.sql", SCHEMA)
    scratch.spec("example", spec)
    _, runtime, *pins = packaged(scratch, *options)["requirements.txt"].decode().splitlines()
    assert runtime.endswith(f".whl[{extras}]")
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", pin) for pin in pins)
    names = {pin.partition("==")[0] for pin in pins}
    assert ("sqlglot" in names, "mcp" in names) == ("sql" in extras, "mcp" in extras)
    assert not names & {"mypy", "jinja2", "tantivy"}


def test_the_projects_requirements_are_pinned_without_addresses(scratch):
    scratch.spec("example", "instructions: Help.")
    scratch.write("requirements.txt", "-i https://me:HUSH@registry.example\r\n-r more.txt\r\n/src/agentc[durable]\r\n")
    scratch.write("more.txt", "Rich>=1 \\\n  --hash=sha256:00  # for tables\n".encode("utf-16"))
    scratch.write(
        "pyproject.toml", '[project]\ndependencies = ["agentc-compiler", "filelock", "gone; os_name == \'nt\'"]'
    )
    text = packaged(scratch)["requirements.txt"].decode()
    assert {f"{name}=={version(name)}" for name in ("rich", "pygments", "filelock")} <= {*text.splitlines()}
    assert not re.search("HUSH|://|mypy|gone", text)
    for line, words in (
        ("absent-one", "not installed"),
        ("rich<1", "is not <1"),
        ("a @ https://HUSH@a.example", "Line 1"),
    ):
        scratch.write("requirements.txt", line)
        result = package(scratch)
        assert (result.exit_code, words in result.stderr, "HUSH" in result.output) == (1, True, False)


def test_named_agents_come_with_their_callees_variables_and_settings(scratch):
    scratch.spec("front", "model: anthropic:claude-sonnet-5-5\n" + TOOL + "agent: back")
    scratch.spec("back", "model: ollama:qwen3\ndeps: {key: {type: secret, env: BACK_KEY}}")
    scratch.spec("other", "deps: {key: {type: secret, env: OTHER_KEY}}")
    scratch.write(
        "agentc.toml",
        'serve.on_pause = "http://127.0.0.1/paused"\n'
        '[serve.callers.site]\nkey_env = "SITE_KEY"\ncan = ["run"]\nagents = ["front", "other"]',
    )
    must, _ = package(scratch, "front").stdout.split("It may also set")
    assert re.findall(r"^  (\w+)", must, re.M) == ["AGENTC_WEBHOOK_SECRET", "ANTHROPIC_API_KEY", "BACK_KEY", "SITE_KEY"]
    files = held(scratch.root / "dist")
    assert {path.split("/")[1] for path in files if path.count("/") == 2} == {"front", "back"}
    assert tomllib.loads(files["agentc.toml"].decode())["serve"]["callers"]["site"]["agents"] == ["front"]
    assert "There is no agent 'other'. This package has: front" in serve(scratch, "other").stderr
    assert "The sub-agent 'back' lacks a dep" in serve(scratch).stderr


def test_packaging_again_touches_only_its_own_files(scratch):
    scratch.spec("first", "instructions: Help.")
    scratch.spec("second", "instructions: Help.")
    packaged(scratch)
    theirs = [scratch.write(path, "Mine.") for path in ("dist/agentc-runs.sqlite", "dist/generated/notes", "outside")]
    manifest = json.loads((scratch.root / "dist/agentc-package.json").read_text())
    manifest["files"]["../outside"] = sha256(b"Mine.").hexdigest()
    scratch.write("dist/agentc-package.json", json.dumps(manifest))
    before = packaged(scratch, "first")
    assert not (scratch.root / "dist/generated/second").exists()
    assert [file.read_text() for file in theirs] == ["Mine."] * 3

    scratch.write("dist/Dockerfile", "FROM mine")
    assert "Dockerfile is in the way" in package(scratch).stderr
    assert held(scratch.root / "dist") == before | {"Dockerfile": b"FROM mine"}


def test_refusals_write_nothing(scratch):
    scratch.spec("example", "instructions: Help.")
    for place in (".", "..", "specs/out", "generated"):
        assert "a folder of its own" in package(scratch, to=place).stderr
    assert "There is no agent 'exampel'" in package(scratch, "exampel").stderr
    scratch.spec("broken", "instructions: '{{ deps.absent }}'")
    result = package(scratch, "example")
    assert (result.exit_code, "does not build" in result.stderr, "broken.yaml" in result.stderr) == (1, True, True)
    assert not (scratch.root / "dist").exists()


@pytest.mark.skipif(not shutil.which("hadolint"), reason="needs hadolint")
def test_the_dockerfile_passes_hadolint(scratch):
    scratch.spec("example", "instructions: Help.")
    packaged(scratch, "--mcp")
    done = subprocess.run(["hadolint", "Dockerfile"], cwd=scratch.root / "dist", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    ("model", "extra", "variable"),
    [
        ("bedrock:us.amazon.nova-pro-v1:0", "bedrock", "AWS_REGION"),
        ("vertex:gemini-3.8-flash", "vertex", "GOOGLE_CLOUD_PROJECT"),
        ("azure-responses:gpt-5.6-terra", "azure", "AZURE_OPENAI_ENDPOINT"),
    ],
)
def test_a_model_in_a_cloud_brings_its_extra_and_variables(scratch, model, extra, variable):
    scratch.spec("example", f"model: {model}")
    files = packaged(scratch)
    assert extra in re.search(r"\.whl\[(.*)\]", files["requirements.txt"].decode())[1].split(",")
    assert variable in files["DEPLOY.md"].decode()
