"""Specs to generated text, in memory."""

from dataclasses import dataclass, field

from agentc_compiler.check.agent import agent_names, check_agent
from agentc_compiler.check.codes import DUPLICATE_AGENT
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.emit.agent import emit_agent
from agentc_compiler.emit.shared import emit_shared
from agentc_compiler.emit.writer import EmittedModule
from agentc_compiler.load import load_spec
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.codes import TOO_LARGE
from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project
from agentc_compiler.lower.agent import lower_agent
from agentc_compiler.lower.module import lower_module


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
            compilation.broken[path] = agent_names(spec)[1] if spec else None
    clashing = _report_clashes(specs, report)
    shared = SharedFiles(project, files)
    for path, spec in specs.items():
        module = _compile(spec, files, shared, report, emit=path not in compilation.broken and path not in clashing)
        if module:
            compilation.agents.append(module)
        else:
            compilation.broken[path] = agent_names(spec)[1]
    compilation.shared = [emit_shared(lower_module(checked, checked.spec)) for checked in shared.valid()]
    return compilation


def _load(path: str, files: Files, report: Report) -> AgentSpec | None:
    try:
        return load_spec(AgentSpec, files.read(path), report)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return None


def _compile(spec: AgentSpec, files: Files, shared: SharedFiles, report: Report, *, emit: bool) -> EmittedModule | None:
    errors = report.error_count
    try:
        checked = check_agent(spec, files, shared, report)
        return emit_agent(lower_agent(checked)) if emit and report.error_count == errors else None
    except RecursionError:
        message = "this spec's types or imports lead into each other too deeply to follow"
        report.error(TOO_LARGE, spec.span().file.span(), message, "shorten the chain")
        return None


def _report_clashes(specs: dict[str, AgentSpec], report: Report) -> set[str]:
    # Folded, because many file systems do not tell capitals apart.
    by_module: dict[str, list[str]] = {}
    for path, spec in specs.items():
        by_module.setdefault(agent_names(spec)[1].casefold(), []).append(path)
    clashing = {path: paths for paths in by_module.values() if len(paths) > 1 for path in paths}
    for path, paths in clashing.items():
        spec, other = specs[path], paths[path == paths[0]]
        span = spec.name.span if spec.name else spec.span().file.span()
        message = f"this spec and {other} would both become the module '{agent_names(spec)[1]}'"
        report.error(DUPLICATE_AGENT, span, message, "give one of them another 'name'")
    return set(clashing)
