"""Specs to generated text, in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.load import load_spec
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project


@dataclass
class Compilation:
    agents: list[EmittedModule] = field(default_factory=list)
    shared: list[EmittedModule] = field(default_factory=list)
    broken: dict[str, str | None] = field(default_factory=dict)
    """The specs that have errors, by path, each with its module's name if that could be read."""
    errors: dict[str, list[Diagnostic]] = field(default_factory=dict)
    """What stops each of them, which may lie in a file that it uses."""

    @property
    def modules(self) -> list[EmittedModule]:
        """Each after those that it imports."""
        return [*self.shared, *self.agents]


def compile_project(project: Project, report: Report, drafts: Mapping[str, str] | None = None) -> Compilation:
    files, compilation = Files(project.root, drafts), Compilation()
    specs, reports = load_specs(project, files)
    if specs:
        # The later stages take a while to import, which a refusal need not wait for.
        from agentc_compiler.build.stages import compile_specs

        compilation.agents, compilation.shared = compile_specs(specs, reports, project, files)
    for path, own in reports.items():
        report.include(own)
        if own.error_count:
            compilation.broken[path] = specs[path].names[1] if path in specs else None
            compilation.errors[path] = [found for found in own.diagnostics if found.severity == "error"]
    return compilation


def load_specs(project: Project, files: Files) -> tuple[dict[str, AgentSpec], dict[str, Report]]:
    """By their paths, the specs that can be read, and a report for every one."""
    reports = {path: Report() for path in project.spec_paths()}
    return {path: spec for path, own in reports.items() if (spec := _load(path, files, own))}, reports


def _load(path: str, files: Files, report: Report) -> AgentSpec | None:
    try:
        return load_spec(AgentSpec, files.read(path), report)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return None
