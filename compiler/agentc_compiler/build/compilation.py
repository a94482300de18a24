"""Specs to generated text, in memory."""

from dataclasses import dataclass, field

from agentc_compiler.diagnostics import Mistake, Report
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

    @property
    def modules(self) -> list[EmittedModule]:
        """Each after those that it imports."""
        return [*self.shared, *self.agents]


def compile_project(project: Project, report: Report) -> Compilation:
    files, compilation = Files(project.root), Compilation()
    specs: dict[str, AgentSpec] = {}
    for path in project.spec_paths():
        errors = report.error_count
        if spec := _load(path, files, report):
            specs[path] = spec
        if report.error_count > errors:
            compilation.broken[path] = None
    if not specs:
        return compilation
    # The later stages take a while to import, which a refusal need not wait for.
    from agentc_compiler.build.stages import compile_specs

    agents, compilation.shared = compile_specs(specs, compilation.broken, project, files, report)
    compilation.agents = [module for module in agents.values() if module]
    compilation.broken |= {path: specs[path].names[1] for path, module in agents.items() if not module}
    return compilation


def _load(path: str, files: Files, report: Report) -> AgentSpec | None:
    try:
        return load_spec(AgentSpec, files.read(path), report)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return None
