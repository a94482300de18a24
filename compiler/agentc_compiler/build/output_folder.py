"""Brings the generated package up to date, touching only files that a build wrote."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from agentc_compiler.build import codes
from agentc_compiler.build.compilation import Compilation
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.header import generated_from
from agentc_compiler.emit.package import PACKAGE_FILE, package_files
from agentc_compiler.emit.writer import EmittedModule
from agentc_compiler.load.project import Project
from agentc_compiler.source import SourceFile, Span


class OutputFolder:
    def __init__(self, project: Project, compilation: Compilation) -> None:
        self._project = project
        self._folder = project.root / project.generated
        self._compilation = compilation
        self._specs = {module.path: module.source.span for module in compilation.modules}
        self._found = {
            file.relative_to(self._folder).as_posix(): file.read_text("utf-8-sig", errors="replace")
            for pattern in ("*.py", "*/*.py")
            for file in self._folder.glob(pattern)
            if file.is_file() and not file.parent.name.startswith(".")
        }
        self._wanted = package_files(compilation.modules) if compilation.modules or compilation.broken else {}
        if self._is_foreign(PACKAGE_FILE):
            self._wanted.pop(PACKAGE_FILE, None)  # The user's own makes the folder a package just as well.

    def current_modules(self) -> list[EmittedModule]:
        return [module for module in self._compilation.modules if self._found.get(module.path) == module.text]

    def update(self, report: Report) -> int:
        """Returns the number of files changed."""
        # Removal goes first, for a rename that changes only capitals.
        changes = self._orphans() + self._outdated(report)
        for path in changes:
            try:
                if path in self._wanted:
                    self._write(path, self._wanted[path])
                else:
                    self._remove(path)
            except OSError as error:
                message = f"{self._shown(path)} cannot be written: {error.strerror}"
                report.error(codes.CANNOT_WRITE, self._span(path), message, "check the folder and its permissions")
        return len(changes)

    def report_stale(self, report: Report) -> None:
        for path in self._orphans() + self._outdated(report):
            state = "has no spec" if path not in self._wanted else "is stale" if path in self._found else "is missing"
            help = "run 'agentc build' and commit the result"
            report.error(codes.STALE_OUTPUT, self._span(path), f"{self._shown(path)} {state}", help)

    def _outdated(self, report: Report) -> list[str]:
        outdated = []
        for path, text in self._wanted.items():
            if self._is_foreign(path):
                message = f"{self._shown(path)} is in the way, and no build wrote it"
                report.error(codes.CANNOT_WRITE, self._span(path), message, "move that file, or rename the agent")
            elif self._found.get(path) != text:
                outdated.append(path)
        return outdated

    def _orphans(self) -> list[str]:
        """A broken spec keeps its earlier output, and so the shared modules that it may import."""
        broken = self._compilation.broken
        sources = {path: generated_from(path, text) for path, text in self._found.items() if path not in self._wanted}
        unwanted = (path for path, source in sources.items() if source and source not in broken)
        return sorted(path for path in unwanted if not (broken and path.startswith("_")))

    def _is_foreign(self, path: str) -> bool:
        return path in self._found and generated_from(path, self._found[path]) is None

    def _write(self, path: str, text: str) -> None:
        target = self._folder / path
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".agentc-", dir=self._folder) as staging:
            staged = Path(staging, "package", target.name)
            staged.parent.mkdir()
            staged.write_text(text, "utf-8", newline="\n")
            # A new package arrives with its folder, since Python would import an empty one.
            if not target.parent.exists():
                with suppress(OSError):  # Another build may have made it meanwhile.
                    staged.parent.rename(target.parent)
            if staged.exists():
                staged.replace(target)
        _forget_bytecode(target)
        self._found[path] = text

    def _remove(self, path: str) -> None:
        target = self._folder / path
        target.unlink(missing_ok=True)
        _forget_bytecode(target)
        for folder in (target.parent / "__pycache__", target.parent):
            with suppress(OSError):  # It holds the user's files.
                folder.rmdir()

    def _shown(self, path: str) -> str:
        return f"{self._project.generated}/{path}"

    def _span(self, path: str) -> Span:
        return self._specs.get(path) or SourceFile(self._shown(path)).span()


def _forget_bytecode(source: Path) -> None:
    # Python goes by size and whole seconds, so it can miss a quick edit.
    for cached in source.parent.glob(f"__pycache__/{source.stem}.*.pyc"):
        cached.unlink(missing_ok=True)
