"""What the check stage hands on: the spec, and what its names, types and templates turned out to be."""

from dataclasses import dataclass

from agentc_compiler.check.schemas import ImportedSchema
from agentc_compiler.ir.agent import PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Type, TypeTable
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.tool_spec import ToolSpec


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
class ToolSignature:
    name: str
    python_name: str
    spec: ToolSpec | None
    args: Typed
    returns: Typed | None


@dataclass(frozen=True)
class CheckedTool:
    signature: ToolSignature
    spec: ToolSpec
    implementation: Bound
    checks: list[Compiled | Bound]


@dataclass(frozen=True)
class CheckedAgent:
    spec: AgentSpec
    name: str
    module: str
    table: TypeTable
    classes: list[PythonReference]
    deps: Typed
    input: Typed | None
    output: Typed
    tools: list[CheckedTool]
    description: Compiled | None
    prompt: Compiled | None
    instructions: list[Compiled]
    system_prompt: list[Compiled]
    output_prompt: Compiled | None
    output_checks: list[Compiled | Bound]
