"""What `agentc package` tells the runtime about a package, which has no specs."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from agentc_runtime._api.agent import Agent
from agentc_runtime._api.as_json import parse_deps
from agentc_runtime._values.problems import InvalidValue

MANIFEST = "agentc-package.json"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class CalleeNeeds(_Record):
    """The `env` deps of a sub-agent that its caller does not pass."""

    name: str
    module: str
    deps: list[str]

    def check(self, callee: Agent[Any, Any]) -> None:
        """Raises `ValueError` if the environment does not supply one."""
        try:
            parse_deps(callee, "{}")
        except InvalidValue as error:
            if problems := [each for each in error.problems if each.location and each.location[0] in self.deps]:
                raise ValueError(f"The sub-agent '{self.name}' lacks a dep. {InvalidValue(problems)}") from None


class PackagedAgent(_Record):
    name: str
    module: str
    callees: list[CalleeNeeds]


class Manifest(_Record):
    version: Literal[1] = 1
    package: str
    """The name under which the generated code is imported."""
    import_roots: list[str]
    agents: list[PackagedAgent]
    files: dict[str, str]
    """The SHA-256 of each file that was written, so that packaging again replaces only those."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Raises `OSError` or `ValueError`."""
        return cls.model_validate_json((folder / MANIFEST).read_bytes())
