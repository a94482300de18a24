"""The project's files that its agents use when they run."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from agentc_commands.package.python_files import PythonFiles
from agentc_commands.package.refusal import CannotPackage
from agentc_compiler.build import Compilation, Project
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.implementation import Documents
from agentc_runtime.for_commands import DOCUMENT_SUFFIXES, MANIFEST, Folder

_SECRETS: tuple[str, ...] = (".*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ecdsa*", "id_ed25519*")
_SECRETS += tuple(f"{stem}.{kind}" for stem in ("secrets", "credentials") for kind in ("json", "toml", "yaml", "yml"))
_FOR_DEVELOPMENT = ("__pycache__", "*.pyc", "_recordings", "tests", "test_*.py", "*_test.py", "conftest.py")


class ProjectFiles:
    def __init__(self, project: Project, compilation: Compilation, output: Path) -> None:
        self._project, self._compilation, self._output = project, compilation, output
        self._python = PythonFiles(project.import_roots)
        self._others: set[Path] = set()
        self.modules: list[Module] = []
        """The generated ones among the files."""
        self.notes: list[str] = []

    @property
    def paths(self) -> dict[str, Path]:
        """By their places in the package, which are those in the project."""
        root, files = self._project.root, self._python.files | self._others
        return {file.relative_to(root).as_posix(): file for file in sorted(files) if file.is_relative_to(root)}

    @property
    def foreign_imports(self) -> dict[str, Path | None]:
        return self._python.foreign

    def add_agents(self, modules: Sequence[str]) -> None:
        """With all that they import and read."""
        for name in modules:
            self._python.add_module(f"{self._project.package}.{name}")
        folder = self._project.root / self._project.generated
        waiting = {folder / module.path: module.source for module in self._compilation.modules}
        while reached := sorted(waiting.keys() & self._python.files):
            for module in map(waiting.pop, reached):
                self.modules.append(module)
                for tool in module.all_tools:
                    needs = tool.implementation.needs
                    if needs.documents:
                        self._add_documents(needs.documents)
                    if needs.command:
                        self._add_command(needs.command)
                    if needs.elsewhere:
                        self.notes.append(f"The package does not hold {needs.elsewhere}. Production has to supply it.")

    def include(self, given: Path) -> None:
        """A file or a folder that the author has named."""
        path = given.absolute().parent.resolve() / given.name if given.is_file() else given.resolve()
        if not path.is_relative_to(self._project.root):
            raise CannotPackage(f"{given} is outside the project. Copy it into the project first.")
        parts = path.relative_to(self._project.root).parts
        if any(_is_like(part, _SECRETS + _FOR_DEVELOPMENT) for part in parts) or _is_private(path):
            raise CannotPackage(f"{given} cannot be included: a package holds no secret, test, cache or run database.")
        for file in self._files_in(path) if path.is_dir() else [path]:
            self._add(file)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if _is_like(path.name, _SECRETS + _FOR_DEVELOPMENT) or path == self._output:
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and not (path.is_symlink() or _is_installed(path)):
                yield from self._files_in(path)

    def _add(self, file: Path, *, is_hidden: bool = False) -> None:
        if is_hidden or _is_private(file):
            shown = file.relative_to(self._project.root).as_posix()
            self.notes.append(f"{shown} is left out, since it is hidden, or may hold secrets or stored runs.")
        elif file.suffix == ".py":
            self._python.add_script(file)
        else:
            self._others.add(file)

    def _add_documents(self, documents: Documents) -> None:
        root = self._project.root
        if (folder := root / documents.within).is_file():
            return self._add(folder)
        for source, entry in Folder(folder, documents.pattern, root).entries():
            file = folder / source
            above = [parent for parent in file.parents if parent.is_relative_to(folder)]
            is_copy = self._output in above or any(map(_is_installed, above))
            if entry.is_file() and source.lower().endswith(DOCUMENT_SUFFIXES) and not is_copy:
                self._add(file)
        return None

    def _add_command(self, words: Sequence[str]) -> None:
        """It runs in the project's folder, so its words may name files there."""
        root, program = self._project.root, words[0]
        is_python = fnmatchcase(program, "python*")
        if not is_python and ("/" not in program or Path(program).is_absolute()):
            self.notes.append(f"A tool runs the program '{program}'. Production has to have it installed.")
        if is_python and "-m" in words[:-1]:
            self._python.add_module(f"{words[words.index('-m') + 1]}.__main__")
        for word in words if "/" in program else words[1:]:
            path = Path(os.path.normpath(root / (word.partition("=")[2] if word.startswith("-") else word)))
            with suppress(OSError):  # A word may be too long to be a path.
                if root in path.parents and path.is_file():
                    self._add(path, is_hidden=any(part.startswith(".") for part in path.relative_to(root).parts))
                elif root in path.parents and path.is_dir():
                    self.notes.append(f"A command names the folder '{word}'. To ship it, pass --include.")


def _is_like(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)


def _is_installed(folder: Path) -> bool:
    """A virtual environment, or an earlier package."""
    return (folder / "pyvenv.cfg").exists() or (folder / MANIFEST).exists()


def _is_private(file: Path) -> bool:
    """A link is judged by its target too."""
    return any(_is_like(each.name, _SECRETS) or _holds_runs(each) for each in (file, file.resolve()))


def _holds_runs(file: Path) -> bool:
    """Whatever it is called. The files that SQLite keeps beside it count too."""
    name = file.name.removesuffix("-wal").removesuffix("-shm").removesuffix("-journal").removesuffix(".lock")
    if name == "agentc-runs.sqlite":
        return True
    address = f"{(file.parent / name).as_uri()}?immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{address}&mode=ro", uri=True)) as database:
        return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'workflow_status'").fetchone())
    return False
