"""Changes to an agent's tools, wherever they are written."""

from collections.abc import Iterator
from dataclasses import replace

from agentc_commands.diff.agent.access import action, address_of
from agentc_commands.diff.agent.capabilities import entries
from agentc_commands.diff.agent.checks import check_changes, condition_changes, context_change, same_code
from agentc_commands.diff.changes import Change, Group, quote, quotes, sentence
from agentc_commands.diff.places import Place
from agentc_commands.diff.texts import line_difference
from agentc_commands.diff.types.pairs import Edge
from agentc_commands.diff.types.shapes import shape_changes, type_words
from agentc_commands.diff.types.variance import reader_breaks, supplier_breaks, wider_arguments
from agentc_commands.diff.values import same, text_change, value_changes
from agentc_commands.diff.versions import Side
from agentc_compiler.ir.agent import Shape, Tool
from agentc_compiler.ir.fingerprint import fingerprint
from agentc_compiler.ir.implementation import Application
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import JSON
from agentc_compiler.tool_kinds.registry import TOOL_KINDS

_TOLD = ("description", "args", "schema", "returns", "implementation", "checks", "approval", "when", "prepare")


def tool_changes(old: Side, new: Side) -> Iterator[Change]:
    olds, news = ({tool.name: tool for tool in side.agent.all_tools} for side in (old, new))
    home = new.version.places.top(new.agent).key("tools", "toolsets", "imports", "capabilities").span
    for name, tool in olds.items():
        if name not in news:
            yield Change("model", home, f"The tool {quote(name)} is gone.")
        if tool.can_pause and (name not in news or fingerprint(tool) != fingerprint(news[name])):
            words = f"Stored runs that paused for the tool {quote(name)} cannot be resumed after this change."
            yield Change("note", news[name].span if name in news else home, words)
    for name, tool in news.items():
        if name in olds:
            yield from _changes(olds[name], tool, old, new)
        else:
            yield Change("model", tool.span, f"The tool {quote(name)} is new.", line_difference("", tool.description))
            yield new_tool(tool)
    yield from _policy_changes(old, new)


def new_tool(tool: Tool) -> Change:
    words = f"It may use the new tool {quote(tool.name)}, which {action(tool)}. That needs {_approval(tool.approval)}."
    return Change("permission", tool.span, words)


def _changes(was: Tool, now: Tool, old: Side, new: Side) -> Iterator[Change]:
    name, place = f"the tool {quote(now.name)}", new.version.places.of_key(now.span)
    if was.description != now.description:
        yield text_change(
            f"the description of {name} changed", was.description, now.description, place.key("description")
        )
    yield from _signature_changes(name, was, now, old, new, place)
    yield from _implementation_changes(name, was, now, old, new, place)
    yield from check_changes(name, was.checks, now.checks, place.key("checks"))
    yield from condition_changes(name, was.when, now.when, place)
    if not same(old.version.plain(was.approval), new.version.plain(now.approval)):
        group: Group = "model" if now.approval is True or not was.approval else "permission"
        words = f"{name} now needs {_approval(now.approval)}. Before, it needed {_approval(was.approval)}"
        yield Change(group, place.key("approval").span, sentence(words))
    before, after = (tool.prepare and tool.prepare.reference for tool in (was, now))
    for change in value_changes(
        name, old.version.plain(before), new.version.plain(after), place.key("prepare"), "prepare"
    ):
        yield replace(change, group="permission") if before else change  # It may have withheld the tool.
    conditions = _bundle_conditions(now, new)
    if lost := [each for each in _bundle_conditions(was, old) if not any(same_code(each, c) for c in conditions)]:
        words = f"{name} is no longer held back by its bundle's condition {quotes(each.source for each in lost)}"
        yield Change("permission", now.span, sentence(words))
    told = (*_TOLD, "python_name")
    yield from value_changes(name, old.version.rest(was, *told), new.version.rest(now, *told), place)


def _signature_changes(name: str, was: Tool, now: Tool, old: Side, new: Side, place: Place) -> Iterator[Change]:
    def edge(whole: str, part: str, before: Shape, after: Shape, where: Place) -> Edge:
        names = f"{whole} of {name}", f"{part} {{}} of {name}"
        return Edge(*names, old.agent, new.agent, before.type, after.type, where, new.version.places)

    args = edge("the parameters", "the parameter", was.args, now.args, place.key("params", "params_schema"))
    yield from shape_changes(args, was.args, now.args, (was.schema, now.schema))
    yield from wider_arguments(args)
    returns = was.returns or Shape(JSON), now.returns or Shape(JSON)
    result = edge("the result", "the result field", *returns, place.key("returns"))
    yield from shape_changes(result, *returns)
    before, after = was.implementation.target, now.implementation.target
    if isinstance(before, Function) and isinstance(after, Function) and before.reference == after.reference:
        yield from context_change(before, after, place)
        function = quote(after.reference)
        for keyword, type_ in after.parameters:
            if keyword not in dict(before.parameters):
                kind = quote(type_words([type_], new.agent.types))
                words = f"The function {function} has to take the new parameter {quote(keyword)}, of type {kind}."
                yield Change("break", args.place.field(keyword).span, words)
        who = f"The function {function} has to follow"
    elif isinstance(before, Application) and isinstance(after, Application):
        who = "The application that answers it has to follow"
    else:
        return
    supplied = supplier_breaks(result, *returns) if now.returns else ()
    yield from (replace(change, message=f"{change.message} {who}.") for change in (*reader_breaks(args), *supplied))


def _implementation_changes(name: str, was: Tool, now: Tool, old: Side, new: Side, place: Place) -> Iterator[Change]:
    before, after = old.version.plain(was.implementation.settings), new.version.plain(now.implementation.settings)
    where = place.key(*(kind.kind() for kind in TOOL_KINDS))
    is_same_kind = type(was.implementation) is type(now.implementation)
    if not is_same_kind or (action(was) != action(now) and not same(before, after)):
        yield Change("permission", where.span, sentence(f"{name} now {action(now)}. At the revision, it {action(was)}"))
    if is_same_kind:
        yield from value_changes(name, before, after, where)


def _policy_changes(old: Side, new: Side) -> Iterator[Change]:
    """The hosts that deps and redirects are held to, which are the same for every tool."""
    olds, news = ([(a, t) for t in side.agent.all_tools if (a := address_of(t))] for side in (old, new))
    if olds and news:
        before, after = (set(("*",) if (hosts := side[0][0].allowed_hosts) is None else hosts) for side in (olds, news))
        if before != after:
            group: Group = "permission" if after - before and "*" not in before else "model"
            now, was = (quotes(sorted(side)) or "none" for side in (after, before))
            yield Change(group, news[0][1].span, f"The project's policy now allows the hosts {now}, in place of {was}.")


def _bundle_conditions(tool: Tool, side: Side) -> list[Compiled]:
    holders = [entry for entry in entries(side) if tool.name in getattr(entry.capability, "tools", ())]
    return [condition for entry in holders for condition in entry.conditions]


def _approval(approval: Compiled | bool) -> str:
    if isinstance(approval, Compiled):
        return f"approval when {quote(approval.source.strip())}"
    return "approval every time" if approval else "no approval"
