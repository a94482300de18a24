"""Decisions on pending calls, from the command line."""

from dataclasses import dataclass
from typing import Any

import click

from agentc_commands.cli.interaction.asking import ask, can_ask, describe, result_from
from agentc_commands.running.questions import question_of
from agentc_runtime import Agent, Approve, Decision, Deny, Paused, PendingCall
from agentc_runtime.for_cli import object_argument, printable
from agentc_runtime.for_commands import read_decision


@dataclass(frozen=True)
class DecisionOptions:
    """The decisions that the flags of `agentc resume` give."""

    approve: bool
    deny: str | None
    result: str | None
    by_id: str | None

    def on(self, agent: Agent[Any, Any], paused: Paused) -> dict[str, Decision]:
        if self.by_id is not None:
            given = object_argument("--decisions", self.by_id)
            try:
                return {call_id: read_decision(call_id, written) for call_id, written in given.items()}
            except ValueError as error:
                raise click.UsageError(printable(str(error))) from None
        if self.approve or self.deny is not None or self.result is not None:
            if self.approve and self.result is not None and len({call.kind for call in paused.pending}) == 1:
                raise click.UsageError(f"Pass only one of --approve and --result for these calls.\n{listed(paused)}")
            if self.result is not None and not self.approve and _is_mixed(paused):
                words = (
                    "Some calls need approval, which is no answer. Add --approve, or decide on each with --decisions."
                )
                raise click.UsageError(f"{words}\n{listed(paused)}")
            return {call.tool_call_id: self._on_call(agent, paused, call) for call in paused.pending}
        if can_ask():
            return ask(agent, paused)
        raise click.UsageError(f"Decide with --approve, --deny, --result or --decisions.\n{listed(paused)}")

    def _on_call(self, agent: Agent[Any, Any], paused: Paused, call: PendingCall) -> Decision:
        if self.result is not None and not (self.approve and call.kind == "approval"):
            return result_from(self.result, agent, paused, call)
        return Approve() if self.approve else Deny(self.deny or "")


def _is_mixed(paused: Paused) -> bool:
    """Whether it waits for both an answer and an approval."""
    pending = paused.pending
    return any(question_of(call) is not None for call in pending) and any(call.kind == "approval" for call in pending)


def listed(paused: Paused) -> str:
    return "\n".join(f"  {printable(call.tool_call_id)}: {describe(call)}" for call in paused.pending)
