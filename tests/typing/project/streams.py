"""Events have the types of their agent's output."""

from decimal import Decimal
from typing import Literal, TypeVar, assert_type

from agentc_runtime import Agent, FinalResultEvent, PartialOutputEvent, StreamEvent
from generated import action_items, chat, invoice_extraction, ticket_triage

D = TypeVar("D")
T = TypeVar("T")
TICKET = ticket_triage.Input(subject="Help", body="It broke.")


async def text() -> None:
    async with chat.agent.stream("Hello") as run:
        async for event in run:
            assert_type(event, StreamEvent[str, str])


async def fields() -> None:
    async with ticket_triage.agent.stream(TICKET) as run:
        async for event in run:
            if isinstance(event, PartialOutputEvent):
                assert_type(event.output, ticket_triage.PartialOutput)
                assert_type(event.output.priority, Literal["low", "normal", "high", "urgent"] | None)
                print(len(event.output.summary))  # error: arg-type reportArgumentType
            elif isinstance(event, FinalResultEvent):
                assert_type(event.output.summary, str)
    assert_type(run.result.output, ticket_triage.Output)


async def a_list() -> None:
    async with action_items.agent.stream("Notes", deps=action_items.Deps(team=["Ada"])) as run:
        async for event in run:
            if event.kind == "partial-output":
                assert_type(event.output, list[action_items.PartialAction])


async def a_union() -> None:
    async with invoice_extraction.agent.stream("Invoice") as run:
        async for event in run:
            match event:
                case PartialOutputEvent(output=invoice_extraction.PartialInvoice() as invoice):
                    assert_type(invoice.total, Decimal | None)
                case _:
                    pass


async def streamed_output(agent: Agent[D, T], deps: D) -> T:
    async with agent.stream("Hello", deps=deps) as run:
        async for _ in run:
            pass
    return run.result.output


async def any_agent() -> None:
    assert_type(await streamed_output(chat.agent, chat.Deps()), str)
    assert_type(await streamed_output(ticket_triage.agent, ticket_triage.Deps()), ticket_triage.Output)
