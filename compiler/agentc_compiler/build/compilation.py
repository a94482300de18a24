"""Specs to generated text, in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.load import load_agent
from agentc_compiler.project.tree import FileTree
from agentc_compiler.spec.agent import AgentSpec


@dataclass
class Compilation:
    agents: list[EmittedModule] = field(default_factory=list)
    shared: list[EmittedModule] = field(default_factory=list)
    broken: dict[str, str | None] = field(default_factory=dict)
    """The specs that have errors, by path, each with its module's name if that could be read."""
    reports: dict[str, Report] = field(default_factory=dict)
    """What was found in each spec, or in a file that it uses."""

    @property
    def modules(self) -> list[EmittedModule]:
        """Each after those that it imports."""
        return [*self.shared, *(part for agent in self.agents for part in (*agent.local_agents, agent))]

    @property
    def errors(self) -> dict[str, list[Diagnostic]]:
        """What stops each broken spec."""
        found = {path: self.reports[path].diagnostics for path in self.broken}
        return {path: [each for each in own if each.severity == "error"] for path, own in found.items()}


def compile_project(project: Project, report: Report, drafts: Mapping[str, str] | None = None) -> Compilation:
    project = replace(project, overlay=FileTree(project.root, drafts)) if drafts else project
    files = Files(project.tree)
    compilation = compile_loaded(project, files, *load_specs(project.spec_paths(), files), unloaded={})
    for own in compilation.reports.values():
        report.include(own)
    return compilation


def compile_loaded(
    project: Project, files: Files, specs: dict[str, AgentSpec], reports: dict[str, Report], unloaded: Mapping[str, str]
) -> Compilation:
    """`unloaded` has the modules of the other specs, by path. Those that these call are compiled too."""
    compilation = Compilation(reports=reports)
    if specs:
        # The later stages take a while to import, which a refusal need not wait for.
        from agentc_compiler.build.stages import compile_specs

        compilation.agents, compilation.shared = compile_specs(specs, reports, project, files, unloaded)
    for path, own in reports.items():
        if own.error_count:
            compilation.broken[path] = specs[path].names[1] if path in specs else None
    return compilation


def load_specs(paths: Iterable[str], files: Files) -> tuple[dict[str, AgentSpec], dict[str, Report]]:
    """By their paths, the specs that can be read, and a report for every one."""
    reports = {path: Report() for path in paths}
    return {path: spec for path, own in reports.items() if (spec := load_agent(path, files, own))}, reports
