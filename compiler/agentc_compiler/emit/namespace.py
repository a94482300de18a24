"""The imports of a generated module."""

import sys
from collections.abc import Iterable
from itertools import groupby

from agentc_compiler.python.names import class_name, free_name, legal_name

# Without the modules that only some versions of Python have, so that all of them sort imports alike.
_STANDARD_LIBRARY = sys.stdlib_module_names - frozenset(
    """aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap
    msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib""".split()  # noqa: SIM905
)


class Namespace:
    """Hands out names for imported things, and steps aside for the spec's own names."""

    def __init__(self, taken: Iterable[str]) -> None:
        """`taken` holds the module's class names, and its field names, which hide imports inside a class."""
        self._taken = set(taken)
        self._imported: dict[tuple[str, str], str] = {}
        self.stand_ins: dict[str, str] = {}

    def use(self, module: str, name: str, alias: str | None = None) -> str:
        """What to write for `module.name`. The module may be `builtins`."""
        if (module, name) not in self._imported:
            local = alias or name
            if local in self._taken:
                local = self.private(local)
            self._taken.add(local)
            self._imported[module, name] = local
        return self._imported[module, name]

    def reserve(self, names: Iterable[str]) -> None:
        """For variables, which would hide an import inside their function."""
        self._taken.update(names)

    def private(self, name: str) -> str:
        """A name with a leading underscore that nothing else in the module has."""
        chosen = free_name(f"_{legal_name(f'x_{name}', '')[2:] or 'name'}", self._taken)
        self._taken.add(chosen)
        return chosen

    def stand_in(self, name: str) -> str:
        """Another name for a type, for use inside a class where an attribute of the same name hides it."""
        self.adopt("__future__", "annotations")
        if name not in self.stand_ins:
            self.stand_ins[name] = self.private(class_name(name, "type"))
        return self.stand_ins[name]

    def adopt(self, module: str, name: str) -> None:
        """Import under its own name something that no attribute can hide, or one of the module's class names."""
        self._imported[module, name] = name

    def imports(self) -> str:
        """The import block, in isort's order."""
        needed = [(m, name, local) for (m, name), local in self._imported.items() if (m, name) != ("builtins", local)]
        needed.sort(key=lambda entry: (_module_order(entry[0]), name_rank(entry[1]), entry[1].lower()))
        sections = []
        for _, entries in groupby(needed, key=lambda entry: _section(entry[0])):
            modules = groupby(entries, key=lambda entry: entry[0])
            sections.append("\n".join(line for module, names in modules for line in _statements(module, names)))
        return "\n\n".join(sections)


def _module_order(module: str) -> tuple[int, bool, str]:
    return _section(module), module == ".", module.lower()


def _section(module: str) -> int:
    root = module.partition(".")[0]
    if root == "__future__":
        return 0
    if root in _STANDARD_LIBRARY:
        return 1
    if root in ("agentc_runtime", "pydantic", "typing_extensions"):
        return 2
    return 3 if root else 4


def name_rank(name: str) -> int:
    """As ruff sorts names: constants, classes and then the rest."""
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2


def _statements(module: str, entries: Iterable[tuple[str, str, str]]) -> list[str]:
    """One statement for the plain names, and one for each renamed one."""
    groups: dict[str, list[str]] = {}
    for _, name, local in entries:
        groups.setdefault("" if name == local else name, []).append(name if name == local else f"{name} as {local}")
    return [f"from {module} import {', '.join(names)}" for names in groups.values()]
