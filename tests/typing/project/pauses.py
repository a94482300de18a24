"""Only the callers of an agent that can pause have to handle that."""

from typing import assert_type

from agentc_runtime import Agent, Approve, Paused, Result
from generated import refund, ticket_triage


def handled(deps: refund.Deps) -> refund.Output:
    result = refund.agent.run_sync("Hello", deps=deps)
    while isinstance(result, Paused):
        result = refund.agent.resume_sync(result, {call.tool_call_id: Approve() for call in result.pending}, deps=deps)
    return result.output


def forgotten(deps: refund.Deps) -> object:
    return refund.agent.run_sync("Hello", deps=deps).output  # error: union-attr reportAttributeAccessIssue


def never_pauses(ticket: ticket_triage.Input) -> None:
    assert_type(ticket_triage.agent.run_sync(ticket), Result[ticket_triage.Output])


def has_the_common_base() -> Agent[refund.Deps, refund.Output]:
    return refund.agent
