"""`agentc chat`."""

import asyncio
import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from agentc_commands.cli.agents import load_agent
from agentc_commands.cli.interaction.arguments import read_deps
from agentc_commands.cli.interaction.asking import describe
from agentc_commands.cli.interaction.conversation import Conversation, print_output, print_sources
from agentc_runtime import Agent, Paused
from agentc_runtime.for_cli import printable
from agentc_runtime.for_commands import InvalidValue, RunFailure, parse_input, takes_follow_ups, takes_input


def chat_with(name: str, deps: str | None, model: str | None) -> None:
    loaded = load_agent(name)
    agent, is_text = loaded.agent, loaded.source.input_is_text
    conversation = Conversation(agent, read_deps(agent, deps), model)
    typed, failed = sys.stdin.isatty(), False
    if typed:
        message = "the input as JSON, or after that a text" if takes_input(agent) and not is_text else "a message"
        click.echo(f"Each line is {message}. Ctrl-C stops a turn, and Ctrl-D leaves.", err=True)
    with asyncio.Runner() as runner:
        for line in _messages(typed):
            try:
                prompt = _prompt(agent, json.dumps(line) if is_text else line, conversation.has_begun)
                outcome = conversation.decide(runner.run(conversation.answer(prompt)), runner)
                if isinstance(ending := outcome.ending, RunFailure):
                    raise ValueError(ending.message)
                if isinstance(ending, Paused):
                    raise ValueError(f"Nobody decided, so this did not happen: {describe(ending.pending[0])}")
                print_output(outcome.output)
                print_sources(outcome)
            except ValueError as error:
                failed = True
                click.echo(f"Error: {printable(str(error))}", err=True)
            except KeyboardInterrupt:
                if not typed:
                    raise
                click.echo("Stopped.", err=True)
    if failed and not typed:
        sys.exit(1)


def _prompt(agent: Agent[Any, Any], line: str, has_begun: bool) -> object:
    """What starts like JSON is never sent as a follow-up, so that a slip in an input is reported."""
    try:
        return parse_input(agent, line, paths=True) if takes_input(agent) else line
    except InvalidValue:
        if has_begun and takes_follow_ups(agent) and not line.lstrip().startswith(("{", "[")):
            return line
        raise


def _messages(typed: bool) -> Iterator[str]:
    with click.open_file("-", encoding="utf-8-sig", errors="surrogateescape") as stdin:
        while True:
            if typed:
                click.echo("> ", err=True, nl=False)
            if not (line := stdin.readline()):
                return
            if line.strip():
                yield line.rstrip("\r\n")
