"""`agentc.toml`, or `[tool.agentc]` in `pyproject.toml`."""

import re
import shlex
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path, PurePosixPath

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.load import codes
from agentc_compiler.load.files import Files
from agentc_compiler.load.policy import Patterns, Policy
from agentc_compiler.names import is_legal
from agentc_compiler.source import SourceFile


@dataclass(frozen=True)
class Configuration:
    """Each method raises `Mistake`."""

    file: SourceFile
    settings: object

    @classmethod
    def of(cls, folder: Path) -> "Configuration | None":
        found = []
        for name in ("agentc.toml", "pyproject.toml"):
            if (folder / name).is_file():
                file = Files(folder).read(name)
                table = _parse(file)
                if name == "agentc.toml":
                    found.append(cls(file, table))
                elif isinstance(tools := table.get("tool"), dict) and "agentc" in tools:
                    found.append(cls(file, tools["agentc"]))
        if len(found) > 1:  # Or a new agentc.toml would silently set aside the policy in pyproject.toml.
            raise found[1]._mistake("agentc", "agentc.toml has settings as well", "keep them in one of the two files")
        return found[0] if found else None

    def folder(self, name: str) -> str:
        value = self._top().get(name, name)
        path = PurePosixPath(value.replace("\\", "/") if isinstance(value, str) else "")
        if not path.parts or path.is_absolute() or ".." in path.parts:
            raise self._mistake(name, f"'{name}' takes a folder inside the project", f'write {name} = "{name}"')
        if name == "generated" and not is_legal(path.name):
            message = f"Python cannot import a folder called '{path.name}'"
            raise self._mistake(name, message, "use letters, digits and _")
        return str(path)

    def policy(self) -> Policy:
        table = self._table("policy", self._top().get("policy", {}), [field.name for field in fields(Policy)])
        return Policy(**{name: self._patterns(name, value) for name, value in table.items()})

    def _top(self) -> dict[str, object]:
        return self._table("agentc", self.settings, ["specs", "generated", "policy"])

    def _table(self, name: str, value: object, keys: list[str]) -> dict[str, object]:
        if not isinstance(value, dict):
            raise self._mistake(name, f"'{name}' takes a table of settings", "write them under a [heading]")
        for key in value:
            if key not in keys:
                raise self._mistake(key, f"there is no setting '{key}' here", suggestion(key, keys))
        return value

    def _patterns(self, name: str, value: object) -> Patterns:
        if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
            raise self._mistake(name, f"'{name}' takes a list of patterns", f'write {name} = ["..."]')
        for pattern in value:
            if name == "hosts" and re.search(r"/|^[^:]*:\d+$", pattern):
                raise self._mistake(name, f"'{pattern}' is more than a host", "leave out the scheme, port and path")
            try:
                shlex.split(pattern if name == "commands" else "")
            except ValueError:
                raise self._mistake(name, f"a quote is not closed in '{pattern}'", "close it") from None
        return tuple(value)

    def _mistake(self, key: str, message: str, help: str) -> Mistake:
        start = max(self.file.text.find("[tool.agentc"), 0)
        found = re.compile(rf"\b{re.escape(key)}\b(?=\W*[=\].])").search(self.file.text, start)
        return Mistake(codes.INVALID_CONFIGURATION, self.file.span(*found.span() if found else ()), message, help)


def _parse(file: SourceFile) -> dict[str, object]:
    try:
        return tomllib.loads(file.text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        span = file.line_span(int(line[1]) if line else len(file.text))
        help = 'write each setting once, as name = "value"'
        raise Mistake(codes.INVALID_CONFIGURATION, span, "this is not valid TOML", help) from None
