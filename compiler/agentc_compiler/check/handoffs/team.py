"""Agents that can hand the conversation to each other."""

from collections.abc import Callable
from dataclasses import dataclass

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.syntax.nodes import Scalar


@dataclass(frozen=True)
class Edge:
    """One entry of `handoffs`."""

    name: Scalar
    path: str
    deps: dict[str, Compiled]
    sets_deps: bool


@dataclass(frozen=True)
class Member:
    """An agent that is checked but for what lies beyond its own handoffs."""

    agent: CheckedAgent
    edges: list[Edge]


def team_of(first: str, member: Callable[[str], Member]) -> dict[str, Member]:
    """The agent at this path and all that it can reach, by their paths."""
    team, paths = {}, [first]
    for path in paths:  # It grows.
        team[path] = member(path)
        paths += [edge.path for edge in team[path].edges if edge.path not in paths]
    return team
