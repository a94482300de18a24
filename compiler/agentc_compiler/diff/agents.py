"""Changes to one agent."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from pydantic import JsonValue

from agentc_compiler.diff.capabilities import capability_changes, model_changes
from agentc_compiler.diff.changes import Change, quote
from agentc_compiler.diff.checks import check_changes
from agentc_compiler.diff.pairs import Edge
from agentc_compiler.diff.places import Place
from agentc_compiler.diff.reach import reach
from agentc_compiler.diff.shapes import shape_changes
from agentc_compiler.diff.texts import joined
from agentc_compiler.diff.tools import new_tool, tool_changes
from agentc_compiler.diff.values import text_change, value_changes
from agentc_compiler.diff.variance import reader_breaks, supplier_breaks
from agentc_compiler.diff.versions import Side
from agentc_compiler.ir.agent import Agent, External, Shape, Tool
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Named

_TEXTS = {
    "description": "description",
    "prompt": "prompt",
    "instructions": "instructions",
    "system_prompt": "system prompt",
}
_TOLD = (*_TEXTS, "models", "deps", "input", "output", "limits", "tools", "capabilities", "types")
_NO_CHANGE = ("imports", "classes", "partial_output")
"""Where things are written, and what follows from the types."""


def agent_changes(old: Side, new: Side) -> Iterator[Change]:
    was, now, top = old.agent, new.agent, new.version.places.top(new.agent)
    for key, words in _TEXTS.items():
        before, after = (joined(_listed(getattr(side.agent, key)), side.version.files) for side in (old, new))
        if before != after:
            yield text_change(f"the {words} changed", before, after, top.key(key))
    yield from model_changes("", was.models, now.models, old, new, top.key("model"))
    yield from _supplied_changes(old, new, top)
    yield from _output_changes(old, new, top)
    yield from tool_changes(old, new)
    yield from capability_changes(old, new)
    for name in {**was.limits, **now.limits}:
        limits = was.limits.get(name), now.limits.get(name)
        is_raised = now.limits.get(name, inf) > was.limits.get(name, inf)
        for change in value_changes(f"the limit {quote(name)}", *limits, top.key("limits").key(name)):
            yield replace(change, group="permission") if is_raised else change
    yield from _newly_reached(old, new)
    if now.can_pause and not was.can_pause:
        tool = next(tool for tool in now.all_tools if tool.can_pause)
        words = f"A run can now pause, for the tool {quote(tool.name)}. Calling code has to handle that."
        yield Change("break", new.version.places.of_key(tool.span).key("approval", "external").span, words)
    elif not any(isinstance(tool.implementation, SubAgent) and tool.implementation.can_pause for tool in was.all_tools):
        yield from _new_kinds_of_pause(old, new)  # A sub-agent may have paused for either kind already.
    told = (*_TOLD, *_NO_CHANGE)
    yield from value_changes("", old.version.rest(was, *told), new.version.rest(now, *told), top)


def _new_kinds_of_pause(old: Side, new: Side) -> Iterator[Change]:
    """Code that only approves cannot give a result, nor the reverse."""
    before = _pauses(old)
    for (key, what), tool in _pauses(new).items():
        if (key, what) not in before:
            words = f"A run can now pause for {what}, for the tool {quote(tool.name)}. Calling code has to handle that."
            yield Change("break", new.version.places.of_key(tool.span).key(key).span, words)


def _pauses(side: Side) -> dict[tuple[str, str], Tool]:
    tools = side.agent.all_tools
    kinds = {
        ("approval", "approval"): [tool for tool in tools if tool.approval],
        ("external", "a result"): [tool for tool in tools if isinstance(tool.implementation, External)],
    }
    return {kind: found[0] for kind, found in kinds.items() if found}


def all_permissions(side: Side) -> list[Change]:
    """Of an agent that is new, or newly called."""
    return [*map(new_tool, side.agent.all_tools), *_newly_reached(None, side)]


def _newly_reached(old: Side | None, new: Side) -> list[Change]:
    known = reach(old) if old else {}
    return [Change("permission", span, f"It may now {what}.") for what, span in reach(new).items() if what not in known]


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
    yield from check_changes("the output", was.output.checks, now.output.checks, top.key("output_checks"))
    before, after = (side.version.rest(side.agent.output, "options", "tagged_schema", "checks") for side in (old, new))
    yield from value_changes("the output", before, after, Place(top.key("output_mode").span))


def _output_shape(agent: Agent) -> Shape:
    return agent.output.options[0].shape if agent.output.options else Shape(Named("Output"))


def _schemas(agent: Agent) -> JsonValue:
    return {option.tool_name: option.schema for option in agent.output.options}


def _listed(texts: Compiled | tuple[Compiled, ...] | None) -> tuple[Compiled, ...]:
    return (texts,) if isinstance(texts, Compiled) else texts or ()
