"""A database, as tools and toolsets reach it."""

from dataclasses import dataclass

from agentc_compiler.ir.implementation import Resource
from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class Database:
    name: str
    dialect: str
    url: Compiled
    """Gives text, with secrets revealed. It reads only deps."""
    allowed_hosts: tuple[str, ...] | None
    """The project's patterns, which an address from deps is held to in the run."""

    def target(self, *, writes: bool) -> Resource:
        return Resource("change" if writes else "read", "database", self.name, self.url.deps_read)

    @property
    def in_words(self) -> str:
        return f"the database '{self.name}'"

    @property
    def identity(self) -> dict[str, object]:
        return {"dialect": self.dialect, "url": self.url.source}

    @property
    def settings(self) -> dict[str, object]:
        return {"database": self.name, "dialect": self.dialect, "url": self.url}
