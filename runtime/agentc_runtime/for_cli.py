"""What the `agentc` command shares with `python -m agentc_runtime`. It is quick to import, and needs click.

This is no public interface: it changes with the commands that it ships with.
"""

from agentc_runtime._cli.arguments import json_argument, object_argument, text_of
from agentc_runtime._cli.commands import shared_commands
from agentc_runtime._cli.console import echo_json, printable, tolerate_any_text
from agentc_runtime._cli.source import AgentSource

__all__ = [
    "AgentSource",
    "echo_json",
    "json_argument",
    "object_argument",
    "printable",
    "shared_commands",
    "text_of",
    "tolerate_any_text",
]
