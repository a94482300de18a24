"""Loaded specs through check, lower and emit."""

from collections.abc import Collection

from agentc_compiler.check.agent import check_agent
from agentc_compiler.check.codes import DUPLICATE_AGENT
from agentc_compiler.check.fit import check_fit
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.agent import emit_agent
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.shared import emit_shared
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.codes import TOO_LARGE
from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project
from agentc_compiler.lower.agent import lower_agent
from agentc_compiler.lower.module import lower_module


def compile_specs(
    specs: dict[str, AgentSpec], flawed: Collection[str], project: Project, files: Files, report: Report
) -> tuple[dict[str, EmittedModule | None], list[EmittedModule]]:
    """Each spec's module, or None if it has errors, and the modules of the shared files."""
    refused = {*flawed, *_report_clashes(specs, report)}
    surroundings = Surroundings(project, files)
    shared = SharedFiles(surroundings)
    agents = {
        path: _compile(spec, surroundings, shared, report, emit=path not in refused) for path, spec in specs.items()
    }
    return agents, [emit_shared(lower_module(checked, checked.spec)) for checked in shared.valid()]


def _compile(
    spec: AgentSpec, surroundings: Surroundings, shared: SharedFiles, report: Report, *, emit: bool
) -> EmittedModule | None:
    errors = report.error_count
    try:
        checked = check_agent(spec, surroundings, shared, report)
        if not emit or report.error_count > errors:
            return None
        agent = lower_agent(checked)
        check_fit(agent, spec, report)
        return emit_agent(agent) if report.error_count == errors else None
    except RecursionError:
        message = "this spec's types or imports lead into each other too deeply to follow"
        report.error(TOO_LARGE, spec.span().file.span(), message, "shorten the chain")
        return None


def _report_clashes(specs: dict[str, AgentSpec], report: Report) -> set[str]:
    # Folded, because many file systems do not tell capitals apart.
    by_module: dict[str, list[str]] = {}
    for path, spec in specs.items():
        by_module.setdefault(spec.names[1].casefold(), []).append(path)
    clashing = {path: paths for paths in by_module.values() if len(paths) > 1 for path in paths}
    for path, paths in clashing.items():
        spec, other = specs[path], paths[path == paths[0]]
        span = spec.name.span if spec.name else spec.span().file.span()
        message = f"this spec and {other} would both become the module '{spec.names[1]}'"
        report.error(DUPLICATE_AGENT, span, message, "give one of them another 'name'")
    return set(clashing)
