"""A run needs the deps and the prompt that its spec asks for."""

from generated import action_items, ticket_triage
from generated.order_support import Deps, agent

ADA = Deps(customer_id="ada", customer_name="Ada")
TEAM = action_items.Deps(team=["Ada"])
TICKET = ticket_triage.Input(subject="Help", body="It broke.")


async def accepted() -> None:
    await agent.run("Hello", deps=ADA, model="ollama:qwen3")
    await ticket_triage.agent.run(TICKET)
    await ticket_triage.agent.run(TICKET, deps=ticket_triage.Deps(product="a bank"))
    first = await ticket_triage.agent.run(TICKET)
    print(ticket_triage.agent.run_sync("Why?", history=first.messages).output)


async def missing_deps() -> None:
    agent.run_sync("Hello")  # error: call-arg reportCallIssue
    await agent.run("Hello")  # error: call-arg reportCallIssue
    Deps(customer_id="ada")  # error: call-arg reportCallIssue


def wrong_deps() -> None:
    agent.run_sync("Hello", deps=TEAM)  # error: arg-type reportArgumentType
    agent.run_sync("Hello", deps=None)  # error: arg-type reportArgumentType
    ticket_triage.agent.run_sync(TICKET, deps=ADA)  # error: call-overload reportArgumentType
    Deps(customer_id=7, customer_name="Ada")  # error: arg-type reportArgumentType
    Deps(customer_id="ada", customer_name="Ada", tier="pro")  # error: call-arg reportCallIssue


def wrong_prompts() -> None:
    agent.run_sync(TICKET, deps=ADA)  # error: arg-type reportArgumentType
    ticket_triage.agent.run_sync("It broke.")  # error: call-overload reportArgumentType
    ticket_triage.Input(subject="Help", body="It broke.", plan="gold")  # error: arg-type reportArgumentType
