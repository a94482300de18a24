"""What the check stage hands on: the spec, and what its names, types and templates turned out to be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from agentc_compiler.check.scopes import BoundFunction, Scopes
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.capabilities import BuiltIn, PythonCapability
from agentc_compiler.ir.evals import Eval
from agentc_compiler.ir.implementation import Implementation
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.ir.types import JsonObject, Type, TypeTable
from agentc_compiler.ir.workflow import Workflow
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.capability import BundleSpec
from agentc_compiler.spec.model import ModelSpec
from agentc_compiler.spec.module import SharedSpec
from agentc_compiler.spec.tool import ToolOptions
from agentc_compiler.types.definitions import ImportedSchema


@dataclass(frozen=True)
class ResolvedType:
    type: Type
    imported: ImportedSchema | None = None
    """Set if the author wrote it as JSON Schema."""


@dataclass(frozen=True)
class ToolSource:
    """What a tool's implementation says of it."""

    args: ResolvedType
    returns: ResolvedType | None
    implement: Callable[[Scopes], Implementation | None]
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
    implementation: Implementation
    checks: list[Compiled | BoundFunction]
    approval: Compiled | bool
    when: Compiled | None
    prepare: BoundFunction | None


@dataclass(frozen=True)
class CheckedModel:
    spec: ModelSpec
    when: Compiled | None
    facts: JsonObject
    """Those that the project states."""


@dataclass(frozen=True)
class CheckedEval:
    eval: Eval
    judges: dict[str, CheckedModel]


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
    deps: ResolvedType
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
    input: ResolvedType | None
    output: ResolvedType
    description: Compiled | None
    prompt: Compiled | None
    instructions: list[Compiled]
    system_prompt: list[Compiled]
    output_prompt: Compiled | None
    input_checks: list[Compiled | BoundFunction]
    output_checks: list[Compiled | BoundFunction]
    tests: Sequence[SpecTest] = ()
    labels: dict[str, Type] = field(default_factory=dict)
    """The type of `expected`, by the eval's name."""
    evals: Sequence[CheckedEval] = ()
    reached: "Sequence[Reached]" = ()
    """The agents that its handoffs lead to, at any remove. `output` is then the union of all their outputs."""
    own_output: ResolvedType | None = None
    """Where it has handoffs, what it gives itself."""
    workflow: Workflow | None = None
    local_agents: "Sequence[CheckedAgent]" = ()
    """Those that a workflow's file defines."""
    step_agents: "Sequence[CheckedAgent]" = ()
    """Those that its steps run."""

    @cached_property
    def agents_in_steps(self) -> "list[CheckedAgent]":
        """With those of the workflows among them, at any depth."""
        found = (each for agent in self.step_agents for each in (agent, *agent.agents_in_steps))
        return [*{each.module: each for each in found}.values()]

    @property
    def can_pause(self) -> bool:
        if self.workflow:
            return self.workflow.can_pause
        return any(tool.approval or tool.implementation.can_pause for tool in self.all_tools)

    @cached_property
    def host_deps(self) -> frozenset[str]:
        """The deps that have a say in where its requests go."""
        of_steps = self.workflow.host_deps if self.workflow else frozenset()
        return of_steps.union(*(tool.implementation.host_deps for tool in self.all_tools))


@dataclass(frozen=True)
class Reached:
    agent: CheckedAgent
    copies: dict[Type, Type]
    """For each thing that its output can be, the same among the types of the first agent."""
