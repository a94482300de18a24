"""Specs to generated text, in memory."""

from dataclasses import dataclass, field

from agentc_compiler.check.agent import agent_names, check_agent
from agentc_compiler.check.codes import DUPLICATE_AGENT
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.agent import AgentModule, emit_agent
from agentc_compiler.load import load_spec
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.codes import TOO_LARGE
from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project
from agentc_compiler.lower.agent import lower


@dataclass
class Compilation:
    modules: list[AgentModule] = field(default_factory=list)
    broken: dict[str, str | None] = field(default_factory=dict)
    """The specs that have errors, by path, each with its module's name if that could be read."""


def compile_project(project: Project, report: Report) -> Compilation:
    files, compilation = Files(project.root), Compilation()
    specs: dict[str, AgentSpec] = {}
    for path in project.spec_paths():
        errors = report.error_count
        if spec := load_spec(path, files, report):
            specs[path] = spec
        if report.error_count > errors:
            compilation.broken[path] = agent_names(spec)[1] if spec else None
    clashing = _report_clashes(specs, report)
    for path, spec in specs.items():
        module = _compile(spec, files, report, emit=path not in compilation.broken and path not in clashing)
        if module:
            compilation.modules.append(module)
        else:
            compilation.broken[path] = agent_names(spec)[1]
    return compilation


def _compile(spec: AgentSpec, files: Files, report: Report, *, emit: bool) -> AgentModule | None:
    errors = report.error_count
    try:
        checked = check_agent(spec, files, report)
        return emit_agent(lower(checked)) if emit and report.error_count == errors else None
    except RecursionError:
        message = "this spec's types lead into each other too deeply to follow"
        report.error(TOO_LARGE, spec.span().file.span(), message, "shorten the chain of types that name one another")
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
