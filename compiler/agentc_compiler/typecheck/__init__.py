"""Stage 5: mypy over the output, with each finding reported at the line of the spec that caused it."""

from collections.abc import Sequence

from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.agent import AgentModule
from agentc_compiler.load.project import Project
from agentc_compiler.typecheck.findings import explain, report_circular_imports
from agentc_compiler.typecheck.mypy import run_mypy


def typecheck(project: Project, modules: Sequence[AgentModule], report: Report) -> None:
    by_path = {f"{project.generated}/{module.path}": module for module in modules}
    if not by_path:
        return
    for finding in run_mypy(project, list(by_path)):
        report.add(explain(finding, by_path.get(finding.file), project))
    for module in modules:
        report_circular_imports(module.agent, project, report)
