"""A call of another agent."""

from dataclasses import dataclass

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.address import Pairs
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Callee, Quote, Target, sources


@dataclass(frozen=True)
class AgentCall(Backend):
    agent: Callee
    wrapped: bool
    """Whether the agent's input is the one argument `input`, since arguments have to be an object."""
    input: Pairs = ()
    """The fields of the agent's input that are not among the arguments."""

    @property
    def target(self) -> Target:
        return self.agent

    @property
    def identity(self) -> object:
        return [self.agent.name, sources(self.agent.deps) or [], *([sources(self.input)] if self.input else [])]

    @property
    def settings(self) -> dict[str, object]:
        agent = self.agent
        return {
            "name": agent.name,
            "module": agent.module,
            "deps": agent.deps,
            "input": self.input,
            "wrapped": self.wrapped,
        }

    @property
    def label(self) -> str:
        return f"sub-agent {self.agent.name}"

    def action(self, quote: Quote) -> str:
        return f"runs the agent {quote(self.agent.name)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        callee = self.agent
        agent = module.namespace.use(f"..{callee.module}", "agent", f"_{callee.module}_agent")
        deps = None
        if callee.deps:
            writer = Expressions(module, f"{tool.python_name}_deps", tool.args.type)
            deps = writer.finish(writer.pairs(callee.deps), "dict[str, object]")
        given = None
        if self.input:
            writer = Expressions(module, f"{tool.python_name}_input", tool.args.type)
            given = writer.finish(writer.pairs(self.input), "dict[str, object]")
        return call(module.runtime("SubAgent"), agent, args_codec, deps=deps, input=given, wrapped=value(self.wrapped))
