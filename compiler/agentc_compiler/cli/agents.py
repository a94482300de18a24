"""The agents that a command names, with failures put as a command puts them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from agentc_compiler.cli.reporting import find_project, show
from agentc_compiler.running.agents import BuiltProject, LoadedAgent, NotRunnable, UnknownAgent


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
