"""What a file's check can reach beyond the file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from agentc_compiler.diagnostics import Report
from agentc_compiler.load.files import Files
from agentc_compiler.load.lock import Locked, Use, read_lock
from agentc_compiler.load.project import Project
from agentc_compiler.nodes import Scalar

if TYPE_CHECKING:
    from agentc_compiler.check.checked import CheckedAgent


@dataclass(frozen=True)
class Surroundings:
    project: Project
    files: Files
    agent: Callable[[Scalar, Report], "CheckedAgent | None"]
    """The agent of that name. Raises `Mistake`, or gives None after adding that agent's own mistakes to the report."""
    locking: bool = False
    """Set while agentc.lock is being written, when the tools of MCP servers are not known yet."""

    @cached_property
    def lock(self) -> dict[Use, Locked]:
        """Raises `Mistake`."""
        return read_lock(self.files)
