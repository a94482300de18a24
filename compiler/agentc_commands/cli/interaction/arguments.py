"""A run's prompt and deps, from the command line."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from agentc_commands.cli.interaction.attachments import attach
from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.ir.types import NULL, alternatives, describe, sole_object
from agentc_runtime import Agent, File
from agentc_runtime.for_cli import json_argument, text_of
from agentc_runtime.for_commands import InvalidValue, parse_deps, parse_input, takes_input


def read_deps(agent: Agent[Any, Any], deps: str | None) -> object:
    return _parsed("--deps", json_argument("--deps", deps), lambda text: parse_deps(agent, text))


def read_request(
    loaded: LoadedAgent, prompt: str | None, input_: str | None, attached: Sequence[str]
) -> tuple[object, list[File]]:
    """The prompt or input, and the files that go with it."""
    agent = loaded.agent
    if prompt is None and input_ is None and loaded.source.input_is_text and not sys.stdin.isatty():
        prompt = piped_prompt() or None
    input_json, files = attach(attached, loaded.source, input_argument(loaded, prompt, input_))
    if shape := loaded.source.input:
        if not input_ and input_json == "{}" and not sole_object(shape.type, loaded.source.types):
            if NULL not in alternatives(shape.type, loaded.source.types):
                words = describe(shape.type, loaded.source.types)
                raise click.UsageError(f"'{agent.name}' needs its input ({words}): pass it as JSON with --input.")
            input_json = "null"
        return _parsed("--input", input_json, lambda text: parse_input(agent, text, paths=True)), files
    if prompt == "-" or (prompt is None and not sys.stdin.isatty()):
        prompt = piped_prompt()
    if not prompt:
        raise click.UsageError(f"'{agent.name}' needs a prompt: pass it after the name, or pipe it in.")
    return prompt, files


def input_argument(loaded: LoadedAgent, prompt: str | None, input_: str | None) -> str:
    """The input as JSON text, which is `{}` if none is given."""
    agent, source = loaded.agent, loaded.source
    if source.input and prompt is not None:
        if sole_object(source.input.type, source.types):
            raise click.UsageError(f"'{agent.name}' takes fields, not text: pass them as JSON with --input.")
        if input_ is not None or not source.input_is_text:
            words = describe(source.input.type, source.types)
            raise click.UsageError(f"'{agent.name}' takes an input ({words}): pass only that, as JSON with --input.")
        return json.dumps(piped_prompt() if prompt == "-" else prompt)
    if not takes_input(agent) and input_ is not None:
        raise click.UsageError(f"'{agent.name}' takes text, not --input: pass it after the name.")
    return json_argument("--input", input_)


def piped_prompt() -> str:
    return text_of("The prompt", "-")


def _parsed(option: str, json_text: str, parse: Callable[[str], object]) -> object:
    try:
        return parse(json_text)
    except InvalidValue as error:
        raise click.UsageError(f"{option} does not fit the spec: {error}") from None
