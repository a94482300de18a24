"""Where a command gets its agents: from a project, which is built first, or from a package."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from agentc_runtime._api.agent import Agent


class AgentSource(Protocol):
    """Each member may raise `click.ClickException`."""

    @property
    def root(self) -> Path:
        """The folder of the settings, and of the run database unless another is named."""

    def load(self, names: Sequence[str]) -> "list[Agent[Any, Any]]":
        """With no names, all."""

    def check_callees(self, names: Sequence[str]) -> None:
        """Raises `ValueError` if a sub-agent of these agents lacks an environment variable."""
