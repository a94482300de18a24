"""Where a request to a service goes."""

from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.ir.templates import Compiled

Pairs: TypeAlias = tuple[tuple[str, Compiled], ...]


@dataclass(frozen=True)
class Address:
    source: str
    """As the author wrote it."""
    base: Compiled | None
    """A whole URL that stands at the start."""
    rest: Compiled | None
    """With its values escaped."""
    hosts: tuple[str, ...]
    """Those that the spec itself names."""
    host_deps: frozenset[str]
    """The deps that have a say in the host, as `Compiled.deps_read` gives them."""
    allowed_hosts: tuple[str, ...] | None
    """The project's patterns, which deps and redirects are held to in the run."""
