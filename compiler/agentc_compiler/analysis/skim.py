"""A spec's name and imports, without the time that reading all of it takes."""

import re

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.project.files import Files
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.reading.sections import declared_keys, read_section
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.syntax.nodes import Mapping
from agentc_compiler.syntax.yaml import parse_yaml

_TOP_LINE = re.compile(r"^(?=[^\s#])(?!- )", re.MULTILINE)
_KEY = re.compile(r"(\w+):\s")
_WANTED = ("name", "imports")


def skim(path: str, files: Files) -> AgentSpec | None:
    """With only those two keys. None unless each key at the top is plainly one of a spec."""
    try:
        text = files.read(path).text
    except Mistake:
        return None
    before, *parts = _TOP_LINE.split(text)
    keys = [found[1] if (found := _KEY.match(part)) else "" for part in parts]
    known = declared_keys(AgentSpec).keys() | declared_keys(WorkflowSpec).keys()
    if not keys or not known >= {*keys} or re.sub("#.*", "", before).strip():
        return None
    file = SourceFile(path, "".join(part for key, part in zip(keys, parts, strict=True) if key in _WANTED))
    report = Report()
    node = parse_yaml(file, report) if file.text else Mapping({}, {}, file.span())
    spec = read_section(AgentSpec, node, Report()) if node and not report.error_count else None
    return spec if spec and all(getattr(spec, key) for key in _WANTED if key in keys) else None
