"""A limit on cost needs the price of every model that the run may ask."""

from collections.abc import Callable, Iterator

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit import codes
from agentc_compiler.check.fit.combinations import combinations
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import Span
from agentc_runtime.for_compiler import PROVIDERS, Price, Pricing

_HELP = "add its rates for a million tokens beside its 'name', as in 'price: {input: 2.50, output: 10}'"


def check_prices(checked: CheckedAgent, find: Callable[[str], CheckedAgent | None], report: Report) -> None:
    """`find` gives an agent that is called as a tool, by its module."""
    for limited in (checked, *checked.local_agents):
        if not ((limits := limited.spec.limits) and limits.cost):
            continue
        found = (each for agent in _reachable(limited, find) for each in _unpriced(agent))
        for span, name, reason in dict.fromkeys(found):
            is_here = span.file.path == limits.span().file.path
            message = f"'limits.cost' needs the price of '{name}'{'' if is_here else f' in {span.file.path}'}"
            report.error(
                codes.UNKNOWN_PRICE, span if is_here else limits.span("cost"), f"{message}, but {reason}", _HELP
            )


def _reachable(first: CheckedAgent, find: Callable[[str], CheckedAgent | None]) -> list[CheckedAgent]:
    found, seen = [first], {first.module}
    for agent in found:  # It grows.
        called = (find(callee.module) for tool in agent.all_tools if (callee := tool.implementation.callee))
        for other in (*agent.step_agents, *(each.agent for each in agent.reached), *called):
            if other and other.module not in seen:
                seen.add(other.module)
                found.append(other)
    return [agent for agent in found if not agent.workflow]


def _unpriced(checked: CheckedAgent) -> Iterator[tuple[Span, str, str]]:
    for combination in combinations(checked):
        searches = any(built_in.name == "web_search" for built_in, _ in combination.built_ins)
        for entry in combination.models:
            written, (provider, _, name) = entry.written, entry.id.partition(":")
            price = Price(**written.price.given()) if written.price else None
            pricing = Pricing(provider, name, written.base_url.text if written.base_url else None, price)
            if provider in PROVIDERS and (reason := pricing.why_unknown(searches=searches)):
                yield written.span("name"), entry.id, reason
