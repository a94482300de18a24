"""The class that each kind of tool derives its implementation from."""

from abc import abstractmethod

from agentc_compiler.emit.writer import ModuleWriter
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Implementation


class Backend(Implementation):
    """An implementation that writes its own code."""

    @abstractmethod
    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        """Source for the runtime's `ToolRunner`."""
