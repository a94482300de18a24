"""The first spec of a new agent."""

import json

from agentc_commands.playground.agents.names import check_free, check_name, module_for
from agentc_commands.playground.folder import SpecsFolder
from agentc_compiler.project.layout import Project


def create(project: Project, name: str, model: str) -> str:
    """Gives its path."""
    check_name(name)
    path = f"{project.specs}/{name}.yaml"
    check_free(project, path, module_for(name))
    text = f"model: {json.dumps(model, ensure_ascii=False)}\ninstructions: |\n  You are a helpful assistant.\n"
    SpecsFolder(project).write(path, text, None)
    return path
