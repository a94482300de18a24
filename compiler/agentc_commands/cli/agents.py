"""The agents that a command names, with failures put as a command puts them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click

from agentc_commands.cli.reporting import find_project, show
from agentc_commands.running.agents import BuiltProject, LoadedAgent, NotRunnable, UnknownAgent
from agentc_commands.running.callees import check_callees
from agentc_runtime import Agent


class ProjectAgents:
    """For the commands that the runtime has too."""

    def __init__(self) -> None:
        self._loaded = cache(load_agents)

    @property
    def root(self) -> Path:
        return find_project().root

    def load(self, names: Sequence[str]) -> list[Agent[Any, Any]]:
        return [loaded.agent for loaded in self._loaded(tuple(names))]

    def check_callees(self, names: Sequence[str]) -> None:
        check_callees(self._loaded(tuple(names)), load_agents)


def load_agent(name: str) -> LoadedAgent:
    return load_agents([name])[0]


def load_agents(names: Sequence[str]) -> list[LoadedAgent]:
    """With no names, all of the project's."""
    built = BuiltProject(find_project())
    with explained():
        return [built.load(path) for path in dict.fromkeys(map(built.path_of, names)) or built.paths]


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except UnknownAgent as error:
        raise click.UsageError(str(error)) from None
    except NotRunnable as error:
        show(error.diagnostics, err=True)
        raise click.ClickException(str(error)) from error
