"""What only a process of its own shows: its imports, its console and its signals."""

import json
import os
import signal
import subprocess
import time

import pytest

from support.project import AGENTC

posix_only = pytest.mark.skipif(os.name != "posix", reason="signals and pipes differ")


def agentc(scratch, *arguments, **environment):
    return subprocess.run([*AGENTC, *arguments], cwd=scratch.root, env=os.environ | environment, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "pydantic"), (["build", "--format", "xml"], "pydantic"), (["build"], "datamodel_code_generator")],
)
def test_help_and_refusals_import_little(scratch, arguments, unwanted):
    imports = agentc(scratch, *arguments, PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    assert "click" in imports
    assert unwanted not in imports


def test_a_console_that_is_not_utf8_gets_escapes(scratch):
    scratch.spec("a", "instructions: Café 支持 😀")
    printed = agentc(scratch, "render", "a", "--json", PYTHONIOENCODING="cp1252").stdout
    assert json.loads(printed)["instructions"] == "Café 支持 😀"
    scratch.spec("a", "支持: 1")
    done = agentc(scratch, "build", "--no-typecheck", PYTHONIOENCODING="cp1252")
    assert rb"\u652f\u6301: 1" in done.stdout
    assert b"Traceback" not in done.stderr


@posix_only
def test_a_closed_pipe_ends_a_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*AGENTC, "schema"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@posix_only
def test_watch_follows_each_kind_of_change_and_ends_on_ctrl_c(scratch):
    scratch.spec("a", "instructions: {file: ../prompts/tone.md}")
    scratch.write("prompts/other.md", "")
    log = scratch.root / "watch.log"  # In the project, where writing it must not start another build.
    builds = []

    def next_build():
        deadline = time.monotonic() + 60
        while len(done := log.read_text().split("Watching for changes")[:-1]) == len(builds):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        builds.append(done[len(builds)])
        return builds[-1]

    def save(path, text):
        scratch.write("unsaved.tmp", text).replace(scratch.root / path)

    with log.open("w") as output:
        process = subprocess.Popen(
            [*AGENTC, "build", "--watch", "--no-typecheck"],
            cwd=scratch.root,
            stdout=output,
            stderr=output,
            # Under a shell's background job, the signal would be inherited as ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        assert "missing-file" in next_build()
        save("prompts/tone.md", "Be kind.")
        assert "Built 1 agent" in next_build()
        assert "Be kind." in (scratch.root / "generated/a/__init__.py").read_text()
        save("agentc.toml", "generated = ")
        assert "invalid-configuration" in next_build()
        save("agentc.toml", 'generated = "agents"')
        assert "in agents/" in next_build()
        save("specs/b.yaml", "model: ollama:qwen3")
        assert "Built 2 agents" in next_build()
        save("tools.py", "")
        assert "0 files changed" in next_build()
        save(
            "specs/b.yaml",
            "model: ollama:qwen3\nevals: {e: {rows: r.csv, expected: {n: integer}, scores: {s: expected.n}}}",
        )
        assert "no file 'specs/r.csv'" in next_build()
        save("specs/r.csv", "prompt,n\na,many\n")
        assert "r.csv, line 2" in next_build()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    finally:
        process.kill()
        process.wait()
    assert log.read_text().count("Watching for changes") == len(builds)
    assert log.read_text().endswith("to stop.\n\n")
