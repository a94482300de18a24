"""Tries a change on the compiler before it is made."""

import re
from collections.abc import Collection, Mapping
from uuid import uuid4

from agentc_commands.playground.agents.names import module_of
from agentc_compiler.analysis import Analysis, Diagnostic
from agentc_compiler.project.layout import Project


def new_errors(analysis: Analysis, path: str, moved_to: str | None, texts: Mapping[str, str]) -> list[Diagnostic]:
    """Of moving or removing a spec, and giving files these texts. `analysis` keeps the change, as drafts."""
    known = {(found.code.name, found.span.file.path, found.span.line) for found in analysis.diagnostics()}
    known |= {(code, moved_to, line) for code, file, line in known if file == path and moved_to}
    analysis.edit(path, f"name: gone_{uuid4().hex}\n")  # No draft removes a file, but nothing refers to this one.
    for each, text in texts.items():
        analysis.edit(each, text)
    errors = (found for found in analysis.diagnostics() if found.severity == "error" and found.span.file.path != path)
    return [found for found in errors if (found.code.name, found.span.file.path, found.span.line) not in known]


def unsure(analysis: Analysis, project: Project, path: str, sure: Collection[str]) -> list[str]:
    """Further files that hold the agent's name, and have errors behind which a use of it may hide."""
    word = re.compile(r"\b{}\b".format(r"[\W_]+".join(map(re.escape, module_of(project, path).strip("_").split("_")))))
    broken = (found.span.file for found in analysis.diagnostics() if found.severity == "error")
    return sorted({file.path for file in broken if word.search(file.text)} - {path, *sure})
