"""Loaded specs through check, lower and emit."""

from collections.abc import Mapping

from agentc_compiler.check.agents import Agents
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit import check_fit
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.agent import emit_agent
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.shared import emit_shared
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project
from agentc_compiler.lower.agent import lower_agent
from agentc_compiler.lower.module import lower_module


def compile_specs(
    specs: dict[str, AgentSpec], reports: dict[str, Report], project: Project, files: Files, unloaded: Mapping[str, str]
) -> tuple[list[EmittedModule], list[EmittedModule]]:
    """The modules of the specs that have no errors, each after those that it calls, and those of the shared files."""
    modules = []

    def finish(checked: CheckedAgent, report: Report) -> None:
        agent = lower_agent(checked)
        check_fit(agent, checked, report)
        if not report.error_count:
            modules.append(emit_agent(agent))

    agents = Agents(specs, reports, project, files, finish, unloaded=unloaded)
    for path in [*specs]:
        agents.check(path)
    return modules, [emit_shared(lower_module(checked, checked.spec)) for checked in agents.shared.valid()]
