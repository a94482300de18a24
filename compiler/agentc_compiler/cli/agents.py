"""Finds an agent by name, builds it if it is stale, and imports it."""

import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from agentc_compiler.build import build
from agentc_compiler.build.codes import CANNOT_WRITE
from agentc_compiler.cli.reporting import find_project, show
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir import agent as ir
from agentc_compiler.load.project import Project
from agentc_compiler.names import legal_name
from agentc_runtime import Agent


@dataclass(frozen=True)
class LoadedAgent:
    agent: Agent[Any, Any]
    source: ir.Agent


def load_agent(name: str) -> LoadedAgent:
    """`name` is the agent's, its module's, or the path of its spec."""
    project = find_project()
    outcome = build(project, with_mypy=False)
    broken = {
        path: module or legal_name(Path(path).stem, "agent") for path, module in outcome.compilation.broken.items()
    }
    modules = {module.source.span.file.path: module.source.module for module in outcome.compilation.agents} | broken
    path = _spec_called(name, modules, project)
    others = modules.keys() - {path}
    unwritten = [found for found in outcome.diagnostics if found.code is CANNOT_WRITE]
    if own := outcome.compilation.errors.get(path) or [
        found for found in unwritten if found.span.file.path not in others
    ]:
        show(own, err=True)
        raise click.ClickException(f"{path} does not build.")
    sys.path[:0] = map(str, project.import_roots)
    try:
        agent: Agent[Any, Any] = importlib.import_module(f"{project.package}.{modules[path]}").agent
    except Exception as error:
        raise click.ClickException(f"The agent cannot be imported: {error}. Run 'agentc build' to see why.") from error
    source = next(module.source for module in outcome.compilation.agents if module.source.module == modules[path])
    assert isinstance(source, ir.Agent)
    return LoadedAgent(agent, source)


def _spec_called(name: str, modules: dict[str, str], project: Project) -> str:
    for path, module in modules.items():
        if module == legal_name(name, "agent") or project.root / path == Path(name).resolve():
            return path
    help = suggestion(name, sorted(modules.values()), f"add a spec to {project.specs}/")
    raise click.UsageError(f"There is no agent '{name}': {help}")
