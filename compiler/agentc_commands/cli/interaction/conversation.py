"""The turns of `agentc run`, `chat` and `resume`."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from typing import Any, cast
from uuid import uuid4

import click

from agentc_commands.cli.interaction.asking import ask, can_ask
from agentc_runtime import Agent, Decision, ModelMessage, Paused, Result, WebCitation
from agentc_runtime.for_cli import echo_json, printable
from agentc_runtime.for_commands import Driver, Resume, RunOptions, RunOutcome, Start


class Conversation:
    """Keeps the history of every turn, however the turn ends. A `quiet` one neither streams nor asks."""

    def __init__(self, agent: Agent[Any, Any], deps: object, model: str | None, *, quiet: bool = False) -> None:
        self._agent = agent
        self._deps = deps
        self._model = model
        self._id = uuid4().hex
        self._history: list[ModelMessage] = []
        self._streams = not quiet and sys.stdout.isatty() and sys.stderr.isatty()
        self._asks = not quiet and can_ask()

    @property
    def has_begun(self) -> bool:
        return bool(self._history)

    async def answer(self, prompt: object, attachments: Sequence[object] = ()) -> RunOutcome:
        options = RunOptions(conversation_id=self._id, history=self._history, attachments=cast("Any", attachments))
        return await self.follow(Driver(self._agent, Start(prompt, self._deps, options), model=self._model))

    def resumed(self, paused: Paused, decisions: Mapping[str, Decision]) -> Driver:
        """Runs nothing yet."""
        return Driver(self._agent, Resume(paused, decisions, self._deps), model=self._model)

    async def follow(self, driver: Driver) -> RunOutcome:
        if driver.refusal:
            return driver.outcome
        try:
            return await (_shown(driver) if self._streams else driver.run())
        finally:
            self._history = driver.outcome.messages

    def decide(self, outcome: RunOutcome, runner: asyncio.Runner) -> RunOutcome:
        """Asks about each pause, if there is someone to ask. Ctrl-C at a question leaves the run paused."""
        while self._asks and isinstance(paused := outcome.ending, Paused):
            try:
                driver = self.resumed(paused, ask(self._agent, paused))
            except UnicodeError as error:
                click.echo(printable(str(error)), err=True)
                continue
            except click.Abort:
                click.echo(err=True)
                break
            if driver.refusal:
                click.echo(printable(driver.refusal.message), err=True)
            else:
                outcome = runner.run(self.follow(driver))
        return outcome


def citations_of(outcome: RunOutcome) -> list[WebCitation]:
    return outcome.ending.citations if isinstance(outcome.ending, Result) else []


def print_sources(outcome: RunOutcome) -> None:
    """On standard error, so that a pipe gets the output alone."""
    if titles := {citation.url: citation.title for citation in citations_of(outcome)}:
        lines = (" ".join(f"- {title} {url}".split()) for url, title in titles.items())
        click.echo(printable("\n".join(["Sources:", *lines])), err=True)


def print_output(output: object) -> None:
    if isinstance(output, str):
        # With `color`, click leaves the text as it is.
        click.echo(printable(output) if sys.stdout.isatty() else output, color=True)
    else:
        echo_json(output)


async def _shown(driver: Driver) -> RunOutcome:
    from agentc_commands.cli.progress import Progress  # rich is slow to import.

    progress = Progress()
    try:
        return await driver.run(progress.show)
    finally:
        progress.end(driver.usage)
