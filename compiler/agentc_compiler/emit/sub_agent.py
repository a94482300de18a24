"""The runner of a tool that is a `SubAgent`."""

from agentc_compiler.emit.writer import ModuleWriter
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.sub_agent import SubAgent


def sub_agent_runner(module: ModuleWriter, tool: Tool, sub_agent: SubAgent) -> str:
    raise NotImplementedError
