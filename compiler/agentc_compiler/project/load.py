"""Stage 1: files to spec models, each value with its position."""

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.project.files import Files
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.misindentation import load_spec


def load_agent(path: str, files: Files, report: Report) -> AgentSpec | None:
    try:
        return load_spec(AgentSpec, files.read(path), report)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return None
