"""What emit gives for one module."""

from dataclasses import dataclass

from agentc_compiler.ir.agent import Function, Module
from agentc_compiler.ir.capabilities import PythonCapability


@dataclass(frozen=True)
class EmittedModule:
    source: Module
    path: str
    """From the generated package. A module is one file, so that it can be replaced in one step."""
    text: str
    loaders: dict[str, Function]
    makers: dict[str, PythonCapability]
