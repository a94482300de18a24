"""A call of another agent."""

from dataclasses import dataclass

from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class SubAgent:
    name: str
    module: str
    deps: tuple[tuple[str, Compiled], ...]
    can_pause: bool
    host_deps: frozenset[str]
    """The caller's deps that have a say in where that agent's requests go."""
