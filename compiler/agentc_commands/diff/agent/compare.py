"""Changes to one agent."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from pydantic import JsonValue

from agentc_commands.diff.agent.access import permissions
from agentc_commands.diff.agent.capabilities import capability_changes, model_changes
from agentc_commands.diff.agent.checks import check_changes
from agentc_commands.diff.agent.environment import environment_changes
from agentc_commands.diff.agent.pauses import pause_changes
from agentc_commands.diff.agent.steps import step_changes
from agentc_commands.diff.agent.tools import new_tool, tool_changes
from agentc_commands.diff.changes import Change, quote
from agentc_commands.diff.places import Place
from agentc_commands.diff.texts import joined
from agentc_commands.diff.types.pairs import Edge
from agentc_commands.diff.types.shapes import shape_changes
from agentc_commands.diff.types.variance import reader_breaks, supplier_breaks
from agentc_commands.diff.values import text_change, value_changes
from agentc_commands.diff.versions import Side
from agentc_compiler.ir.agent import Agent, Shape
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Named

_TEXTS = {
    "description": "description",
    "prompt": "prompt",
    "instructions": "instructions",
    "system_prompt": "system prompt",
}
_TOLD = (
    *_TEXTS,
    "models",
    "deps",
    "input",
    "input_checks",
    "output",
    "limits",
    "tools",
    "capabilities",
    "types",
    "workflow",
)
_NO_CHANGE = ("imports", "classes", "partial_output", "handoffs")
"""Where things are written, and what follows from the types."""


def agent_changes(old: Side, new: Side, *, has_callers: bool = True) -> Iterator[Change]:
    """An agent that a workflow's file defines has no callers, since the build checks the steps that run it."""

    def at_the_edge(changes: Iterator[Change]) -> Iterator[Change]:
        return (change for change in changes if has_callers or change.group != "break")

    was, now, top = old.agent, new.agent, new.version.places.top(new.agent)
    for key, words in _TEXTS.items():
        before, after = (joined(_listed(getattr(side.agent, key)), side.version.files) for side in (old, new))
        if before != after:
            yield text_change(f"the {words} changed", before, after, top.key(key))
    yield from model_changes("", was.models, now.models, old, new, top.key("model"))
    yield from at_the_edge(_supplied_changes(old, new, top))
    yield from at_the_edge(environment_changes(old, new))
    yield from check_changes("the input", was.input_checks, now.input_checks, top.key("input_checks"), added="break")
    yield from at_the_edge(_output_changes(old, new, top))
    yield from step_changes(old, new)
    yield from tool_changes(old, new)
    yield from capability_changes(old, new)
    for name in {**was.limits, **now.limits}:
        limits = was.limits.get(name), now.limits.get(name)
        is_raised = now.limits.get(name, inf) > was.limits.get(name, inf)
        for change in value_changes(f"the limit {quote(name)}", *limits, top.key("limits").key(name)):
            yield replace(change, group="permission") if is_raised else change
    yield from _newly_reached(old, new)
    yield from at_the_edge(pause_changes(old, new))
    told = (*_TOLD, *_NO_CHANGE)
    yield from value_changes("", old.version.rest(was, *told), new.version.rest(now, *told), top)


def all_permissions(side: Side) -> list[Change]:
    """Of an agent that is new, or newly called."""
    return [*map(new_tool, side.agent.all_tools), *_newly_reached(None, side)]


def _newly_reached(old: Side | None, new: Side) -> list[Change]:
    known = permissions(old) if old else {}
    return [
        Change("permission", span, f"It may now {what}.")
        for what, span in permissions(new).items()
        if what not in known
    ]


def _supplied_changes(old: Side, new: Side, top: Place) -> Iterator[Change]:
    was, now = old.agent, new.agent
    edges = [("the deps", "the dep {}", was.deps, now.deps, top.key("deps", "deps_schema"))]
    if was.input and now.input:
        edges.append(("the input", "the input field {}", was.input, now.input, top.key("input")))
    elif was.input or now.input:
        words = "input fields in place of text" if now.input else "text in place of input fields"
        yield Change("break", top.key("input").span, f"A run now takes {words}.")
    for whole, part, before, after, place in edges:
        edge = Edge(whole, part, was, now, before.type, after.type, place, new.version.places)
        yield from shape_changes(edge, before, after)
        yield from supplier_breaks(edge, before, after)


def _output_changes(old: Side, new: Side, top: Place) -> Iterator[Change]:
    was, now, output = old.agent, new.agent, Named("Output")
    place = top.key("output", "output_schema")
    edge = Edge("the output", "the output field {}", was, now, output, output, place, new.version.places)
    yield from shape_changes(edge, _output_shape(was), _output_shape(now), (_schemas(was), _schemas(now)))
    yield from reader_breaks(edge)
    if was.handoffs or now.handoffs:
        whole = "the output after a handoff", "the output field {} after a handoff"
        handed = Edge(
            *whole, was, now, was.run_output_type, now.run_output_type, top.key("handoffs"), new.version.places
        )
        if was.run_output is not was.output or now.run_output is not now.output:
            yield from reader_breaks(handed)
    yield from check_changes("the output", was.output.checks, now.output.checks, top.key("output_checks"))
    told = "options", "tagged_schema", "checks", "or_text"
    before, after = (side.version.rest(side.agent.output, *told) for side in (old, new))
    yield from value_changes("the output", before, after, Place(top.key("output_mode").span))


def _output_shape(agent: Agent) -> Shape:
    return agent.output.options[0].shape if agent.output.options else Shape(Named("Output"))


def _schemas(agent: Agent) -> JsonValue:
    return {option.tool_name: option.schema for option in agent.output.options}


def _listed(texts: Compiled | tuple[Compiled, ...] | None) -> tuple[Compiled, ...]:
    return (texts,) if isinstance(texts, Compiled) else texts or ()
