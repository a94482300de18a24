"""The first request of an agent as it is being typed. Its modules are made in memory, so nothing is written."""

import importlib
import sys
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType

from agentc_commands.playground.display import compact, pretty
from agentc_commands.playground.refusal import Refusal
from agentc_commands.running.agents import LoadedAgent, make_importable
from agentc_commands.running.preview import UnfitArgument, preview
from agentc_commands.running.step_preview import agent_steps
from agentc_compiler.analysis import Analysis
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.ir.agent import Agent
from agentc_compiler.project.layout import Project
from agentc_runtime import AgentError, ToolDefinition


class Previewer:
    def __init__(self) -> None:
        self._modules = _ModulesInMemory()
        self._analysis: Analysis | None = None
        self._compiled: list[EmittedModule] = []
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
        step: str | None,
    ) -> dict[str, object]:
        if self._compiled_from != (revision, drafts, path):
            self._analysis = self._analysis or Analysis(project.root)
            self._analysis.refresh()
            self._analysis.set_drafts(drafts)
            self._compiled = self._analysis.modules(path)
            self._modules.replace(project, self._compiled)
            self._compiled_from = revision, drafts, path
        loaded = self._load(project, path)
        steps = list(agent_steps(loaded.source.workflow)) if loaded.source.workflow else []
        step = step if step in steps else None  # It may have been renamed since it was chosen.
        try:
            shown = await preview(
                loaded, prompt or None, input_json=input_json, deps_json=deps_json, model=model, step=step
            )
        except UnfitArgument as error:
            raise Refusal(f"Check the {error.argument}: {error}") from None
        except AgentError as error:
            if not steps:
                raise
            return {"kind": "no-request", "steps": steps, "step": step, "message": str(error)}
        if (request := shown.request) is None:
            return {"kind": "no-request", "steps": [], "message": "This workflow sends no request of its own."}
        return vars(request) | {
            "steps": steps,
            "step": shown.step,
            "kind": "preview",
            "settings": compact(request.settings) if request.settings else None,
            "tools": [_tool(tool) for tool in request.tools],
            "output_tools": [_tool(tool) for tool in request.output_tools],
            "output_schema": request.output_schema and pretty(request.output_schema),
            "placeholders": list(shown.placeholders),
        }

    def _load(self, project: Project, path: str) -> LoadedAgent:
        local = {inner.source.module for module in self._compiled for inner in module.local_agents}
        for source in (module.source for module in self._compiled):
            if isinstance(source, Agent) and source.span.file.path == path and source.module not in local:
                name = f"{project.package}.{source.module}"
                return LoadedAgent(importlib.import_module(name).agent, source, name)
        raise Refusal(f"{path} does not build.")


def _tool(tool: ToolDefinition) -> dict[str, object]:
    return {"name": tool.name, "description": tool.description, "parameters": pretty(tool.parameters)}


class _ModulesInMemory(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def replace(self, project: Project, modules: list[EmittedModule]) -> None:
        for name in self._files:
            sys.modules.pop(name, None)
        texts = {"__init__.py": "", **{path: text for m in modules for path, text in m.files.items()}}
        names = {path: f"{project.package}.{path[:-3].replace('/', '.')}".removesuffix(".__init__") for path in texts}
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
