"""Requirements, and all that they bring, at the versions that are installed here."""

from collections.abc import Iterable, Mapping
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from agentc_commands.package.refusal import CannotPackage

_LINUX = {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"}
_AGENTC = ("agentc-compiler", "agentc-runtime")


class Pins:
    """For Linux. What only Linux needs, and so is not installed on another system, is left for pip to choose."""

    def __init__(self) -> None:
        self.versions: dict[str, str] = {}
        self.notes: list[str] = []
        self._followed: set[tuple[str, str]] = set()
        self._unpinned: set[str] = set()

    @property
    def lines(self) -> list[str]:
        return sorted({*(f"{name}=={version}" for name, version in self.versions.items()), *self._unpinned})

    def add(self, requirements: Iterable[Requirement], remedy: str, extra: str = "") -> None:
        """`remedy` says how to install what is missing."""
        for requirement in requirements:
            name, marker = canonicalize_name(requirement.name), requirement.marker
            if name in _AGENTC or (marker and not marker.evaluate(_LINUX | {"extra": extra})):
                continue
            try:
                installed = distribution(name)
            except PackageNotFoundError:
                if marker and not marker.evaluate({"extra": extra}):
                    self._unpinned.add(f"{name}{requirement.specifier}")
                    continue
                raise CannotPackage(f"{name} is not installed, so its version cannot be pinned. {remedy}") from None
            if not requirement.specifier.contains(installed.version, prereleases=True):
                raise CannotPackage(f"{name} {installed.version} is not {requirement.specifier}. {remedy}")
            self.versions[name] = Version(installed.version).public
            if installed.read_text("direct_url.json") and (installed.read_text("INSTALLER") or "").strip() != "conda":
                self.notes.append(f"{name} was not installed by name. See that your registry has the same library.")
            for wanted in ("", *sorted(requirement.extras)):
                if (name, wanted) not in self._followed:
                    self._followed.add((name, wanted))
                    self.add(map(Requirement, installed.requires or ()), remedy, wanted)

    def add_imported(self, modules: Mapping[str, Path | None], root: Path) -> None:
        """The libraries that the project's code imports, where it has not stated them."""
        pinned = {"agentc-runtime", *self.versions}
        if not (others := sorted(module for module in modules if canonicalize_name(module) not in pinned)):
            return
        providers = packages_distributions()
        for module in others:
            names = {canonicalize_name(name) for name in providers.get(module, ())}.difference(_AGENTC)
            if len(names) == 1:
                self.add(map(Requirement, names), "Install it with pip.")
            elif not names & self.versions.keys():
                user = file.relative_to(root).as_posix() if (file := modules[module]) else "A command"
                self.notes.append(f"{user} imports '{module}'. If that is a library, name it in requirements.txt.")
