"""`agentc chat`."""

import asyncio
import sys
from collections.abc import Iterator

import click

from agentc_compiler.cli.agents import load_agent
from agentc_compiler.cli.arguments import read_deps
from agentc_compiler.cli.asking import describe
from agentc_compiler.cli.console import printable
from agentc_compiler.cli.conversation import Conversation
from agentc_runtime import AgentError, Paused
from agentc_runtime._as_json import parse_input, takes_input
from agentc_runtime._core.codec import InvalidValue


def chat_with(name: str, deps: str | None, model: str | None) -> None:
    agent = load_agent(name).agent
    conversation = Conversation(agent, read_deps(agent, deps), model)
    typed, failed = sys.stdin.isatty(), False
    if typed:
        message = "a message, as a JSON object of the input's fields" if takes_input(agent) else "a message"
        click.echo(f"Each line is {message}. Ctrl-C stops a turn, and Ctrl-D leaves.", err=True)
    with asyncio.Runner() as runner:
        for line in _messages(typed):
            try:
                prompt = parse_input(agent, line, paths=True) if takes_input(agent) else line
                ending = conversation.decide(runner.run(conversation.answer(prompt)), runner)
                if isinstance(ending, Paused):
                    raise AgentError(f"Nobody decided, so this did not happen: {describe(ending.pending[0])}")
                conversation.print_output(ending)
            except (AgentError, InvalidValue) as error:
                failed = True
                click.echo(f"Error: {printable(str(error))}", err=True)
            except KeyboardInterrupt:
                if not typed:
                    raise
                click.echo("Stopped.", err=True)
    if failed and not typed:
        sys.exit(1)


def _messages(typed: bool) -> Iterator[str]:
    with click.open_file("-", encoding="utf-8-sig", errors="surrogateescape") as stdin:
        while True:
            if typed:
                click.echo("> ", err=True, nl=False)
            if not (line := stdin.readline()):
                return
            if line.strip():
                yield line.rstrip("\r\n")
