"""A run's prompt and deps, from the command line."""

import sys
from collections.abc import Callable
from typing import Any

import click

from agentc_runtime import Agent
from agentc_runtime.compiled import InvalidValue, parse_deps, parse_input, takes_input

deps_option = click.option("--deps", metavar="JSON|FILE", help="The agent's deps.")
input_option = click.option("--input", "input_", metavar="JSON|FILE", help="The input, for an agent that has one.")
model_option = click.option("--model", metavar="PROVIDER:NAME", help="A model in place of the spec's.")


def read_deps(agent: Agent[Any, Any], deps: str | None) -> object:
    return _parsed("--deps", deps or "{}", lambda text: parse_deps(agent, text))


def read_prompt(agent: Agent[Any, Any], prompt: str | None, input_: str | None) -> object:
    if takes_input(agent):
        if prompt is not None:
            raise click.UsageError(f"'{agent.name}' takes fields, not text: pass them as JSON with --input.")
        return _parsed("--input", input_ or "{}", lambda text: parse_input(agent, text))
    if input_ is not None:
        raise click.UsageError(f"'{agent.name}' takes text, not --input: pass it after the name.")
    if prompt == "-" or (prompt is None and not sys.stdin.isatty()):
        prompt = _text_of("The prompt", "-")
    if not prompt:
        raise click.UsageError(f"'{agent.name}' needs a prompt: pass it after the name, or pipe it in.")
    return prompt


def _parsed(option: str, given: str, parse: Callable[[str], object]) -> object:
    is_json = given.lstrip().startswith("{")
    try:
        return parse(given if is_json else _text_of(option, given))
    except InvalidValue as error:
        raise click.UsageError(f"{option} does not fit the spec: {error}") from None


def _text_of(what: str, path: str) -> str:
    try:
        with click.open_file(path, encoding="utf-8-sig") as file:
            return str(file.read())
    except OSError as error:
        raise click.UsageError(f"{what} takes a JSON object or a file, but '{path}': {error.strerror}.") from None
    except UnicodeDecodeError:
        raise click.UsageError(f"{what} is not UTF-8 text: save it again as UTF-8.") from None
