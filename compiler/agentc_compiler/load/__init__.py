"""Stage 1: files to spec models, each value with its position."""

from typing import TypeVar

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.files import Files
from agentc_compiler.load.module_spec import ModuleSpec
from agentc_compiler.load.sections import read_section
from agentc_compiler.load.yaml import parse_yaml
from agentc_compiler.source import SourceFile

S = TypeVar("S", bound=ModuleSpec)


def load_spec(kind: type[S], file: SourceFile, report: Report, name: str = "") -> S | None:
    """As much of the file as can be read. Messages call it `name`."""
    node = parse_yaml(file, report)
    return read_section(kind, node, report, name) if node else None


def load_agent(path: str, files: Files, report: Report) -> AgentSpec | None:
    try:
        return load_spec(AgentSpec, files.read(path), report)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return None
