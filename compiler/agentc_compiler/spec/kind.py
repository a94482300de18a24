"""The keys that one kind adds to a tool or a toolset."""

from collections.abc import Iterable
from typing import ClassVar

from agentc_compiler.spec.reading.sections import Section


class KindKeys(Section):
    """Its first key chooses the kind, and the others go only with that one."""

    example: ClassVar[str]
    """How a hint writes the first key."""
    decides: ClassVar[tuple[str, ...]] = ()
    """The keys of any tool that it refuses, since it works their values out itself."""

    @classmethod
    def kind(cls) -> str:
        return next(iter(cls.model_fields))

    @classmethod
    def companions(cls) -> list[str]:
        return [*cls.model_fields][1:]


def kinds_in(keys: type[Section]) -> list[type[KindKeys]]:
    """The kinds that a class of the registry lists, in the order of their keys."""
    return [base for base in reversed(keys.__bases__) if issubclass(base, KindKeys)]


def merged(tables: Iterable[dict[str, str]]) -> dict[str, str]:
    return {name: entry for table in tables for name, entry in table.items()}
