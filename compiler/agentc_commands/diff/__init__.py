"""Compares a project's agents with those of a git revision, by their intermediate form."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agentc_commands.diff import git
from agentc_commands.diff.changes import Change, Review, quote
from agentc_commands.diff.git import GitError
from agentc_commands.diff.project import project_changes
from agentc_commands.diff.versions import Version
from agentc_compiler.diagnostics import Diagnostic, Mistake
from agentc_compiler.project.layout import Project

__all__ = ["DoesNotBuild", "GitError", "Review", "compare", "project_in"]


class DoesNotBuild(Exception):
    """The specs in the working tree have errors."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__("the specs do not build")
        self.diagnostics = diagnostics


def compare(project: Project, ref: str) -> Review:
    """Raises `GitError` and `DoesNotBuild`."""
    folder = git.folder_in_repository(project.root)
    with TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        git.export(project.root, ref, root)
        new = Version(project)
        if errors := [error for found in new.compilation.errors.values() for error in found]:
            raise DoesNotBuild(list(dict.fromkeys(errors)))
        try:
            earlier = project_in(root)
        except Mistake as mistake:
            words = f"The configuration was not valid at the revision, so nothing is compared: {quote(mistake)}."
            return Review(ref, folder, [Change("note", mistake.diagnostic.span.file.span(), words)])
        return Review(ref, folder, project_changes(Version(earlier), new))


def project_in(root: Path) -> Project:
    """No folder around it counts. Nor can a copy tell which installed modules are the project's own."""
    project = Project.configured(root) or Project(root)
    return replace(project, policy=replace(project.policy, python=("*",)))
