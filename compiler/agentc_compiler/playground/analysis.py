"""What the compiler says of the project, with the text that is being typed. None of the user's code runs."""

from collections.abc import Mapping
from dataclasses import asdict

from agentc_compiler.build.compilation import compile_project
from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.load.project import Project
from agentc_compiler.playground.forms import forms
from agentc_compiler.playground.picture import picture


def analyse(project: Project, drafts: Mapping[str, str]) -> dict[str, object]:
    report = Report()
    compilation = compile_project(project, report, drafts)
    agents = {module.source.module: module.source for module in compilation.agents if isinstance(module.source, Agent)}
    built = {
        module.source.span.file.path: {
            "model": agent.models[0].id,
            "forms": forms(agent),
            "picture": asdict(picture(agent, agents)),
            "code": {"path": f"{project.generated}/{module.path}", "text": module.text},
        }
        for module in compilation.agents
        if (agent := agents.get(module.source.module))
    }
    return {"diagnostics": [_record(found) for found in report.diagnostics], "agents": built}


def _record(found: Diagnostic) -> dict[str, object]:
    span = found.span
    return {
        "file": span.file.path,
        "line": span.line,
        "from": _in_utf16(span.file.text, span.start),
        "to": _in_utf16(span.file.text, span.end),
        "severity": found.severity,
        "code": found.code.name,
        "message": found.message,
        "help": found.help,
    }


def _in_utf16(text: str, offset: int) -> int:
    """JavaScript counts an emoji as two."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2
