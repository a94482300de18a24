"""A whole agent, with every default filled in."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from agentc_compiler.ir.capabilities import Bundle, Capability, ModelEntry, all_capabilities
from agentc_compiler.ir.http import Address, HttpCall
from agentc_compiler.ir.mcp import McpCall
from agentc_compiler.ir.openapi import OperationCall
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.ir.types import JSON, JsonObject, ObjectDefinition, Type, TypeTable, holds_secret
from agentc_compiler.source import Span


@dataclass(frozen=True)
class Shape:
    """A type at the edge of a run, where values are validated."""

    type: Type
    extra: Literal["forbid", "ignore"] | None = None
    """What happens to unlisted fields at every depth, where the types do not decide that themselves."""
    exact: JsonObject | None = None
    """The JSON Schema to enforce as well, where the type cannot say all of it."""


@dataclass(frozen=True)
class Function:
    """The user's function, and how it is called."""

    reference: PythonReference
    context: bool
    parameters: tuple[tuple[str, Type], ...]
    by_keyword: bool
    returns: Type | None
    """None if anything will do."""


@dataclass(frozen=True)
class Assertion:
    code: Compiled


@dataclass(frozen=True)
class External:
    """The application supplies the result."""


Check: TypeAlias = Assertion | Function
Backend: TypeAlias = HttpCall | OperationCall | McpCall | SubAgent | External
"""An implementation that is not the user's Python."""


@dataclass(frozen=True)
class Tool:
    name: str
    python_name: str
    description: str
    args: Shape
    schema: JsonObject
    returns: Shape | None
    implementation: Function | Backend
    renamed: dict[str, str]
    """The function's keyword for each field of the arguments that has another name."""
    checks: tuple[Check, ...]
    retries: int | None
    timeout: float | None
    sequential: bool
    approval: Compiled | bool
    when: Compiled | None
    prepare: Function | None
    strict: bool | None
    metadata: JsonObject
    defer_loading: bool
    span: Span = field(compare=False)

    @property
    def can_pause(self) -> bool:
        return bool(self.approval) or waits(self.implementation)


def waits(implementation: object) -> bool:
    """Whether it can pause a run even without `approval`."""
    return isinstance(implementation, External) or (isinstance(implementation, SubAgent) and implementation.can_pause)


def host_deps(implementation: object) -> frozenset[str]:
    """The deps that have a say in where its requests go, or in what a command is given."""
    if isinstance(implementation, SubAgent | McpCall):
        return implementation.host_deps
    address = getattr(implementation, "address", None)
    return address.host_deps if isinstance(address, Address) else frozenset()


@dataclass(frozen=True)
class OutputOption:
    tool_name: str
    description: str | None
    shape: Shape
    schema: JsonObject
    wrapped: bool
    kind: str | None
    partial: Type = JSON


@dataclass(frozen=True)
class Output:
    options: tuple[OutputOption, ...]
    """Empty for text."""
    tagged_schema: JsonObject | None
    mode: str
    prompt: Compiled | None
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Import:
    """What a module takes from a shared one."""

    module: str
    types: tuple[str, ...]
    tools: tuple[Tool, ...]
    is_bundle: bool
    """Then its tools come with the bundle, and not with the import."""


@dataclass(frozen=True)
class Module:
    """An agent, a shared file or a shared bundle. In the last two, `Deps` is what it needs of its users' deps."""

    module: str
    span: Span = field(compare=False)
    """The start of its file."""
    imports: tuple[Import, ...]
    types: TypeTable
    """With the imported ones that it uses."""
    classes: tuple[PythonReference, ...]
    """Those of live objects in deps."""
    tools: tuple[Tool, ...]
    """With those of inline bundles, and without the imported ones."""
    capabilities: tuple[Capability, ...]

    @property
    def deps_definition(self) -> ObjectDefinition:
        definition = self.types["Deps"]
        assert isinstance(definition, ObjectDefinition)
        return definition

    @property
    def all_tools(self) -> tuple[Tool, ...]:
        return (*(tool for imported in self.imports for tool in imported.tools), *self.tools)

    @property
    def bundles(self) -> list[Bundle]:
        """At every depth."""
        return [each for each in all_capabilities(self.capabilities) if isinstance(each, Bundle)]

    @property
    def bundled_tools(self) -> set[str]:
        return {name for bundle in self.bundles for name in bundle.tools}

    @property
    def secret_deps(self) -> set[str]:
        return {field.name for field in self.deps_definition.fields if holds_secret(field.type, self.types)}

    @property
    def host_deps(self) -> frozenset[str]:
        """Those of all its tools."""
        return frozenset().union(*(host_deps(tool.implementation) for tool in self.all_tools))


@dataclass(frozen=True)
class Agent(Module):
    name: str
    description: Compiled | None
    metadata: JsonObject
    models: tuple[ModelEntry, ...]
    model_settings: JsonObject
    deps: Shape
    input: Shape | None
    prompt: Compiled | None
    instructions: tuple[Compiled, ...]
    system_prompt: tuple[Compiled, ...]
    output: Output
    partial_output: Type
    """The output while it is being written. Its definitions are among `types`."""
    end_strategy: str
    retries: dict[str, int]
    limits: dict[str, int | float]
    tool_timeout: float | None
    tests: tuple[SpecTest, ...] = field(compare=False)
    """They are run from here, and so never reach the generated code."""

    @property
    def has_tools(self) -> bool:
        """A deferred bundle brings `load_capability`."""
        return bool(self.all_tools) or any(bundle.defer_loading for bundle in self.bundles)

    @property
    def needs_deps(self) -> bool:
        return any(field.required for field in self.deps_definition.fields)

    @property
    def can_pause(self) -> bool:
        return any(tool.can_pause for tool in self.all_tools)
