"""An agent as its callers see it over a network."""

from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from agentc_runtime._dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Interface:
    """Each schema is JSON Schema. Without one, there are no deps to set, and the input or output is text."""

    module: str
    deps: Mapping[str, object] | None = None
    withheld: Mapping[str, Literal["secret", "env", "python", "host"]] = field(default_factory=dict)
    """The deps that only the server may set, and why."""
    input: Mapping[str, object] | None = None
    output: Mapping[str, object] | None = None
