"""Which spec becomes which module."""

from collections import defaultdict
from copy import copy
from pathlib import PurePosixPath
from typing import NamedTuple

from agentc_compiler.python.names import legal_name

_EVERY_NAME = ""


class _Entry(NamedTuple):
    module: str
    readable: bool


class AgentIndex:
    """It remembers who asked, so each change gives the files whose answers it may alter."""

    def __init__(self) -> None:
        self.entries: dict[str, _Entry] = {}
        # Folded, because many file systems do not tell capitals apart.
        self._paths: defaultdict[str, set[str]] = defaultdict(set)
        self._askers: defaultdict[str, set[str]] = defaultdict(set)

    def put(self, path: str, module: str | None) -> set[str]:
        """A spec that cannot be read has no module, and goes by its file's name."""
        entry = _Entry(module or legal_name(PurePosixPath(path).stem, "agent"), module is not None)
        if self.entries.get(path) == entry:
            return set()
        affected = self.remove(path)
        self.entries[path] = entry
        self._paths[entry.module.casefold()].add(path)
        return affected | self._affected(entry)

    def remove(self, path: str) -> set[str]:
        if (entry := self.entries.pop(path, None)) is None:
            return set()
        self._paths[entry.module.casefold()].remove(path)
        return self._affected(entry)

    def path_of(self, module: str, asker: str) -> str | None:
        self._askers[module.casefold()].add(asker)
        paths = (path for path in self._paths[module.casefold()] if self.entries[path].module == module)
        return max(paths, key=lambda path: (self.entries[path].readable, path), default=None)

    def modules(self, asker: str) -> list[str]:
        self._askers[_EVERY_NAME].add(asker)
        return sorted({entry.module for entry in self.entries.values()})

    def unrecorded(self) -> "AgentIndex":
        """With the same answers, but no memory of who asks."""
        view = copy(self)
        view._askers = defaultdict(set)
        return view

    def rival(self, path: str) -> str | None:
        """Another spec that would become the same module."""
        others = self._paths[self.entries[path].module.casefold()] - {path}
        return min((other for other in others if self.entries[other].readable), default=None)

    def namesakes(self, path: str) -> set[str]:
        """All the specs that go by this one's module, if there are several."""
        paths = self._paths[self.entries[path].module.casefold()] if path in self.entries else set()
        return paths if len(paths) > 1 else set()

    def _affected(self, entry: _Entry) -> set[str]:
        folded = entry.module.casefold()
        return {*self._paths[folded], *self._askers.pop(folded, ()), *self._askers.pop(_EVERY_NAME, ())}
