"""Advice for a workflow's step that needs a value which may be absent.

A stand-in would send the workflow on with made-up data, so a step that ends it is offered first.
"""

from jinja2 import nodes

from agentc_compiler.expressions.parsing.source import Place


def guard_step(condition: str) -> str:
    return f"add an earlier step with 'when: {condition}' and a 'return' or a 'fail'"


def for_absent(place: Place, stand_in: str | None) -> str:
    """`stand_in` is an example of one."""
    is_path = isinstance(place.node, nodes.Getattr | nodes.Getitem | nodes.Filter)
    value = place.text if is_path else f"({place.text})"
    otherwise = f"; only if a stand-in will do, write {value} | default({stand_in})" if stand_in else ""
    return f"{guard_step(f'{value} is none')}{otherwise}"
