"""Decisions on pending calls, from the command line."""

from dataclasses import dataclass

import click

from agentc_compiler.cli.arguments import json_argument
from agentc_compiler.cli.asking import ask, can_ask, describe, json_or_text
from agentc_compiler.cli.console import printable
from agentc_compiler.cli.pause_file import json_object
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Approve, Decision, Deny, Paused, Return


@dataclass(frozen=True)
class Choices:
    """The decisions that the flags of `agentc resume` give."""

    approve: bool
    deny: str | None
    result: str | None
    by_id: str | None

    def on(self, paused: Paused) -> dict[str, Decision]:
        if self.by_id is not None:
            given = object_argument("--decisions", self.by_id)
            return {call_id: _decision(call_id, written) for call_id, written in given.items()}
        if self.approve or self.deny is not None or self.result is not None:
            other = Deny(self.deny or "") if self.result is None else Return(json_or_text(self.result))
            return {call.tool_call_id: Approve() if self.approve else other for call in paused.pending}
        if can_ask():
            return ask(paused)
        raise click.UsageError(f"Decide with --approve, --deny, --result or --decisions.\n{listed(paused)}")


def listed(paused: Paused) -> str:
    return "\n".join(f"  {printable(call.tool_call_id)}: {describe(call)}" for call in paused.pending)


def object_argument(option: str, given: str | None) -> JsonObject:
    try:
        return json_object(json_argument(option, given))
    except ValueError as error:
        raise click.UsageError(f"{option} cannot be read. {error}") from None


def _decision(call_id: str, written: object) -> Decision:
    match written:
        case "approve":
            return Approve()
        case "deny":
            return Deny()
        case {"approve": dict(args), **others} if not others:
            return Approve(args)
        case {"deny": str(message), **others} if not others:
            return Deny(message)
        case {"result": value, **others} if not others:
            return Return(value)
    forms = '"approve", "deny", {"approve": ARGS}, {"deny": REASON} or {"result": VALUE}'
    raise click.UsageError(f"The decision on '{printable(call_id)}' has to be {forms}.")
