"""The turns of `agentc run`, `chat` and `resume`."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeAlias
from uuid import uuid4

import click

from agentc_compiler.cli.asking import ask, can_ask
from agentc_compiler.cli.console import echo_json, printable
from agentc_compiler.cli.progress import Progress
from agentc_runtime import Agent, AgentError, Decision, ModelMessage, Paused, Result, StreamedRun
from agentc_runtime._as_json import dump_output

Ending: TypeAlias = Result[object] | Paused


class Conversation:
    """Keeps the history of every turn, however the turn ends. A `quiet` one neither streams nor asks."""

    def __init__(self, agent: Agent[Any, Any], deps: object, model: str | None, *, quiet: bool = False) -> None:
        self._agent = agent
        self._options: dict[str, Any] = {"deps": deps, "model": model}
        self._id = uuid4().hex
        self._history: list[ModelMessage] = []
        self._streams = not quiet and sys.stdout.isatty() and sys.stderr.isatty()
        self._asks = not quiet and can_ask()

    async def answer(self, prompt: object, attachments: Sequence[object] = ()) -> Ending:
        options = {**self._options, "conversation_id": self._id, "history": self._history, "attachments": attachments}
        if self._streams:
            return await self._show(self._agent.stream(prompt, **options))
        async with self._agent.iter(prompt, **options) as run:
            try:
                async for _ in run:
                    pass
            finally:
                self._history = run.messages
        return run.result

    async def resume(self, paused: Paused, decisions: Mapping[str, Decision]) -> Ending:
        """After a `ValueError`, nothing has run."""
        if self._streams:
            return await self._show(self._agent.resume_stream(paused, decisions, **self._options))
        try:
            ending: Ending = await self._agent.resume(paused, decisions, **self._options)
        except AgentError as error:
            self._history = error.messages
            raise
        self._history = ending.messages
        return ending

    def decide(self, ending: Ending, runner: asyncio.Runner) -> Ending:
        """Asks about each pause, if there is someone to ask. Ctrl-C at a question leaves the run paused."""
        while self._asks and isinstance(ending, Paused):
            try:
                ending = runner.run(self.resume(ending, ask(ending)))
            except ValueError as error:
                click.echo(printable(str(error)), err=True)
            except click.Abort:
                click.echo(err=True)
                break
        return ending

    def print_output(self, result: Result[object]) -> None:
        output = dump_output(self._agent, result.output)
        if isinstance(output, str):
            # With `color`, click leaves the text as it is.
            click.echo(printable(output) if sys.stdout.isatty() else output, color=True)
        else:
            echo_json(output)

    async def _show(self, stream: AbstractAsyncContextManager[StreamedRun[object, object], None]) -> Ending:
        progress, run = Progress(), None
        try:
            async with stream as run:
                async for event in run:
                    progress.show(event)
        finally:
            if run is not None:  # Read only now, when the run has stopped and recorded its finished calls.
                self._history = run.messages
                progress.end(run.usage)
        return run.result
