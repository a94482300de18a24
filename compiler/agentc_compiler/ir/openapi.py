"""The request of an operation in an OpenAPI document."""

from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.ir.http import Address, Pairs

BODY = "body"
"""The argument that holds the request's body."""


@dataclass(frozen=True)
class Parameter:
    name: str
    """As the service knows it."""
    argument: str
    """As the model knows it."""
    location: str
    style: str
    """One of OpenAPI's, or `json`."""
    explode: bool


@dataclass(frozen=True)
class JsonBody:
    media_type: str


@dataclass(frozen=True)
class FormBody:
    fields: tuple[Parameter, ...]
    """Those that have a style of their own."""


Body: TypeAlias = JsonBody | FormBody


@dataclass(frozen=True)
class OperationCall:
    method: str
    address: Address
    headers: Pairs
    path: str
    """With `{name}` for each parameter in it."""
    parameters: tuple[Parameter, ...]
    body: Body | None
    accept: str | None
