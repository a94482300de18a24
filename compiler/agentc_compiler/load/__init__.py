"""Stage 1: files to spec models, each value with its position."""

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.files import Files
from agentc_compiler.load.sections import read_section
from agentc_compiler.load.yaml import parse_yaml


def load_spec(path: str, files: Files, report: Report) -> AgentSpec | None:
    """As much of the spec as can be read."""
    try:
        node = parse_yaml(files.read(path), report)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return None
    return read_section(AgentSpec, node, report) if node else None
