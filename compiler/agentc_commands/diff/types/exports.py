"""Changes to the types that a generated module exports."""

from collections.abc import Iterator

from agentc_commands.diff.changes import Change, quote
from agentc_commands.diff.types.pairs import Edge
from agentc_commands.diff.types.shapes import type_changes
from agentc_commands.diff.versions import Version
from agentc_compiler.ir.agent import Agent, Module
from agentc_compiler.ir.implementation import Application
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.types import Named, Type, reachable

_ROOTS = ("Deps", "Input", "Output")


def export_changes(was: Module, now: Module, old: Version, new: Version) -> Iterator[Change]:
    place = new.places.top(now).key("types")
    for name in sorted(_imported_by_code(was, now) - now.types.keys()):
        words = f"The type {quote(name)} was removed or renamed, so it cannot be imported from {quote(now.module)}."
        yield Change("break", place.span, words)
    # A type that no run uses has not been compared yet.
    unused = _own_names(now) - _used(now, new)
    for name in sorted(unused):
        where = place.key(now.types[name].spec_name or name)
        if name in was.types:
            names = f"the type {quote(name)}", f"the field {{}} of the type {quote(name)}"
            yield from type_changes(Edge(*names, was, now, Named(name), Named(name), where, new.places))
        elif not any(name in module.types for module in (*old.agents.values(), *old.shared.values())):
            yield Change("model", where.span, f"The type {quote(name)} is new, and nothing uses it yet.")


def _imported_by_code(was: Module, now: Module) -> set[str]:
    """The classes of a web service's parameters are exported too, but no code has a use for them."""
    roots: list[Type] = [Named(name) for name in _ROOTS if name in was.types and name in now.types]
    lasting = {tool.name for tool in now.all_tools}
    for tool in was.tools:
        if isinstance(tool.implementation.target, Function | Application) and tool.name in lasting:
            roots += [shape.type for shape in (tool.args, tool.returns) if shape]
    named = _own_names(was) if not isinstance(was, Agent) else {n for n, d in was.types.items() if d.spec_name}
    return (named | _names(roots, was)) - {"Input"}


def _own_names(module: Module) -> set[str]:
    imported = {name for each in module.imports for name in each.types}
    return {name for name, definition in module.types.items() if definition.spec_name} - imported


def _used(module: Module, version: Version) -> set[str]:
    if not isinstance(module, Agent):
        users = (agent for agent in version.agents.values() if any(i.module == module.module for i in agent.imports))
        return {name for agent in users for name in _used(agent, version)}
    shapes = [shape for tool in module.all_tools for shape in (tool.args, tool.returns) if shape]
    roots = [Named(name) for name in _ROOTS if name in module.types]
    return _names([*roots, module.run_output_type, module.partial_output, *(shape.type for shape in shapes)], module)


def _names(types: list[Type], module: Module) -> set[str]:
    return {type_.name for type_ in reachable(types, module.types) if isinstance(type_, Named)}
