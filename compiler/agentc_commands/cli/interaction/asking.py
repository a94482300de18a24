"""Asking the person at the terminal about pending calls."""

import json
import sys
from typing import Any

import click

from agentc_commands.running.questions import answer_from, question_of
from agentc_compiler.diagnostics.escapes import visible, visible_json
from agentc_runtime import Agent, Approve, Decision, Deny, Paused, PendingCall, Return
from agentc_runtime.for_cli import printable


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(agent: Agent[Any, Any], paused: Paused) -> dict[str, Decision]:
    return {call.tool_call_id: _ask(agent, paused, call) for call in paused.pending}


def describe(call: PendingCall) -> str:
    if (question := question_of(call)) is not None:
        # Indented, so that a line of the question cannot pass for another call.
        return printable(f"{call.agent} asks: ") + "\n    ".join(map(visible, question.splitlines()))
    # Escaped, so that marks which reorder or hide text cannot make a call look like another.
    args = visible_json(json.dumps(call.args, ensure_ascii=False))
    return printable(f"{call.agent} calls {call.tool_name} {args}")


def json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def result_from(text: str, agent: Agent[Any, Any], paused: Paused, call: PendingCall) -> Return:
    return Return(json_or_text(text) if question_of(call) is None else answer_from(text, agent, paused, call))


def _ask(agent: Agent[Any, Any], paused: Paused, call: PendingCall) -> Decision:
    click.echo(describe(call), err=True)
    if question_of(call) is not None:
        return result_from(click.prompt("Your answer", err=True), agent, paused, call)
    if call.kind == "external":
        text = click.prompt("Its result, as JSON or text (nothing denies it)", default="", show_default=False, err=True)
        return Return(json_or_text(text)) if text else Deny()
    if click.confirm("Approve it?", default=False, err=True):
        return Approve()
    return Deny(click.prompt("What should the agent be told?", default="", show_default=False, err=True))
