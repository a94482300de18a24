"""What a build remembers of the one before, so that it can leave out the specs that would give the same again."""

import json
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from agentc_compiler.build.compilation import Compilation
from agentc_compiler.build.installation import compiler_digest
from agentc_compiler.build.staging import replace_file
from agentc_compiler.diagnostics import Code, Diagnostic
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.withheld import why_withheld
from agentc_compiler.project.files import Files, digest, digest_of_file, digest_of_input
from agentc_compiler.project.layout import Project
from agentc_compiler.project.lock import LOCK_FILE

_FILE = ".agentc/builds.json"


@dataclass(frozen=True)
class Entry:
    """One spec that has built."""

    module: str
    inputs: dict[str, str]
    """The digest of each file that went into it."""
    outputs: dict[str, str]
    """That of its module, and of the shared ones that it imports."""
    uses_python: bool
    warnings: list[tuple[str, str, int, int, str, str]]
    """Each one's code, file, start, end, message and help."""
    name: str
    deps: dict[str, str | None]
    """Each with the reason why only a server may set it. The `[serve]` settings are checked against these."""
    has_unchecked_rows: bool = False
    """Some eval's file of rows has not been found in order."""

    def diagnostics(self, files: Files) -> Iterator[Diagnostic]:
        for code, path, start, end, message, help in self.warnings:
            yield Diagnostic("warning", Code(code, ""), files.read_again(path).span(start, end), message, help)


class Memory:
    """A cache. Whatever is missing from it, or cannot be read, is compiled."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = project.root / _FILE
        self._owned: dict[str, bool] = {}
        self._entries: dict[str, Entry] = {}
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            stored = json.loads(self._file.read_bytes())
            if stored["setting"] == self._setting and all(project.owns(m) == own for m, own in stored["owned"].items()):
                self._entries = {path: Entry(**entry) for path, entry in stored["specs"].items()}
                self._owned = stored["owned"]

    def unchanged(self, paths: list[str], generated: Mapping[str, str]) -> dict[str, Entry]:
        """Those of these specs whose inputs are as they were, and whose output is still in place."""
        of_input = cache(lambda path: digest_of_input(self._project.tree, path))
        of_output = cache(lambda path: digest(generated.get(path, "").encode()))
        return {
            path: entry
            for path in paths
            if (entry := self._entries.get(path))
            and all(of_input(file) == then for file, then in entry.inputs.items())
            and all(of_output(file) == then for file, then in entry.outputs.items())
        }

    def store(
        self, kept: Mapping[str, Entry], compilation: Compilation, files: Files, unchecked: Container[str]
    ) -> None:
        shared = {module.source.module: module for module in compilation.shared}
        entries = {**kept}
        for agent in compilation.agents:
            path, own = agent.source.span.file.path, [agent, *agent.local_agents]
            modules = [*own, *(shared[each.module] for part in own for each in part.source.imports)]
            references = [reference for module in modules for reference in _references(module)]
            self._owned |= {each.module: self._project.owns(each.module) for each in references}
            warnings = compilation.reports[path].diagnostics
            inputs = files.behind(path)
            if all(_can_be_shown_again(warning, inputs, files) for warning in warnings):
                assert isinstance(agent.source, Agent)
                entries[path] = Entry(
                    agent.source.module,
                    inputs,
                    {file: digest(text.encode()) for module in modules for file, text in module.files.items()},
                    bool(references),
                    [(w.code.name, w.span.file.path, w.span.start, w.span.end, w.message, w.help) for w in warnings],
                    agent.source.name,
                    why_withheld(agent.source),
                    path in unchecked,
                )
        if entries != self._entries:
            specs = {path: vars(entry) for path, entry in entries.items()}
            self._write({"setting": self._setting, "owned": self._owned, "specs": specs})

    def _write(self, data: Mapping[str, Any]) -> None:
        with suppress(OSError):  # A cache is no reason to fail a build.
            self._file.parent.mkdir(exist_ok=True)
            replace_file(self._file, json.dumps(data).encode())

    @cached_property
    def _setting(self) -> str:
        """All that bears on every spec."""
        project = self._project
        parts = [project.specs, project.generated, project.policy, project.models, compiler_digest()]
        return digest(ascii([*parts, digest_of_file(project.tree, LOCK_FILE)]).encode())


def _references(module: EmittedModule) -> list[PythonReference]:
    functions = [function.reference for function in module.loaders.values()]
    return [*functions, *(capability.reference for capability in module.makers.values()), *module.source.classes]


def _can_be_shown_again(warning: Diagnostic, inputs: Mapping[str, str], files: Files) -> bool:
    """Not so one whose line is masked."""
    file = warning.span.file
    return file.path in inputs and files.read_again(file.path).text == file.text
