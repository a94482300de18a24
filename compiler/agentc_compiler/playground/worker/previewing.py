"""The first request of an agent as it is being typed. Its modules are made in memory, so nothing is written."""

import importlib
import sys
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import PurePosixPath
from types import ModuleType

from agentc_compiler.build.compilation import Compilation, compile_project
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.load.project import Project
from agentc_compiler.playground.display import compact, pretty
from agentc_compiler.playground.refusal import Refusal
from agentc_compiler.running.agents import LoadedAgent, make_importable
from agentc_compiler.running.preview import UnfitArgument, preview
from agentc_runtime import ToolDefinition


class Previewer:
    def __init__(self) -> None:
        self._modules = _ModulesInMemory()
        self._compilation = Compilation()
        self._compiled_from: object = None

    async def preview(
        self,
        project: Project,
        *,
        revision: int,
        drafts: Mapping[str, str],
        path: str,
        prompt: str | None,
        input_json: str,
        deps_json: str,
        model: str | None,
    ) -> dict[str, object]:
        if self._compiled_from != (revision, drafts):
            self._compilation = compile_project(project, Report(), drafts)
            self._modules.replace(project, self._compilation)
            self._compiled_from = revision, drafts
        try:
            shown = await preview(
                self._load(project, path), prompt or None, input_json=input_json, deps_json=deps_json, model=model
            )
        except UnfitArgument as error:
            raise Refusal(f"Check the {error.argument}: {error}") from None
        request = shown.request
        return vars(request) | {
            "kind": "preview",
            "settings": compact(request.settings) if request.settings else None,
            "tools": [_tool(tool) for tool in request.tools],
            "output_tools": [_tool(tool) for tool in request.output_tools],
            "output_schema": request.output_schema and pretty(request.output_schema),
            "placeholders": list(shown.placeholders),
        }

    def _load(self, project: Project, path: str) -> LoadedAgent:
        for source in (module.source for module in self._compilation.agents):
            if isinstance(source, Agent) and source.span.file.path == path:
                name = f"{project.package}.{source.module}"
                return LoadedAgent(importlib.import_module(name).agent, source, name)
        raise Refusal(f"{path} does not build.")


def _tool(tool: ToolDefinition) -> dict[str, object]:
    return {"name": tool.name, "description": tool.description, "parameters": pretty(tool.parameters)}


class _ModulesInMemory(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def replace(self, project: Project, compilation: Compilation) -> None:
        for name in self._files:
            sys.modules.pop(name, None)
        texts = {"__init__.py": "", **{module.path: module.text for module in compilation.modules}}
        names = {path: ".".join([project.package, *PurePosixPath(path).parent.parts]) for path in texts}
        self._files = {names[path]: str(project.root / project.generated / path) for path in texts}
        self._texts = {self._files[names[path]]: text for path, text in texts.items()}
        make_importable(project)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = self._files.get(fullname)
        return spec_from_file_location(fullname, file, loader=self, submodule_search_locations=[]) if file else None

    def exec_module(self, module: ModuleType) -> None:
        file = self._files[module.__name__]
        exec(compile(self._texts[file], file, "exec"), vars(module))
