"""Decisions on pending calls, from the command line."""

from dataclasses import dataclass

import click

from agentc_compiler.cli.arguments import json_argument
from agentc_compiler.cli.asking import ask, can_ask, describe, json_or_text
from agentc_compiler.cli.console import printable
from agentc_compiler.cli.pause_file import json_object
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Approve, Decision, Deny, Paused, Return
from agentc_runtime._core.pause import read_decision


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
            try:
                return {call_id: read_decision(call_id, written) for call_id, written in given.items()}
            except ValueError as error:
                raise click.UsageError(printable(str(error))) from None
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
