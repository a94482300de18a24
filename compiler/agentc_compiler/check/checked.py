"""What the check stage hands on: the spec, and what its names, types and templates turned out to be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from agentc_compiler.ir.agent import Backend
from agentc_compiler.ir.capabilities import BuiltIn, PythonCapability
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.ir.types import JsonObject, Type, TypeTable
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.capability_spec import BundleSpec
from agentc_compiler.load.model_spec import ModelSpec
from agentc_compiler.load.module_spec import SharedSpec
from agentc_compiler.load.tool_spec import ToolOptions
from agentc_compiler.source import Span

if TYPE_CHECKING:
    from agentc_compiler.check.scopes import Scopes


@dataclass(frozen=True)
class ImportedSchema:
    type: Type
    shown: JsonObject
    """For a language model: self-contained 2020-12, with every `$ref` of the form `#/$defs/Name`."""
    exact: JsonObject | None
    """For the run-time validator, or None where the type alone accepts exactly the same values."""


@dataclass(frozen=True)
class Typed:
    type: Type
    imported: ImportedSchema | None = None
    """Set if the author wrote it as JSON Schema."""


@dataclass(frozen=True)
class Bound:
    reference: PythonReference
    context: bool


@dataclass(frozen=True)
class ToolSource:
    """What a tool's implementation says of it."""

    args: Typed
    returns: Typed | None
    implement: Callable[["Scopes"], Bound | Backend | None]
    """Checks its templates and expressions, once all types are known. Gives None after reporting a mistake."""
    description: str = ""


@dataclass(frozen=True)
class ToolSignature:
    name: str
    python_name: str
    span: Span
    """Where the author named it, or else its toolset."""
    options: ToolOptions | None
    source: ToolSource
    bundle: BundleSpec | None
    deferred: bool

    @property
    def description(self) -> str:
        own = self.options.description if self.options else None
        return (own.text if own else self.source.description).strip()


@dataclass(frozen=True)
class CheckedTool:
    signature: ToolSignature
    implementation: Bound | Backend
    checks: list[Compiled | Bound]
    approval: Compiled | bool
    when: Compiled | None
    prepare: Bound | None


@dataclass(frozen=True)
class CheckedModel:
    spec: ModelSpec
    when: Compiled | None


@dataclass(frozen=True)
class CheckedBundle:
    spec: BundleSpec
    description: Compiled | None
    instructions: list[Compiled]
    tools: list[str]
    models: list[CheckedModel]
    capabilities: "list[CheckedCapability]"
    when: Compiled | None


CheckedCapability: TypeAlias = "BuiltIn | PythonCapability | CheckedBundle | CheckedShared"


@dataclass(frozen=True)
class Imports:
    """What a file gets from the shared files that it imports, directly or not."""

    files: list[tuple["CheckedShared", Span]]
    """Each with the entry of `imports` that brings it in."""
    whole: bool
    """False if some file is missing from the list, so that a name that is not known may be one of its."""


@dataclass(frozen=True)
class Declarations:
    """The types of a file, and those at the edges of its tools."""

    imports: Imports
    table: TypeTable
    """With the imported definitions."""
    named: dict[str, Type]
    """The file's own entries of `types`."""
    classes: list[PythonReference]
    deps: Typed
    tools: list[ToolSignature]
    tools_known: bool
    """False if a mistake hides some of the tools, imported ones included."""


@dataclass(frozen=True)
class CheckedModule:
    module: str
    declarations: Declarations
    tools: list[CheckedTool]
    capabilities: list[CheckedCapability]

    @property
    def all_tools(self) -> list[CheckedTool]:
        return [*(tool for shared, _ in self.declarations.imports.files for tool in shared.tools), *self.tools]


@dataclass(frozen=True)
class CheckedShared(CheckedModule):
    """A shared file, or one of its bundles. That is a module of its own, since it has needs of its own."""

    spec: SharedSpec
    bundles: dict[str, BundleSpec]
    """Those that a file defines."""
    bundle_id: str | None = None

    @cached_property
    def definitions(self) -> TypeTable:
        """Those that this file gives to its users."""
        imported = {name for shared, _ in self.declarations.imports.files for name in shared.definitions}
        return {n: d for n, d in self.declarations.table.items() if n not in imported and n != "Deps"}

    @property
    def path(self) -> str:
        """What messages call it. No other has the same."""
        file = self.spec.span().file.path
        return file if self.bundle_id is None else f"the bundle '{self.bundle_id}' of {file}"


@dataclass(frozen=True)
class CheckedAgent(CheckedModule):
    spec: AgentSpec
    name: str
    models: list[CheckedModel]
    input: Typed | None
    output: Typed
    description: Compiled | None
    prompt: Compiled | None
    instructions: list[Compiled]
    system_prompt: list[Compiled]
    output_prompt: Compiled | None
    output_checks: list[Compiled | Bound]
    tests: Sequence[SpecTest] = ()
