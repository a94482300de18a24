"""Brings the generated package up to date, touching only files that a build wrote."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG

from agentc_compiler.build import codes
from agentc_compiler.build.compilation import Compilation
from agentc_compiler.build.staging import Staging
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.emit.emitted import PACKAGE_FILE, SCHEMAS_FILE, EmittedModule
from agentc_compiler.emit.header import generated_from
from agentc_compiler.emit.package import RUFF_FILE, package_files
from agentc_compiler.project.layout import Project

_BRIDGE = ".bridge"


class OutputFolder:
    def __init__(
        self, project: Project, compilation: Compilation, found: dict[str, str], kept: Collection[str] = ()
    ) -> None:
        """`found` is what `generated_files` gives. Of those, the `kept` are wanted as they are."""
        self._project = project
        self._folder = project.root / project.generated
        self._compilation = compilation
        self._modules = {path: module for module in compilation.modules for path in module.files}
        self._leads_outside = _leads_outside(project)
        self._found = found
        self._wanted = {path: found[path] for path in kept}
        # A package of the user's own serves just as well, and its settings are then theirs too.
        if (compilation.modules or compilation.broken or kept) and not self._is_foreign(PACKAGE_FILE):
            self._wanted |= {path: text for path, text in package_files().items() if not self._is_foreign(path)}
        self._wanted |= {path: module.files[path] for path, module in self._modules.items()}

    def current_modules(self) -> list[EmittedModule]:
        return [module for module in self._compilation.modules if module.files.items() <= self._found.items()]

    def update(self, report: Report) -> int:
        """Returns the number of files changed."""
        orphans, outdated = self._orphans(), self._outdated(report)
        if self._leads_outside:
            return 0
        staging, errors = Staging(self._folder), report.error_count
        staging.clear()
        try:
            for path in outdated:
                with self._attempt(path, report):
                    staging.prepare(path, self._wanted[path])
                    if self._needs_bridge(path):
                        staging.prepare(path + _BRIDGE, self._modules[path].as_one_file())
            if report.error_count > errors:
                return 0
            self._apply(staging, orphans, outdated, report)
        finally:
            staging.clear()
        return len(orphans) + len(outdated)

    def _apply(self, staging: Staging, orphans: list[str], outdated: list[str], report: Report) -> None:
        """A module goes only after its importers have changed, unless its name is needed with other capitals."""
        new, old = _by_module(outdated), _by_module(orphans)
        needed = {module.casefold() for module in new}
        renamed = [module for module in old if module.casefold() in needed and module not in new]
        for paths in [*map(old.pop, renamed), *new.values(), *old.values()]:
            first = paths[0]
            with self._attempt(first, report):
                if first not in self._wanted:
                    staging.remove(paths)
                    continue
                if self._needs_bridge(first):
                    staging.install_as(first + _BRIDGE, first)
                staging.install(paths[::-1])  # The schemas, and then the logic that imports them.
                self._found |= {path: self._wanted[path] for path in paths}

    def _needs_bridge(self, path: str) -> bool:
        """Two files cannot be replaced in one step, so the logic first gives way to one that has its schemas inside."""
        module = self._modules.get(path)
        if module is None or path != module.path or len(module.files) == 1:
            return False
        return all(self._found.get(file, text) != text for file, text in module.files.items())

    @contextmanager
    def _attempt(self, path: str, report: Report) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"{self._shown(path)} cannot be written: {error.strerror}"
            report.error(codes.CANNOT_WRITE, self._span(path), message, "check the folder and its permissions")

    def report_stale(self, report: Report) -> None:
        for path, *_ in _by_module(self._outdated(report) + self._orphans()).values():
            state = "has no spec" if path not in self._wanted else "is stale" if path in self._found else "is missing"
            help = "run 'agentc build' and commit the result"
            report.error(codes.STALE_OUTPUT, self._span(path), f"{self._shown(path)} {state}", help)

    def _outdated(self, report: Report) -> list[str]:
        if self._leads_outside:
            message = f"{self._project.generated} is a link that leads out of the project"
            report.error(codes.CANNOT_WRITE, SourceFile(self._project.generated).span(), message, "remove the link")
            return []
        outdated = []
        for paths in _by_module(path for path, text in self._wanted.items() if self._found.get(path) != text).values():
            if foreign := next(filter(self._is_foreign, paths), None):
                message = f"{self._shown(foreign)} is in the way, and no build wrote it"
                report.error(codes.CANNOT_WRITE, self._span(foreign), message, "move that file, or rename the agent")
            else:
                outdated += paths
        return outdated

    def _orphans(self) -> list[str]:
        """A broken spec keeps its earlier output, and so the shared modules that it may import."""
        broken = self._compilation.broken
        sources = {path: generated_from(path, text) for path, text in self._found.items() if path not in self._wanted}
        unwanted = (path for path, source in sources.items() if source and source not in broken)
        removable = (path for path in unwanted if not (broken and path.startswith("_")))
        return sorted(removable, key=lambda path: (path.startswith("_"), path))

    def _is_foreign(self, path: str) -> bool:
        target = self._folder / path
        if target.parent != self._folder and os.path.islink(target.parent):  # noqa: PTH114 (it never raises)
            return True
        # Some file systems do not tell capitals apart, so there the file may be one that was found by another name.
        return (
            path not in self._found
            and os.path.lexists(target)
            and not any(
                found.casefold() == path.casefold() and os.path.samestat(target.lstat(), (self._folder / found).lstat())
                for found in self._found
            )
        )

    def _shown(self, path: str) -> str:
        return f"{self._project.generated}/{path}"

    def _span(self, path: str) -> Span:
        return self._modules[path].source.span if path in self._modules else SourceFile(self._shown(path)).span()


def generated_files(project: Project) -> dict[str, str]:
    """The text of each file that a build wrote, by its path in the package. A build writes no links."""
    folder, found = project.root / project.generated, {}
    if _leads_outside(project) or not folder.is_dir():
        return {}
    paths = [PACKAGE_FILE, RUFF_FILE]
    with suppress(OSError), os.scandir(folder) as entries:
        modules = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
        paths += [f"{module}/{name}" for module in modules for name in (PACKAGE_FILE, SCHEMAS_FILE)]
    for path in paths:
        with suppress(OSError):  # What cannot be read is not known to be ours.
            if S_ISREG(os.lstat(name := f"{folder}/{path}").st_mode):
                with open(name, encoding="utf-8-sig", errors="replace") as file:  # noqa: PTH123 (pathlib is slower)
                    text = file.read()
                if generated_from(path, text) is not None:
                    found[path] = text
    return found


def _by_module(paths: Iterable[str]) -> dict[str, list[str]]:
    """A file beside the modules counts as one."""
    modules: dict[str, list[str]] = {}
    for path in paths:
        modules.setdefault(path.partition("/")[0], []).append(path)
    return modules


def _leads_outside(project: Project) -> bool:
    return not Path(os.path.realpath(project.root / project.generated)).is_relative_to(project.root.resolve())
