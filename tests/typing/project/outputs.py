"""Outputs have exactly the types of their specs."""

from datetime import date
from decimal import Decimal
from typing import Literal, assert_never, assert_type

from agentc_runtime import Result
from generated import action_items, chat, invoice_extraction, ticket_triage
from generated.invoice_extraction import Invoice, Unreadable

TICKET = ticket_triage.Input(subject="Help", body="It broke.")


def text() -> None:
    assert_type(chat.agent.run_sync("Hello"), Result[str])


def a_list() -> None:
    result = action_items.agent.run_sync("Notes", deps=action_items.Deps(team=["Ada"]))
    assert_type(result.output, list[action_items.Action])


async def fields() -> None:
    result = await ticket_triage.agent.run(TICKET)
    assert_type(result.output, ticket_triage.Output)
    assert_type(result.output.priority, Literal["low", "normal", "high", "urgent"])
    assert_type(ticket_triage.agent.parse_output("{}"), ticket_triage.Output)


async def step_by_step() -> None:
    async with ticket_triage.agent.iter(TICKET) as run:
        assert_type(run.result.output, ticket_triage.Output)


def a_wrong_attribute() -> object:
    return ticket_triage.agent.run_sync(TICKET).output.urgency  # error: attr-defined reportAttributeAccessIssue


def every_member_handled() -> None:
    output = invoice_extraction.agent.run_sync("Invoice").output
    assert_type(output, Invoice | Unreadable)
    match output:
        case Invoice():
            assert_type(output.total, Decimal)
            assert_type(output.due, date | None)
        case Unreadable():
            assert_type(output.reason, str)
        case _:
            assert_never(output)


def a_member_left_out() -> None:
    output = invoice_extraction.agent.run_sync("Invoice").output
    match output:
        case Invoice():
            pass
        case _:
            assert_never(output)  # error: arg-type reportArgumentType


def a_member_assumed() -> object:
    return invoice_extraction.agent.run_sync("Invoice").output.total  # error: union-attr reportAttributeAccessIssue
