"""The turns of `agentc run` and `agentc chat`."""

import sys
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import click

from agentc_compiler.cli.console import echo_json, printable
from agentc_compiler.cli.progress import Progress
from agentc_runtime import Agent, ModelMessage, Result
from agentc_runtime.compiled import dump_output


class Conversation:
    """Keeps the history of every turn, however the turn ends."""

    def __init__(self, agent: Agent[Any, Any], deps: object, model: str | None) -> None:
        self._agent = agent
        self._options: dict[str, Any] = {"deps": deps, "model": model, "conversation_id": uuid4().hex}
        self._history: list[ModelMessage] = []

    async def answer(self, prompt: object, attachments: Sequence[object] = ()) -> None:
        """Prints the agent's output, or raises an `AgentError`."""
        at_terminal = sys.stdout.isatty()
        turn = self._stream if at_terminal and sys.stderr.isatty() else self._run
        result = await turn(prompt, {**self._options, "history": self._history, "attachments": attachments})
        output = dump_output(self._agent, result.output)
        if isinstance(output, str):
            # With `color`, click leaves the text as it is.
            click.echo(printable(output) if at_terminal else output, color=True)
        else:
            echo_json(output)

    async def _run(self, prompt: object, options: dict[str, Any]) -> Result[object]:
        async with self._agent.iter(prompt, **options) as run:
            try:
                async for _ in run:
                    pass
            finally:
                self._history = run.messages
        return run.result

    async def _stream(self, prompt: object, options: dict[str, Any]) -> Result[object]:
        progress, run = Progress(), None
        try:
            async with self._agent.stream(prompt, **options) as run:
                async for event in run:
                    progress.show(event)
        finally:
            if run is not None:  # Read only now, when the run has stopped and recorded its finished calls.
                self._history = run.messages
                progress.end(run.usage)
        return run.result
