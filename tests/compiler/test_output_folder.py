"""Whatever happens to a build, each generated module is whole and the user's files are untouched."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from support.examples import ROOT
from support.project import AGENTC

# Imports once, then builds in a fork that gets a signal just before its Nth change to the disk.
STOPPED_BUILDS = """
import os, sys
sys.path.append(sys.argv[2])
from pathlib import Path
from support.library import Project, build

def stop(event, arguments):
    global steps
    if event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir") or (event == "open" and arguments[1] == "w"):
        steps -= 1
        if steps == 0:
            os.kill(os.getpid(), int(sys.argv[1]))

Path(".agentc/builds.json").unlink()
build(Project(Path.cwd()), with_mypy=False)  # Imports every stage.
print(flush=True)

for line in sys.stdin:
    steps = int(line)
    if not os.fork():
        sys.addaudithook(stop)
        try:
            build(Project(Path.cwd()), with_mypy=False)
        except KeyboardInterrupt:
            os._exit(1)
        os._exit(0)
    print(os.wait()[1], flush=True)
"""


def contents(folder):
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {name: path.read_text() if path.is_file() else None for name, path in paths.items()}


def sent_schema(scratch):
    program = "import json, generated.changed as m; print(json.dumps(m._schemas.OUTPUT['$defs']['Id']))"
    return json.loads(subprocess.check_output([sys.executable, "-B", "-c", program], cwd=scratch.root))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_build_that_is_stopped_at_any_step_leaves_whole_modules(scratch, stop):
    generated, saved = scratch.root / "generated", scratch.root / "saved"
    scratch.write("specs/_old.yaml", "types: {Id: string}")
    scratch.spec("changed", "imports: [_old.yaml]\noutput: {id: Id}")
    removed = scratch.spec("removed", "output: {goes: string}")
    scratch.write("generated/notes.txt", "mine")
    assert scratch.build() == []
    before = contents(shutil.copytree(generated, saved))
    removed.unlink()
    scratch.write("specs/_new.yaml", "types: {Id: integer}")
    scratch.spec("changed", "imports: [_new.yaml]\noutput: {id: Id}")
    scratch.spec("added", "output: {comes: string}")
    assert scratch.build() == []
    after = contents(generated)

    command, pipe = [sys.executable, "-c", STOPPED_BUILDS, str(int(stop)), ROOT / "tests"], subprocess.PIPE
    with subprocess.Popen(command, cwd=scratch.root, stdin=pipe, stdout=pipe, text=True) as builder:
        builder.stdout.readline()
        for step in itertools.count(1):
            shutil.rmtree(generated)
            shutil.copytree(saved, generated)
            print(step, file=builder.stdin, flush=True)
            if int(builder.stdout.readline()) == 0:
                break
            left = {name: text for name, text in contents(generated).items() if not name.startswith(".")}
            pair = "changed/__init__.py", "changed/_schemas.py"
            if "class _schemas:" in left[pair[0]]:  # Between the two files, the logic has its schemas inside.
                assert sent_schema(scratch) == {"type": "integer"}
                left |= {name: after[name] for name in pair}
            assert [left[name] for name in pair] in ([before[name] for name in pair], [after[name] for name in pair])
            assert left.items() <= before.items() | after.items()
            assert ("added/__init__.py" in left) == ("added/_schemas.py" in left)
            assert all(f"{name}/__init__.py" in left for name, text in left.items() if text is None)
            assert ("_new" if "_new" in left["changed/__init__.py"] else "_old") in left
            assert scratch.build() == []
            assert contents(generated) == after
    assert step > 8


def test_builds_at_the_same_time_all_succeed(scratch):
    for index in range(10):
        scratch.spec(f"agent{index}", "output: {a: string}")
    command = [*AGENTC, "build", "--no-typecheck"]
    builds = [subprocess.Popen(command, cwd=scratch.root, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    summaries = sorted(build.communicate()[1].partition(", ")[2].strip() for build in builds)
    assert summaries == ["0 files changed.", "0 files changed.", "22 files changed."]
    assert len(contents(scratch.root / "generated")) == 32


@pytest.mark.parametrize(
    "make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("nowhere")], ids=["pipe", "folder", "link"]
)
def test_nothing_in_a_modules_place_is_replaced(scratch, make):
    scratch.spec("a", "description: A.")
    place = scratch.root / "generated/a/__init__.py"
    place.parent.mkdir(parents=True)
    make(place)
    made = place.lstat()
    assert [found["code"] for found in scratch.build()] == ["cannot-write"]
    assert place.lstat() == made


def test_a_file_in_the_place_of_the_schemas_keeps_the_module_as_it_was(scratch):
    scratch.spec("a", "description: A.")
    scratch.build()
    scratch.write("generated/a/_schemas.py", "mine = 1")
    before = contents(scratch.root / "generated")
    scratch.spec("a", "output: {a: string}")
    assert [found["code"] for found in scratch.build()] == ["cannot-write"]
    assert contents(scratch.root / "generated") == before


def test_the_schemas_go_when_they_are_not_needed(scratch):
    for text, files in [("output: {a: string}", ["__init__.py", "_schemas.py"]), ("description: A.", ["__init__.py"])]:
        scratch.spec("a", text)
        assert scratch.build() == []
        assert sorted(contents(scratch.root / "generated/a")) == files


@pytest.mark.parametrize("link", ["generated", "generated/a"])
def test_nothing_is_written_through_a_link_out_of_the_project(scratch, tmp_path_factory, link):
    outside = tmp_path_factory.mktemp("outside")
    scratch.spec("a", "description: A.")
    (scratch.root / link).parent.mkdir(exist_ok=True)
    (scratch.root / link).symlink_to(outside)
    assert [found["code"] for found in scratch.build()] == ["cannot-write"]
    assert contents(outside) == {}


def test_specs_survive_sharing_a_folder_with_the_output(scratch):
    scratch.write("agentc.toml", 'generated = "specs"')
    scratch.write("specs/a/notes.md", "mine")
    spec = scratch.spec("a", "description: A.")
    scratch.build()
    spec.rename(spec.with_name("_a.yaml"))
    scratch.build()
    assert contents(scratch.root / "specs").keys() == {"__init__.py", "ruff.toml", "_a.yaml", "a", "a/notes.md"}
