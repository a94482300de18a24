"""The runner of a tool that is another agent."""

from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.sub_agent import SubAgent


def sub_agent_runner(module: ModuleWriter, tool: Tool, callee: SubAgent, args_codec: str) -> str:
    agent = module.namespace.use(f"..{callee.module}", "agent", f"_{callee.module}_agent")
    deps = None
    if callee.deps:
        writer = Expressions(module, f"{tool.python_name}_deps", tool.args.type)
        deps = writer.finish(writer.pairs(callee.deps), "dict[str, object]")
    return call(module.runtime("SubAgent"), agent, args_codec, deps=deps)
