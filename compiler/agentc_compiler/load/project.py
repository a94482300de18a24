"""A project: its folders, and the specs in them."""

import os
import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from agentc_compiler.load.configuration import Configuration
from agentc_compiler.load.policy import Policy


@dataclass(frozen=True)
class Project:
    root: Path
    specs: str = "specs"
    generated: str = "generated"
    policy: Policy = field(default_factory=Policy)

    @classmethod
    def find(cls, start: Path) -> "Project":
        """The project that `start` is in. Raises `Mistake`."""
        start = start.resolve()
        for folder in (start, *start.parents):
            if project := cls.configured(folder):
                return project
            if (folder / cls.specs).is_dir():
                return cls(folder)
        return cls(start)

    @classmethod
    def configured(cls, root: Path) -> "Project | None":
        """None if this very folder has no configuration. Raises `Mistake`."""
        found = Configuration.of(root)
        return cls(root, found.folder("specs"), found.folder("generated"), found.policy()) if found else None

    def spec_paths(self) -> list[str]:
        """The agents' files, from the root."""
        paths: list[str] = []
        for folder, _, names in os.walk(self.root / self.specs):
            inside = Path(folder).relative_to(self.root).as_posix()
            paths += (f"{inside}/{name}" for name in names)
        return sorted(filter(self.is_agent, paths))

    def is_agent(self, path: str) -> bool:
        """For a normalised path from the root. Editors' hidden files and what specs share are not agents."""
        if not path.startswith(f"{self.specs}/") or not path.lower().endswith((".yaml", ".yml")):
            return False
        return not any(part.startswith(("_", ".")) for part in path.removeprefix(f"{self.specs}/").split("/"))

    @property
    def package(self) -> str:
        """The name under which the generated package is imported."""
        return ".".join((self.root / self.generated).relative_to(self._package_root).parts)

    @property
    def import_roots(self) -> list[Path]:
        """The folders in which the generated package and the project's own modules are found."""
        return [path for path in dict.fromkeys([self._package_root, self.root, self.root / "src"]) if path.is_dir()]

    def owns(self, module: str) -> bool:
        """Whether a module is the project's own. So is one that is nowhere yet, since an engineer has to write it."""
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or top == "__main__":
            return False
        if any((root / f"{top}.py").is_file() or (root / top / "__init__.py").is_file() for root in self.import_roots):
            return True
        found = find_spec(top)  # Imports nothing, for a name without dots.
        places = [*(found.submodule_search_locations or [found.origin or ""])] if found else []
        return all(_is_source(Path(place).resolve(), self.root) for place in places)

    @property
    def _package_root(self) -> Path:
        folder = (self.root / self.generated).parent
        while folder != self.root and (folder / "__init__.py").exists():
            folder = folder.parent
        return folder


def _is_source(path: Path, root: Path) -> bool:
    """A virtual environment inside the project holds other people's code."""
    return path.is_relative_to(root) and {"site-packages", "dist-packages"}.isdisjoint(path.relative_to(root).parts)
