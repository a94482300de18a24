"""Runs mypy, which reads the project's code and never runs it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from agentc_compiler.project.layout import Project

# The project's own mypy settings could weaken the check, and its plugins are code. Its modules are not ours to judge.
_OPTIONS = ("--strict", "--config-file=", "--follow-imports=silent", "--explicit-package-bases", "--output=json")


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    code: str
    message: str


def run_mypy(project: Project, paths: list[str]) -> list[Finding]:
    environment = {
        "MYPY_CACHE_DIR": str(project.root / ".agentc" / "mypy"),
        **os.environ,
        "MYPYPATH": os.pathsep.join(map(str, project.import_roots)),
        "PYTHONUTF8": "1",
    }
    # -P keeps a project's own `mypy.py` or `typing.py` from being imported.
    command = [sys.executable, "-P", "-m", "mypy", *_OPTIONS, "--", *paths]
    done = subprocess.run(
        command, cwd=project.root, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    records = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    findings = [
        Finding(Path(r["file"]).as_posix(), r["line"], r["code"] or "", r["message"])
        for r in records
        if r["severity"] == "error"
    ]
    if done.returncode and not findings:
        return [Finding(paths[0], 1, "", (done.stderr + done.stdout).strip()[-500:])]
    return findings
