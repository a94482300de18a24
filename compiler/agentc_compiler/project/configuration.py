"""`agentc.toml`, or `[tool.agentc]` in `pyproject.toml`."""

import re
import shlex
import tomllib
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import reduce
from operator import getitem
from pathlib import PurePosixPath

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.project import codes
from agentc_compiler.project.files import Files
from agentc_compiler.project.model_facts import FACTS, what_it_takes
from agentc_compiler.project.policy import Patterns, Policy
from agentc_compiler.project.tree import FileTree
from agentc_compiler.python.names import is_legal
from agentc_runtime.for_compiler import PROVIDERS

CONFIGURATION_FILES = ("agentc.toml", "pyproject.toml")


@dataclass(frozen=True)
class Configuration:
    """Each method raises `Mistake`."""

    file: SourceFile
    settings: object

    @classmethod
    def of(cls, tree: FileTree) -> "Configuration | None":
        found = []
        for name in CONFIGURATION_FILES:
            if tree.is_file(name):
                file = Files(tree).read(name)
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

    def serve(self) -> object:
        """As it is written. The runtime knows what it may hold."""
        return self._top().get("serve")

    def span_of(self, path: tuple[str, ...]) -> Span:
        """Of a key or a list's item, by the keys that lead to it. Failing that, of what holds it."""
        if not path:
            return self.file.span()
        *keys, word = path if self.file.path == "agentc.toml" else ("tool", "agentc", *path)
        # tomllib keeps no places. So each occurrence of the word gets its own as a name, and the text is read again.
        marked = re.sub(rf"(?<![\w-]){re.escape(word)}(?![\w-])", lambda found: f"_at_{found.start()}", self.file.text)
        with suppress(ValueError, LookupError, TypeError):
            holder = reduce(getitem, keys, tomllib.loads(marked))
            start = min(int(found[1]) for each in holder if (found := re.fullmatch(r"_at_(\d+)", str(each))))
            return self.file.span(start, start + len(word))
        return self.span_of(path[:-1])

    def models(self) -> dict[str, JsonObject]:
        """The facts that the project states, by each model's id."""
        models, heading = self._top().get("models", {}), 'write them under a heading such as [models."ollama:qwen3"]'
        if not isinstance(models, dict):
            raise self._mistake("models", "'models' takes the facts of each model", heading)
        for model, facts in models.items():
            provider, _, name = model.partition(":")
            if not name or not isinstance(facts, dict):
                raise self._mistake(model, f"'{model}' is not a model with its facts", heading)
            if provider not in PROVIDERS:
                raise self._mistake(model, f"there is no provider '{provider}'", suggestion(provider, PROVIDERS))
            for fact, value in facts.items():
                if fact not in FACTS:
                    raise self._mistake(fact, f"a model has no fact '{fact}'", suggestion(fact, FACTS), after=model)
                if takes := what_it_takes(fact, value):
                    raise self._mistake(fact, f"'{fact}' takes {takes[0]}", f"write {fact} = {takes[1]}", after=model)
        return models

    def _top(self) -> dict[str, object]:
        return self._table("agentc", self.settings, ["specs", "generated", "policy", "serve", "models"])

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

    def _mistake(self, key: str, message: str, help: str, *, after: str = "") -> Mistake:
        start = max(self.file.text.find("[tool.agentc"), 0)
        if after and (owner := re.compile(rf"^[^#\n]*?{re.escape(after)}['\"]", re.M).search(self.file.text, start)):
            start = owner.end()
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
