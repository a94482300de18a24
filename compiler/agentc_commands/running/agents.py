"""Builds a project if it is stale, finds its agents by name, and imports them."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentc_compiler.build import build
from agentc_compiler.build.codes import CANNOT_WRITE
from agentc_compiler.build.compilation import compile_loaded, load_specs
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir import agent as ir
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.python.names import legal_name
from agentc_runtime import Agent


@dataclass(frozen=True)
class LoadedAgent:
    agent: Agent[Any, Any]
    source: ir.Agent
    module: str
    """The generated module's full name."""

    def sibling(self, module: str) -> str:
        """The full name of another module of the same package."""
        return f"{self.module.rpartition('.')[0]}.{module}"


class UnknownAgent(LookupError):
    pass


class NotRunnable(Exception):
    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


class BuiltProject:
    """Python imports a module once, so after an edit only a new process gets the new agent."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._outcome = build(project, with_mypy=False)
        compilation = self._outcome.compilation
        sources = (module.source for module in compilation.agents)
        self._sources = {source.span.file.path: source for source in sources if isinstance(source, ir.Agent)}
        self._modules = self._outcome.kept | {path: source.module for path, source in self._sources.items()}
        for path, module in compilation.broken.items():
            self._modules[path] = module or legal_name(Path(path).stem, "agent")

    @property
    def paths(self) -> list[str]:
        """Of all specs, broken ones too."""
        return sorted(self._modules)

    def path_of(self, name: str) -> str:
        """`name` is the agent's, its module's, or the path of its spec."""
        for path, module in self._modules.items():
            if module == legal_name(name, "agent") or self.project.root / path == Path(name).resolve():
                return path
        help = suggestion(name, sorted(self._modules.values()), f"add a spec to {self.project.specs}/")
        raise UnknownAgent(f"There is no agent '{name}': {help}")

    def source(self, path: str) -> ir.Agent | None:
        """None if the spec does not build. One that the build could leave out is compiled only now."""
        if path in self._outcome.kept and path not in self._sources:
            files = Files(self.project.tree)
            for module in compile_loaded(self.project, files, *load_specs([path], files), self._modules).agents:
                assert isinstance(module.source, ir.Agent)
                self._sources[module.source.span.file.path] = module.source
        return self._sources.get(path)

    def warnings(self, path: str) -> list[Diagnostic]:
        return [d for d in self._outcome.diagnostics if d.severity == "warning" and d.span.file.path == path]

    def load(self, path: str) -> LoadedAgent:
        others = self._modules.keys() - {path}
        unwritten = [d for d in self._outcome.diagnostics if d.code is CANNOT_WRITE and d.span.file.path not in others]
        errors, source = self._outcome.compilation.errors.get(path) or unwritten, self.source(path)
        if errors or source is None:
            raise NotRunnable(f"{path} does not build.", errors)
        make_importable(self.project)
        module = f"{self.project.package}.{self._modules[path]}"
        try:
            return LoadedAgent(importlib.import_module(module).agent, source, module)
        except Exception as error:
            raise NotRunnable(f"The agent cannot be imported: {error}. Run 'agentc build' to see why.") from error


def imported_code(project: Project) -> dict[str, str]:
    """The generated code that this process has imported, by each file's path in the package."""
    package = project.root / project.generated
    modules = [module for name, module in sys.modules.items() if name.startswith(f"{project.package}.")]
    files = sorted(Path(module.__file__) for module in modules if module.__file__)
    return {file.relative_to(package).as_posix(): file.read_text("utf-8") for file in files}


def make_importable(project: Project) -> None:
    sys.path[:0] = (root for root in map(str, project.import_roots) if root not in sys.path)
