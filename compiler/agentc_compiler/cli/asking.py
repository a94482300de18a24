"""Asking the person at the terminal about pending calls."""

import json
import sys

import click

from agentc_compiler.cli.console import printable
from agentc_compiler.diagnostics.escapes import visible_json
from agentc_runtime import Approve, Decision, Deny, Paused, PendingCall, Return


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(paused: Paused) -> dict[str, Decision]:
    return {call.tool_call_id: _ask(call) for call in paused.pending}


def describe(call: PendingCall) -> str:
    # Escaped, so that marks which reorder or hide text cannot make a call look like another.
    args = visible_json(json.dumps(call.args, ensure_ascii=False))
    return printable(f"{call.agent} calls {call.tool_name} {args}")


def json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _ask(call: PendingCall) -> Decision:
    click.echo(describe(call), err=True)
    if call.kind == "external":
        text = click.prompt("Its result, as JSON or text (nothing denies it)", default="", show_default=False, err=True)
        return Return(json_or_text(text)) if text else Deny()
    if click.confirm("Approve it?", default=False, err=True):
        return Approve()
    return Deny(click.prompt("What should the agent be told?", default="", show_default=False, err=True))
