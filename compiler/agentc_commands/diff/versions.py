"""The two sides of a comparison."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from agentc_commands.diff.places import Places
from agentc_commands.diff.texts import Text, text_of
from agentc_compiler.build.compilation import compile_project
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.address import Address
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.python import Function, PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project


class Version:
    """A project, compiled."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.compilation = compile_project(project, Report())
        self.files = Files(project.tree)
        modules = [module.source for module in self.compilation.modules]
        self.agents = {module.module: module for module in modules if isinstance(module, Agent)}
        self.shared = {module.module: module for module in modules if not isinstance(module, Agent)}
        self.owners = {local.module: agent for agent in self.agents.values() for local in agent.local_agents}
        """The workflow of each agent that one defines in its file."""
        self.places = Places(modules)

    def plain(self, part: object) -> object:
        """Any part of the intermediate form, as data that leaves out where and in which key order it was written."""
        match part:
            case Compiled():
                return text_of(part, self.files)
            case Address(source=source, base=base, rest=rest):
                return Text(source, [piece and piece.body for piece in (base, rest)])
            case PythonReference():
                return str(part)
            case dict():
                return {name: self.plain(item) for name, item in part.items()}
            case tuple() if part and all(isinstance(item, tuple) and len(item) == 2 for item in part):
                return self.plain(dict(part))
            case tuple() | list():
                return [self.plain(item) for item in part]
            case Function():
                return self.rest(part, "parameters", "returns")  # They follow from types that are compared.
        return self.rest(part) if is_dataclass(part) else part

    def rest(self, part: Any, *but: str) -> dict[str, object]:
        """The fields that are not named. A field that the intermediate form gains is thus compared from the start."""
        return {f.name: self.plain(getattr(part, f.name)) for f in fields(part) if f.compare and f.name not in but}


@dataclass(frozen=True)
class Side:
    """An agent in one version."""

    version: Version
    agent: Agent
