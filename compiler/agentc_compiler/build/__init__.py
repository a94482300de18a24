"""Takes a project through the stages."""

from dataclasses import dataclass

from agentc_compiler.build.compilation import Compilation, compile_project
from agentc_compiler.build.output_folder import OutputFolder
from agentc_compiler.build.staging import one_build_at_a_time
from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.load.project import Project


@dataclass(frozen=True)
class Outcome:
    compilation: Compilation
    diagnostics: list[Diagnostic]
    changed: int = 0
    """The number of files written or removed."""


def build(project: Project, *, with_mypy: bool) -> Outcome:
    report = Report()
    with one_build_at_a_time(project.root):
        compilation = compile_project(project, report)
        folder = OutputFolder(project, compilation)
        changed = folder.update(report)
    if with_mypy:
        _typecheck(project, folder, report)
    return Outcome(compilation, report.diagnostics, changed)


def check(project: Project) -> Outcome:
    """Like a build, but what would change is reported instead."""
    report = Report()
    compilation = compile_project(project, report)
    folder = OutputFolder(project, compilation)
    folder.report_stale(report)
    _typecheck(project, folder, report)
    return Outcome(compilation, report.diagnostics)


def _typecheck(project: Project, folder: OutputFolder, report: Report) -> None:
    if modules := folder.current_modules():
        from agentc_compiler.typecheck import typecheck  # As slow to import as the stages before it.

        typecheck(project, modules, report)
