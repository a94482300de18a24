"""A project: its folders, and the specs in them."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from agentc_compiler.ir.types import JsonObject
from agentc_compiler.project.configuration import Configuration
from agentc_compiler.project.policy import Policy
from agentc_compiler.project.tree import FileTree, is_yaml


@dataclass(frozen=True)
class Project:
    root: Path
    specs: str = "specs"
    generated: str = "generated"
    policy: Policy = field(default_factory=Policy)
    overlay: FileTree | None = field(default=None, compare=False)
    """Read in place of the plain disk."""
    configuration: Configuration | None = field(default=None, compare=False, repr=False)
    models: dict[str, JsonObject] = field(default_factory=dict, hash=False)
    """The facts that it states, by each model's id."""

    @cached_property
    def tree(self) -> FileTree:
        return self.overlay or FileTree(self.root)

    @classmethod
    def find(cls, start: Path) -> "Project":
        """The project that `start` is in. Raises `Mistake`."""
        start = start.resolve()
        for folder in (start, *start.parents):
            if project := cls.configured(folder):
                return project
            if FileTree(folder).is_folder(cls.specs):
                return cls(folder)
        return cls(start)

    @classmethod
    def configured(cls, root: Path, overlay: FileTree | None = None) -> "Project | None":
        """None if this very folder has no configuration. Raises `Mistake`."""
        if (found := Configuration.of(overlay or FileTree(root))) is None:
            return None
        return cls(
            root, found.folder("specs"), found.folder("generated"), found.policy(), overlay, found, found.models()
        )

    def spec_paths(self) -> list[str]:
        """The agents' files, from the root."""
        return sorted(filter(self.is_agent, self.tree.paths_under(self.specs)))

    def is_agent(self, path: str) -> bool:
        """For a normalised path from the root. Editors' hidden files and what specs share are not agents."""
        if not path.startswith(f"{self.specs}/") or not is_yaml(path):
            return False
        return not any(part.startswith(("_", ".")) for part in path.removeprefix(f"{self.specs}/").split("/"))

    @property
    def package(self) -> str:
        """The name under which the generated package is imported."""
        return ".".join(PurePosixPath(self.generated).relative_to(self._package_root).parts)

    @property
    def levels_up(self) -> int:
        """From the file of a generated agent to the root."""
        return len(PurePosixPath(self.generated).parts) + 1

    @property
    def import_roots(self) -> list[Path]:
        """The folders in which the generated package and the project's own modules are found."""
        return [self.root / folder for folder in self._import_folders if self.tree.is_folder(str(folder))]

    def owns(self, module: str) -> bool:
        """Whether a module is the project's own. So is one that is nowhere yet, since an engineer has to write it."""
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or top == "__main__":
            return False
        files = (folder / name for folder in self._import_folders for name in (f"{top}.py", f"{top}/__init__.py"))
        if any(self.tree.is_file(str(file)) for file in files):
            return True
        found = find_spec(top)  # Imports nothing, for a name without dots.
        places = [*(found.submodule_search_locations or [found.origin or ""])] if found else []
        return all(_is_source(Path(place).resolve(), self.root) for place in places)

    @property
    def _import_folders(self) -> list[PurePosixPath]:
        return [*dict.fromkeys([self._package_root, PurePosixPath(), PurePosixPath("src")])]

    @property
    def _package_root(self) -> PurePosixPath:
        folder = PurePosixPath(self.generated).parent
        while folder.parts and self.tree.exists(f"{folder}/__init__.py"):
            folder = folder.parent
        return folder


def _is_source(path: Path, root: Path) -> bool:
    """A virtual environment inside the project holds other people's code."""
    return path.is_relative_to(root) and {"site-packages", "dist-packages"}.isdisjoint(path.relative_to(root).parts)
