"""The imports of a generated module."""

import sys
from collections.abc import Iterable
from itertools import groupby

from agentc_compiler.names import free_name

_LINE_LENGTH = 88


class Namespace:
    """Hands out names for imported things, and steps aside for the spec's own names."""

    def __init__(self, taken: Iterable[str]) -> None:
        """`taken` holds the module's class names, and its field names, which hide imports inside a class."""
        self._taken = set(taken)
        self._imported: dict[tuple[str, str], str] = {}

    def use(self, module: str, name: str, alias: str | None = None) -> str:
        """What to write for `module.name`. The module may be `builtins`."""
        if (module, name) not in self._imported:
            local = alias or name
            if local in self._taken:
                local = free_name(f"_{local.lstrip('_')}", self._taken)
            self._taken.add(local)
            self._imported[module, name] = local
        return self._imported[module, name]

    def adopt(self, module: str, name: str) -> None:
        """Import one of the module's class names, which is never renamed."""
        self._imported[module, name] = name

    def imports(self) -> str:
        """The import block, in isort's order."""
        needed = [(m, name, local) for (m, name), local in self._imported.items() if (m, name) != ("builtins", local)]
        needed.sort(key=lambda entry: (_section(entry[0]), entry[0].lower(), _member_order(entry[1])))
        sections = []
        for _, entries in groupby(needed, key=lambda entry: _section(entry[0])):
            modules = groupby(entries, key=lambda entry: entry[0])
            sections.append("\n".join(line for module, names in modules for line in _statements(module, names)))
        return "\n\n".join(sections)


def _section(module: str) -> int:
    root = module.partition(".")[0]
    if root == "__future__":
        return 0
    if root in sys.stdlib_module_names:
        return 1
    if root.startswith(("agentc_runtime", "pydantic", "typing_extensions")):
        return 2
    return 3 if root else 4


def _member_order(name: str) -> tuple[int, str]:
    return (0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2), name.lower()


def _statements(module: str, entries: Iterable[tuple[str, str, str]]) -> list[str]:
    """One statement for the plain names, and one for each renamed one."""
    groups: dict[str, list[str]] = {}
    for _, name, local in entries:
        groups.setdefault("" if name == local else name, []).append(name if name == local else f"{name} as {local}")
    return [_statement(module, names) for names in groups.values()]


def _statement(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= _LINE_LENGTH:
        return line
    return f"from {module} import (\n{''.join(f'    {name},{chr(10)}' for name in names)})"
