"""The names that agents go by, and whether another is free."""

import re
from pathlib import PurePosixPath
from unicodedata import normalize

from agentc_commands.playground.refusal import Refusal
from agentc_compiler.diagnostics import Report
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.load import load_agent
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.agent import AgentSpec

_LONGEST = 50
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def spec_at(project: Project, path: str) -> AgentSpec | None:
    """None if it is too broken to be read."""
    return load_agent(path, Files(project.tree), Report())


def module_of(project: Project, path: str) -> str:
    spec = spec_at(project, path)
    return spec.names[1] if spec else module_for(PurePosixPath(path).stem)


def module_for(name: str) -> str:
    return legal_name(name, "agent")


def check_name(name: str) -> None:
    if not (name[:1].isalpha() and name.replace("-", "_").isidentifier()):
        raise Refusal("Start with a letter, and use only letters, digits, _ and -.")
    if len(name) > _LONGEST:
        raise Refusal(f"Use at most {_LONGEST} characters.")
    if _RESERVED_ON_WINDOWS.fullmatch(module_for(name)):
        raise Refusal(f"Windows allows no file called '{name}'. Choose another name.")


def check_free(project: Project, path: str, module: str, *, apart_from: str | None = None) -> None:
    """Refuses an agent that would share its file or its module with another, on any file system."""
    for other in project.spec_paths():
        if other == apart_from:
            continue
        if _folded(other) == _folded(path):
            raise Refusal(f"There is {other} already. Choose another name.", 409)
        if module_of(project, other).casefold() == module.casefold():
            raise Refusal(f"The agent in {other} has this name, or one that differs too little from it.", 409)


def _folded(path: str) -> str:
    return normalize("NFC", path.rpartition(".")[0]).casefold()
