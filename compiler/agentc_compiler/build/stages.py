"""Loaded specs through check, lower and emit."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from agentc_compiler.check.agents import Agents
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit import check_fit
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.agent import emit_agent
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.formatting import formatted
from agentc_compiler.emit.shared import emit_shared
from agentc_compiler.lower.agent import lower_agent
from agentc_compiler.lower.module import lower_module
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.agent import AgentSpec


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Nearly all that a build makes stays in use, and looking through it again and again slows a large one."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collecting_seldom()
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
    # One in a circle of handoffs may have been finished before a mistake was found in another.
    modules = [module for module in modules if not agents.reports[module.source.span.file.path].error_count]
    shared = [emit_shared(lower_module(checked, checked.spec)) for checked in agents.shared.valid()]
    done = formatted([*modules, *shared])
    return done[: len(modules)], done[len(modules) :]
