"""Capabilities, and the models that they and agents name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import JsonObject


@dataclass(frozen=True)
class ModelEntry:
    id: str
    settings: JsonObject
    base_url: str | None
    api_key_env: str | None
    when: Compiled | None
    price: dict[str, float] | None = None
    facts: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class BuiltIn:
    name: str
    options: JsonObject
    span: Span = field(compare=False)


@dataclass(frozen=True)
class PythonCapability:
    reference: PythonReference
    args: JsonObject
    arg_spans: dict[str, Span] = field(compare=False)


@dataclass(frozen=True)
class Bundle:
    id: str | None
    description: Compiled | None
    instructions: tuple[Compiled, ...]
    tools: tuple[str, ...]
    """The names of some of its module's tools."""
    models: tuple[ModelEntry, ...]
    model_settings: JsonObject
    capabilities: tuple["Capability", ...]
    when: Compiled | None
    defer_loading: bool


@dataclass(frozen=True)
class ImportedBundle:
    module: str
    capabilities: tuple["Capability", ...]
    """Those of that module, which are the one bundle."""


Capability: TypeAlias = BuiltIn | PythonCapability | Bundle | ImportedBundle


def all_capabilities(capabilities: Iterable[Capability]) -> Iterator[Capability]:
    for capability in capabilities:
        yield capability
        if isinstance(capability, Bundle | ImportedBundle):
            yield from all_capabilities(capability.capabilities)
