"""The agents in a folder that `agentc package` wrote."""

import sys
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from agentc_runtime._api.agent import Agent
from agentc_runtime._cli.console import printable
from agentc_runtime._host.manifest import MANIFEST, Manifest, PackagedAgent


class PackagedAgents:
    def __init__(self, root: Path) -> None:
        self.root = root

    def load(self, names: Sequence[str]) -> list[Agent[Any, Any]]:
        return [self._imported(agent.module) for agent in self._named(names)]

    def check_callees(self, names: Sequence[str]) -> None:
        for agent in self._named(names):
            for needs in agent.callees:
                needs.check(self._imported(needs.module))

    @cached_property
    def _manifest(self) -> Manifest:
        try:
            return Manifest.read(self.root)
        except FileNotFoundError:
            message = f"There is no {MANIFEST} here. Go to a folder that 'agentc package' wrote."
        except (OSError, ValueError):
            message = f"{MANIFEST} cannot be read. Run 'agentc package' again, and install its requirements."
        raise click.ClickException(message)

    def _named(self, names: Sequence[str]) -> list[PackagedAgent]:
        agents = self._manifest.agents
        known = {agent.name: agent.module for agent in agents} | {agent.module: agent.module for agent in agents}
        if unknown := [name for name in names if name not in known]:
            modules = ", ".join(agent.module for agent in agents)
            raise click.UsageError(printable(f"There is no agent '{unknown[0]}'. This package has: {modules}"))
        return [agent for agent in agents if not names or agent.module in map(known.get, names)]

    def _imported(self, module: str) -> Agent[Any, Any]:
        roots = [str(self.root / folder) for folder in self._manifest.import_roots]
        sys.path[:0] = [root for root in roots if root not in sys.path]
        name = f"{self._manifest.package}.{module}"
        try:
            agent: Agent[Any, Any] = import_module(name).agent
        except Exception as error:
            raise click.ClickException(printable(f"The agent '{module}' cannot be imported: {error}")) from error
        return agent
