"""The function that works out a tool's value."""

from dataclasses import dataclass

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import compiled_function
from agentc_compiler.emit.writer import ModuleWriter, call
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Quote, Target
from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class ValueCall(Backend):
    code: Compiled

    @property
    def target(self) -> Target:
        return None

    @property
    def identity(self) -> object:
        return {"value": self.code.source}

    @property
    def settings(self) -> dict[str, object]:
        return {"value": self.code}

    @property
    def label(self) -> str:
        return "value"

    def action(self, quote: Quote) -> str:
        return "returns a value"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        args = f"args: {module.annotation(tool.args.type)}"
        function = compiled_function(module, f"{tool.python_name}_value", self.code, "object", args)
        return call(f"{module.namespace.use('agentc_runtime.compiled', 'value_tool', '_value_tool')}.Value", function)
