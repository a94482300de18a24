"""The request of an `http` tool or an OpenAPI operation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HttpCall:
    pass
