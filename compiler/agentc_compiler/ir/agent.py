"""A whole agent, with every default filled in."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.capabilities import Bundle, Capability, ModelEntry, all_capabilities
from agentc_compiler.ir.evals import Eval
from agentc_compiler.ir.implementation import Callee, Implementation
from agentc_compiler.ir.python import Function, PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.ir.types import (
    JSON,
    Choice,
    JsonObject,
    Named,
    ObjectDefinition,
    Type,
    TypeTable,
    alternatives,
    holds_secret,
)
from agentc_compiler.ir.workflow import Workflow

_TEXTS = ("string", "url", "email", "uuid", "date", "datetime")


@dataclass(frozen=True)
class Shape:
    """A type at the edge of a run, where values are validated."""

    type: Type
    extra: Literal["forbid", "ignore"] | None = None
    """What happens to unlisted fields at every depth, where the types do not decide that themselves."""
    exact: JsonObject | None = None
    """The JSON Schema to enforce as well, where the type cannot say all of it."""


@dataclass(frozen=True)
class Assertion:
    code: Compiled


Check: TypeAlias = Assertion | Function


@dataclass(frozen=True)
class Tool:
    name: str
    python_name: str
    description: str
    args: Shape
    schema: JsonObject
    returns: Shape | None
    implementation: Implementation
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
        return bool(self.approval) or self.implementation.can_pause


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
    or_text: bool = False
    """Whether plain text is an answer too, as for `string or Ticket`."""


@dataclass(frozen=True)
class Reached:
    """An agent that can take over."""

    name: str
    module: str
    options: tuple[OutputOption, ...]
    """Those of its output, with the first agent's copies of their types. Empty for text."""
    tools: tuple[tuple[str, str], ...]
    """Each one's name, and its name in Python."""


@dataclass(frozen=True)
class Handoffs:
    reached: tuple[Reached, ...]
    output_type: Type
    """The union of the outputs of all agents, the first too."""
    output: Output | None
    """None where the first agent's own covers the others'."""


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
        return frozenset().union(*(tool.implementation.host_deps for tool in self.all_tools))


@dataclass(frozen=True)
class Agent(Module):
    name: str
    description: Compiled | None
    metadata: JsonObject
    models: tuple[ModelEntry, ...]
    model_settings: JsonObject
    deps: Shape
    input: Shape | None
    input_checks: tuple[Check, ...]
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
    handoffs: Handoffs | None = None
    workflow: Workflow | None = None
    """Set if it has steps. Then it has no models or instructions of its own."""
    local_agents: "tuple[Agent, ...]" = field(default=(), compare=False)
    """Those that a workflow's file defines. Each is a module of its own."""
    step_outputs: dict[str, tuple[OutputOption, ...]] = field(default_factory=dict, compare=False)
    """How each agent that a test's script speaks for gives its output."""
    evals: tuple[Eval, ...] = field(default=(), compare=False)

    @property
    def host_deps(self) -> frozenset[str]:
        return super().host_deps | (self.workflow.host_deps if self.workflow else frozenset())

    @property
    def callees(self) -> list[tuple[Callee, Span]]:
        """The agents that its tools and its steps run, each with the place that says so."""
        found = [(tool.implementation.callee, tool.span) for tool in self.all_tools if tool.implementation.callee]
        return found + [(run.callee, step.span) for step, run in (self.workflow.agent_steps if self.workflow else ())]

    @property
    def run_output(self) -> Output:
        """What a run can end with, whichever agent holds the conversation by then."""
        return (self.handoffs and self.handoffs.output) or self.output

    @property
    def run_output_type(self) -> Type:
        return self.handoffs.output_type if self.handoffs else Named("Output")

    @property
    def has_tools(self) -> bool:
        """A deferred bundle brings `load_capability`."""
        return bool(self.all_tools) or any(bundle.defer_loading for bundle in self.bundles)

    @property
    def input_is_text(self) -> bool:
        """Whether it has an input that can be given as plain text, like a prompt."""
        return any(
            isinstance(option.values[0], str) if isinstance(option, Choice) else getattr(option, "kind", None) in _TEXTS
            for option in (alternatives(self.input.type, self.types) if self.input else ())
        )

    @property
    def takes_follow_ups(self) -> bool:
        """Whether it has an input that text cannot be taken for."""
        if self.workflow:
            return False
        return bool(self.input and not self.input_is_text and JSON not in alternatives(self.input.type, self.types))

    @property
    def needs_deps(self) -> bool:
        return any(field.required for field in self.deps_definition.fields)

    @property
    def can_pause(self) -> bool:
        return self.workflow.can_pause if self.workflow else any(tool.can_pause for tool in self.all_tools)
