"""Moves an agent's spec and recordings out of the project, to where they can be fetched back."""

from contextlib import ExitStack
from datetime import datetime
from pathlib import PurePosixPath
from uuid import uuid4

from agentc_commands.playground.agents.names import check_free, module_of
from agentc_commands.playground.agents.rehearsal import new_errors, unsure
from agentc_commands.playground.folder import SpecsFolder
from agentc_commands.playground.refusal import Refusal
from agentc_commands.testing.recording import recordings_folder
from agentc_compiler.analysis import Analysis
from agentc_compiler.project.layout import Project

_BIN = ".agentc/deleted"


def users(analysis: Analysis, project: Project, path: str) -> dict[str, list[str]]:
    """The files that would have errors without this spec, and those of which the compiler cannot tell."""
    sure = sorted({found.span.file.path for found in new_errors(analysis, path, None, {})})
    return {"users": sure, "unsure": unsure(analysis, project, path, sure)}


def delete(project: Project, path: str) -> str:
    """Gives the folder that now has the files, under their paths from the project's root."""
    kept_in = f"{_BIN}/{datetime.now().astimezone():%Y-%m-%d-%H%M%S}-{uuid4().hex[:6]}"
    module = module_of(project, path)
    # Of two agents that clash, the one that stays may be the owner of the recordings.
    is_shared = any(module_of(project, other) == module for other in project.spec_paths() if other != path)
    _move(project, [path] if is_shared else [path, recordings_folder(project, module)], ".", kept_in)
    return kept_in


def restore(project: Project, path: str, kept_in: str) -> None:
    folder = PurePosixPath(kept_in)
    if str(folder.parent) != _BIN or not folder.name[:1].isdigit() or not project.tree.is_file(f"{kept_in}/{path}"):
        raise Refusal(f"{kept_in} does not have {path}.", 404)
    module = module_of(project, f"{kept_in}/{path}")
    check_free(project, path, module)
    _move(project, [path, recordings_folder(project, module)], kept_in, ".")


def _move(project: Project, paths: list[str], source: str, target: str) -> None:
    """All that exist, or none."""
    folder = SpecsFolder(project)
    with ExitStack() as undo:
        for path in paths:
            old, new = str(PurePosixPath(source, path)), str(PurePosixPath(target, path))
            if project.tree.exists(old):
                folder.move(old, new)
                undo.callback(folder.move, new, old)
        undo.pop_all()
