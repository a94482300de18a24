"""Brings the generated package up to date, touching only files that a build wrote."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG

from agentc_compiler.build import codes
from agentc_compiler.build.compilation import Compilation
from agentc_compiler.build.staging import Staging
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.header import generated_from
from agentc_compiler.emit.package import PACKAGE_FILE, package_files
from agentc_compiler.load.project import Project
from agentc_compiler.source import SourceFile, Span


class OutputFolder:
    def __init__(
        self, project: Project, compilation: Compilation, found: dict[str, str], kept: Collection[str] = ()
    ) -> None:
        """`found` is what `generated_files` gives. Of those, the `kept` are wanted as they are."""
        self._project = project
        self._folder = project.root / project.generated
        self._compilation = compilation
        self._specs = {module.path: module.source.span for module in compilation.modules}
        self._leads_outside = _leads_outside(project)
        self._found = found
        self._wanted = {path: found[path] for path in kept}
        if compilation.modules or compilation.broken or kept:
            self._wanted |= package_files(compilation.modules)
        if self._is_foreign(PACKAGE_FILE):
            self._wanted.pop(PACKAGE_FILE, None)  # The user's own makes the folder a package just as well.

    def current_modules(self) -> list[EmittedModule]:
        return [module for module in self._compilation.modules if self._found.get(module.path) == module.text]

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
            if report.error_count > errors:
                return 0
            self._apply(staging, orphans, outdated, report)
        finally:
            staging.clear()
        return len(orphans) + len(outdated)

    def _apply(self, staging: Staging, orphans: list[str], outdated: list[str], report: Report) -> None:
        """A module goes only after its importers have changed, unless its name is needed with other capitals."""
        needed = {path.casefold() for path in outdated}
        renamed = [path for path in orphans if path.casefold() in needed]
        for path in [*renamed, *outdated, *(path for path in orphans if path.casefold() not in needed)]:
            with self._attempt(path, report):
                if path in self._wanted:
                    staging.install(path)
                    self._found[path] = self._wanted[path]
                else:
                    staging.remove(path)

    @contextmanager
    def _attempt(self, path: str, report: Report) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"{self._shown(path)} cannot be written: {error.strerror}"
            report.error(codes.CANNOT_WRITE, self._span(path), message, "check the folder and its permissions")

    def report_stale(self, report: Report) -> None:
        for path in self._orphans() + self._outdated(report):
            state = "has no spec" if path not in self._wanted else "is stale" if path in self._found else "is missing"
            help = "run 'agentc build' and commit the result"
            report.error(codes.STALE_OUTPUT, self._span(path), f"{self._shown(path)} {state}", help)

    def _outdated(self, report: Report) -> list[str]:
        if self._leads_outside:
            message = f"{self._project.generated} is a link that leads out of the project"
            report.error(codes.CANNOT_WRITE, SourceFile(self._project.generated).span(), message, "remove the link")
            return []
        outdated = []
        for path, text in self._wanted.items():
            if self._found.get(path) == text:
                continue
            if self._is_foreign(path):
                message = f"{self._shown(path)} is in the way, and no build wrote it"
                report.error(codes.CANNOT_WRITE, self._span(path), message, "move that file, or rename the agent")
            else:
                outdated.append(path)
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
        return self._specs.get(path) or SourceFile(self._shown(path)).span()


def generated_files(project: Project) -> dict[str, str]:
    """The text of each file that a build wrote, by its path in the package. A build writes no links."""
    folder, found = project.root / project.generated, {}
    if _leads_outside(project) or not folder.is_dir():
        return {}
    paths = [PACKAGE_FILE]
    with suppress(OSError), os.scandir(folder) as entries:
        paths += [f"{entry.name}/{PACKAGE_FILE}" for entry in entries if entry.is_dir(follow_symlinks=False)]
    for path in paths:
        with suppress(OSError):  # What cannot be read is not known to be ours.
            if S_ISREG(os.lstat(name := f"{folder}/{path}").st_mode):
                with open(name, encoding="utf-8-sig", errors="replace") as file:  # noqa: PTH123 (pathlib is slower)
                    text = file.read()
                if generated_from(path, text) is not None:
                    found[path] = text
    return found


def _leads_outside(project: Project) -> bool:
    return not Path(os.path.realpath(project.root / project.generated)).is_relative_to(project.root.resolve())
