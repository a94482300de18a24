"""A project: its folders, and the specs in them."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.load import codes
from agentc_compiler.load.files import Files
from agentc_compiler.names import is_legal
from agentc_compiler.source import SourceFile, Span

_FOLDER_KEYS = ("specs", "generated")


@dataclass(frozen=True)
class Project:
    root: Path
    specs: str = "specs"
    generated: str = "generated"

    @classmethod
    def find(cls, start: Path) -> "Project":
        """The project that `start` is in. Raises `Mistake`."""
        start = start.resolve()
        for folder in (start, *start.parents):
            if found := _configuration(folder):
                return cls(folder, **_folders(*found))
            if (folder / cls.specs).is_dir():
                return cls(folder)
        return cls(start)

    def spec_paths(self) -> list[str]:
        """The agents' files, from the root."""
        files = (file for file in (self.root / self.specs).rglob("*") if not file.is_dir())
        return sorted(filter(self.is_agent, (file.relative_to(self.root).as_posix() for file in files)))

    def is_agent(self, path: str) -> bool:
        """Editors' hidden files and what specs share are not agents."""
        file = PurePosixPath(path)
        if not file.is_relative_to(self.specs) or file.suffix.lower() not in (".yaml", ".yml"):
            return False
        return not any(part.startswith(("_", ".")) for part in file.relative_to(self.specs).parts)

    @property
    def package(self) -> str:
        """The name under which the generated package is imported."""
        return ".".join((self.root / self.generated).relative_to(self._package_root).parts)

    @property
    def import_roots(self) -> list[Path]:
        """The folders in which the generated package and the project's own modules are found."""
        return [path for path in dict.fromkeys([self._package_root, self.root, self.root / "src"]) if path.is_dir()]

    @property
    def _package_root(self) -> Path:
        folder = (self.root / self.generated).parent
        while folder != self.root and (folder / "__init__.py").exists():
            folder = folder.parent
        return folder


def _configuration(folder: Path) -> tuple[object, SourceFile] | None:
    for name in ("agentc.toml", "pyproject.toml"):
        if not (folder / name).is_file():
            continue
        file = Files(folder).read(name)
        try:
            table = tomllib.loads(file.text)
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"line (\d+)", str(error))
            span = file.line_span(int(line[1]) if line else len(file.text))
            help = 'write each setting once, as name = "value"'
            raise Mistake(codes.INVALID_CONFIGURATION, span, "this is not valid TOML", help) from None
        if name == "agentc.toml":
            return table, file
        if isinstance(tools := table.get("tool"), dict) and "agentc" in tools:
            return tools["agentc"], file
    return None


def _folders(table: object, file: SourceFile) -> dict[str, str]:
    def mistake(name: str, message: str, help: str) -> Mistake:
        return Mistake(codes.INVALID_CONFIGURATION, _key_span(file, name), message, help)

    if not isinstance(table, dict):
        raise mistake("agentc", "agentc's settings are a table", "write them under [tool.agentc]")
    folders = {}
    for name, value in table.items():
        if name not in _FOLDER_KEYS:
            raise mistake(name, f"there is no setting '{name}'", suggestion(name, _FOLDER_KEYS))
        path = PurePosixPath(value.replace("\\", "/") if isinstance(value, str) else "")
        if not path.parts or path.is_absolute() or ".." in path.parts:
            raise mistake(name, f"'{name}' takes a folder inside the project", f'write {name} = "{name}"')
        if name == "generated" and not is_legal(path.name):
            raise mistake(name, f"Python cannot import a folder called '{path.name}'", "use letters, digits and _")
        folders[name] = str(path)
    return folders


def _key_span(file: SourceFile, name: str) -> Span:
    found = re.compile(rf"\b{re.escape(name)}\b(?=\W*[=\]])").search(file.text, max(file.text.find("[tool.agentc"), 0))
    return file.span(*found.span()) if found else file.span()
