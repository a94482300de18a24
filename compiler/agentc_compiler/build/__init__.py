"""Takes a project through the stages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from agentc_compiler.build.compilation import Compilation, compile_project
from agentc_compiler.build.memory import Memory
from agentc_compiler.build.output_folder import OutputFolder, generated_files
from agentc_compiler.build.rebuild import rebuild
from agentc_compiler.build.serve_settings import serve_mistakes
from agentc_compiler.build.staging import one_build_at_a_time
from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project

__all__ = ["Compilation", "Outcome", "Project", "build", "check", "compile_project"]

CheckRows: TypeAlias = Callable[[Project, Agent], list[Diagnostic]]
"""Finds the mistakes in the files of an agent's evals, whose readers are no part of the compiler."""


@dataclass(frozen=True)
class Outcome:
    compilation: Compilation
    diagnostics: list[Diagnostic]
    changed: int = 0
    """The number of files written or removed."""
    kept: dict[str, str] = field(default_factory=dict)
    """The modules of the specs that did not have to be compiled, by path."""


def build(project: Project, *, with_mypy: bool, check_rows: CheckRows | None = None) -> Outcome:
    report, files = Report(), Files(project.tree)
    with one_build_at_a_time(project.root):
        memory, paths, found = Memory(project), project.spec_paths(), generated_files(project)
        unchanged = memory.unchanged(paths, found)
        if with_mypy:  # A finding about the user's code is explained from the spec.
            unchanged = {path: entry for path, entry in unchanged.items() if not entry.uses_python}
        if check_rows:
            unchanged = {path: entry for path, entry in unchanged.items() if not entry.has_unchecked_rows}
        done = rebuild(project, files, paths, unchanged)
        for own in done.compilation.reports.values():
            report.include(own)
        report.extend(warning for entry in done.kept.values() for warning in entry.diagnostics(files))
        report.extend(serve_mistakes(project, done.compilation, done.kept.values()))
        kept_files = {file for entry in done.kept.values() for file in entry.outputs}
        folder = OutputFolder(project, done.compilation, found, kept_files)
        changed = folder.update(report)
        memory.store(done.kept, done.compilation, files, _unchecked_rows(project, done.compilation, check_rows, report))
    if with_mypy:
        _typecheck(project, folder, sorted(kept_files), report)
    return Outcome(done.compilation, report.diagnostics, changed, {path: e.module for path, e in done.kept.items()})


def check(project: Project, check_rows: CheckRows | None = None) -> Outcome:
    """Like a build, but what would change is reported instead. As the gate, it trusts no earlier build."""
    report = Report()
    compilation = compile_project(project, report)
    report.extend(serve_mistakes(project, compilation))
    folder = OutputFolder(project, compilation, generated_files(project))
    folder.report_stale(report)
    _unchecked_rows(project, compilation, check_rows, report)
    _typecheck(project, folder, [], report)
    return Outcome(compilation, report.diagnostics)


def _unchecked_rows(project: Project, compilation: Compilation, check: CheckRows | None, report: Report) -> set[str]:
    """Checks the rows of evals, and gives the specs that a later build has to look at again."""
    unchecked = set()
    for agent in (module.source for module in compilation.agents):
        if isinstance(agent, Agent) and agent.evals:
            report.extend(found := check(project, agent) if check else [])
            if found or not check:
                unchecked.add(agent.span.file.path)
    return unchecked


def _typecheck(project: Project, folder: OutputFolder, kept: list[str], report: Report) -> None:
    if (modules := folder.current_modules()) or kept:
        from agentc_compiler.typecheck import typecheck  # As slow to import as the stages before it.

        typecheck(project, modules, kept, report)
