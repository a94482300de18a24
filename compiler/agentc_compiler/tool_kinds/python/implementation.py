"""A call of the user's function."""

from dataclasses import dataclass

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import loader
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Quote, Target
from agentc_compiler.ir.python import Function


@dataclass(frozen=True)
class PythonCall(Backend):
    function: Function
    renamed: dict[str, str]
    """The function's keyword for each field of the arguments that has another name."""

    @property
    def target(self) -> Target:
        return self.function

    @property
    def identity(self) -> object:
        return str(self.function.reference)

    @property
    def settings(self) -> dict[str, object]:
        return {"reference": self.function.reference}

    @property
    def label(self) -> str:
        return f"Python, {self.function.reference}"

    def action(self, quote: Quote) -> str:
        return f"runs the Python function {quote(self.function.reference)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        load = loader(module, tool.python_name, self.function)
        options = {"context": value(self.function.context), "renamed": value(self.renamed)}
        return call(module.runtime("PythonFunction"), load, **options)
