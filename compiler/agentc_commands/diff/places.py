"""Finds the line of a change, since the intermediate form knows the places of only some of its parts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.ir.agent import Agent, Module
from agentc_compiler.python.names import legal_name
from agentc_compiler.syntax.nodes import Mapping, Node, Sequence
from agentc_compiler.syntax.yaml import parse_yaml

_ON_THE_WAY = ("fields", "properties", "items")


@dataclass(frozen=True)
class Place:
    span: Span
    node: Node | None = None

    def key(self, *names: str) -> "Place":
        """The first of these keys that is written here, or else this place."""
        for name in names:
            if isinstance(self.node, Mapping) and name in self.node.keys:
                return Place(self.node.keys[name].span, self.node.values[name])
        return Place(self.span)

    def field(self, name: str) -> "Place":
        for step in _ON_THE_WAY:
            if (inner := self.key(step)).node and (found := inner.field(name)).node:
                return found
        return self.key(name)

    def item(self, index: int) -> "Place":
        if isinstance(self.node, Sequence) and index < len(self.node.items):
            return Place(self.node.items[index].span, self.node.items[index])
        return self


class Places:
    def __init__(self, modules: Collection[Module]) -> None:
        self._owners = {local.module: m.module for m in modules if isinstance(m, Agent) for local in m.local_agents}
        self._files = {module.module: module.span.file for module in modules}
        self._roots: dict[SourceFile, Node | None] = {}

    def top(self, module: Module) -> Place:
        top = self._top(module.span.file)
        if (owner := self._owners.get(module.module)) and isinstance((agents := top.key("agents")).node, Mapping):
            return agents.key(
                *(key for key in agents.node.keys if f"{owner}__{legal_name(key, 'agent')}" == module.module)
            )
        return top

    def type(self, module: Module, name: str) -> Place | None:
        """An entry of `types`, in the module's file or one that it imports."""
        files = [module.span.file, *(self._files[imported.module] for imported in module.imports)]
        return next((found for file in files if (found := self._top(file).key("types").key(name)).node), None)

    def of_key(self, span: Span) -> Place:
        found = (node.values[name] for node in self._maps(span) for name, key in node.keys.items() if key.span == span)
        return Place(span, next(found, None))

    def of_item(self, span: Span) -> Place:
        """The map that starts there."""
        return Place(span, next((node for node in self._maps(span) if node.span.start == span.start), None))

    def _maps(self, span: Span) -> Iterator[Mapping]:
        pending, seen = [self._top(span.file).node if span.file in self._files.values() else None], set()
        while pending:
            if id(node := pending.pop()) in seen:
                continue
            seen.add(id(node))
            if isinstance(node, Mapping):
                yield node
                pending += node.values.values()
            elif isinstance(node, Sequence):
                pending += node.items

    def _top(self, file: SourceFile) -> Place:
        if file not in self._roots:
            self._roots[file] = parse_yaml(file, Report())
        return Place(file.span(), self._roots[file])
