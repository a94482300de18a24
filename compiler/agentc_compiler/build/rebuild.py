"""Compiles only the specs that have to be."""

from collections.abc import Mapping
from dataclasses import dataclass

from agentc_compiler.build.compilation import Compilation, compile_loaded, load_specs
from agentc_compiler.build.memory import Entry
from agentc_compiler.project.files import Files, digest
from agentc_compiler.project.layout import Project


@dataclass(frozen=True)
class Rebuild:
    compilation: Compilation
    kept: dict[str, Entry]
    """The specs that were left out, by path."""


def rebuild(project: Project, files: Files, paths: list[str], unchanged: Mapping[str, Entry]) -> Rebuild:
    specs, reports = load_specs((path for path in paths if path not in unchanged), files)
    taken = {entry.module.casefold() for entry in unchanged.values()}
    if not any(spec.names[1].casefold() in taken for spec in specs.values()):
        modules = {path: entry.module for path, entry in unchanged.items()}
        compilation = compile_loaded(project, files, specs, reports, modules)
        kept = {path: entry for path, entry in unchanged.items() if path not in reports}
        if not kept or not _shared_modules_clash(compilation, kept):
            return Rebuild(compilation, kept)
    # A clash is a mistake in both specs and in all that use them, which only a whole build finds.
    return rebuild(project, files, paths, {})


def _shared_modules_clash(compilation: Compilation, kept: Mapping[str, Entry]) -> bool:
    earlier = {file.casefold(): (file, then) for entry in kept.values() for file, then in entry.outputs.items()}
    now = {module.path.casefold(): (module.path, digest(module.text.encode())) for module in compilation.shared}
    return any(earlier.get(name, own) != own for name, own in now.items())
