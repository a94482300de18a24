"""A run's prompt and deps, from the command line."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from agentc_compiler.cli.attachments import attach
from agentc_compiler.running.agents import LoadedAgent
from agentc_runtime import Agent, File
from agentc_runtime._as_json import parse_deps, parse_input, takes_input
from agentc_runtime._core.codec import InvalidValue


def read_deps(agent: Agent[Any, Any], deps: str | None) -> object:
    return _parsed("--deps", json_argument("--deps", deps), lambda text: parse_deps(agent, text))


def read_request(
    loaded: LoadedAgent, prompt: str | None, input_: str | None, attached: Sequence[str]
) -> tuple[object, list[File]]:
    """The prompt or input, and the files that go with it."""
    agent = loaded.agent
    refuse_wrong_prompt(agent, prompt, input_)
    input_json, files = attach(attached, loaded.source, json_argument("--input", input_))
    if takes_input(agent):
        return _parsed("--input", input_json, lambda text: parse_input(agent, text, paths=True)), files
    if prompt == "-" or (prompt is None and not sys.stdin.isatty()):
        prompt = piped_prompt()
    if not prompt:
        raise click.UsageError(f"'{agent.name}' needs a prompt: pass it after the name, or pipe it in.")
    return prompt, files


def refuse_wrong_prompt(agent: Agent[Any, Any], prompt: str | None, input_: str | None) -> None:
    if takes_input(agent) and prompt is not None:
        raise click.UsageError(f"'{agent.name}' takes fields, not text: pass them as JSON with --input.")
    if not takes_input(agent) and input_ is not None:
        raise click.UsageError(f"'{agent.name}' takes text, not --input: pass it after the name.")


def piped_prompt() -> str:
    return _text_of("The prompt", "-")


def json_argument(option: str, given: str | None) -> str:
    """The JSON text that an option holds, or that of the file which it names."""
    if not given:
        return "{}"
    return given if given.lstrip().startswith("{") else _text_of(option, given)


def _parsed(option: str, json_text: str, parse: Callable[[str], object]) -> object:
    try:
        return parse(json_text)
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
