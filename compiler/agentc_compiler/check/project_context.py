"""What a file's check can reach beyond the file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from agentc_compiler.check.checked import CheckedAgent, Declarations, ResolvedType
from agentc_compiler.check.handoffs.team import Member
from agentc_compiler.check.scopes import CallTypes, Scopes
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import JSON
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.lock import LockedRecord, Use, read_lock
from agentc_compiler.syntax.nodes import Scalar


@dataclass(frozen=True)
class ProjectContext:
    project: Project
    files: Files
    agent: Callable[[Scalar, Report], CheckedAgent | None]
    """The agent of that name. Raises `Mistake`, or gives None after adding that agent's own mistakes to the report."""
    team: Callable[[Scalar, Report], dict[str, Member]]
    """Likewise for a handoff: that agent first, and then all that it can reach. Empty if one of them has mistakes."""
    locking: bool = False
    """Set while agentc.lock is being written, when the tools of MCP servers are not known yet."""

    @cached_property
    def lock(self) -> dict[Use, LockedRecord]:
        """Raises `Mistake`."""
        return read_lock(self.files)

    def scopes(self, declarations: Declarations, input: ResolvedType | None, report: Report) -> Scopes:
        imported = [tool for shared, _ in declarations.imports.files for tool in shared.declarations.tools]
        tools = [
            CallTypes(
                tool.name,
                tool.python_name,
                tool.source.args.type,
                (tool.source.returns or ResolvedType(JSON)).type,
                tool.span,
            )
            for tool in [*imported, *declarations.tools]
        ]
        return Scopes(
            self.project,
            self.files,
            report,
            table=declarations.table,
            deps=declarations.deps.type,
            input=input.type if input else None,
            tools=tools if declarations.tools_known else None,
        )
