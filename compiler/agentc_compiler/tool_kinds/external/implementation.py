"""A call that the application answers."""

from dataclasses import dataclass

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.writer import ModuleWriter, call
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Application, Quote, Target


@dataclass(frozen=True)
class ExternalCall(Backend):
    @property
    def target(self) -> Target:
        return Application()

    @property
    def identity(self) -> object:
        return {}

    @property
    def settings(self) -> dict[str, object]:
        return {}

    @property
    def label(self) -> str:
        return "answered by the application"

    def action(self, quote: Quote) -> str:
        return "waits for a result from the application"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        return call(module.runtime("External"))
