"""The order in which definitions are written."""

from collections.abc import Iterator, Sequence

from agentc_compiler.ir.types import AliasDefinition, Definition, ListOf, MapOf, Named, Type, Union


def references(definition: Definition) -> list[str]:
    types = [definition.type] if isinstance(definition, AliasDefinition) else [f.type for f in definition.fields]
    return list(dict.fromkeys(name for type_ in types for name in names_in(type_)))


def in_writing_order(definitions: Sequence[Definition]) -> list[Definition]:
    """Each after those that it uses. In a cycle classes come first, since an alias is evaluated where it stands."""
    unwritten = {definition.name: definition for definition in definitions}
    ordered: list[Definition] = []
    waiting: list[Definition] = []

    def is_ready(definition: Definition) -> bool:
        return not any(name in unwritten for name in references(definition))

    for definition in _depth_first(definitions):
        if isinstance(definition, AliasDefinition) and not is_ready(definition):
            waiting.append(definition)
        else:
            ordered.append(unwritten.pop(definition.name))
    while waiting:
        definition = next(filter(is_ready, waiting), waiting[0])
        waiting.remove(definition)
        ordered.append(unwritten.pop(definition.name))
    return ordered


def _depth_first(definitions: Sequence[Definition]) -> Iterator[Definition]:
    unvisited = {definition.name: definition for definition in definitions}
    path: list[tuple[Definition | None, Iterator[str]]] = [(None, iter(list(unvisited)))]
    while path:
        current, pending = path[-1]
        if following := next((unvisited.pop(name) for name in pending if name in unvisited), None):
            path.append((following, iter(references(following))))
        else:
            path.pop()
            if current:
                yield current


def names_in(type_: Type) -> Iterator[str]:
    match type_:
        case Named(name):
            yield name
        case ListOf(inner) | MapOf(inner):
            yield from names_in(inner)
        case Union(members):
            for member in members:
                yield from names_in(member)
