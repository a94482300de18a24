"""An agent's deps, input and output as JSON, for commands and servers."""

from typing import Any, TypeVar

from pydantic import JsonValue

from agentc_runtime._api.agent import Agent
from agentc_runtime._messages.files import allowing_file_paths

T = TypeVar("T")


def parse_deps(agent: Agent[T, Any, Any], json_text: str) -> T:
    """The agent's deps from JSON, or `InvalidValue`."""
    return agent._deps.parse(json_text)


def takes_input(agent: Agent[Any, Any, Any]) -> bool:
    """Whether the agent's prompt is an `Input` rather than text."""
    return agent._input is not None


def takes_follow_ups(agent: Agent[Any, Any, Any]) -> bool:
    """Whether, given a history, it takes text in place of its `Input`."""
    return agent._takes_follow_ups


def parse_input(agent: Agent[Any, Any, T], json_text: str, *, paths: bool = False) -> T:
    """The agent's `Input` from JSON, or `InvalidValue`. With `paths`, the JSON may name files on this machine."""
    if agent._input is None:
        raise TypeError(f"Agent '{agent.name}' takes text, not an input.")
    with allowing_file_paths(paths):
        return agent._input.parse(json_text)


def dump_output(agent: Agent[Any, T, Any], output: T) -> JsonValue:
    """An output as the JSON that `parse_output` reads."""
    return agent._dump_output(output)
