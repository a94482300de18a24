"""The runner of a tool that is a `HttpCall`."""

from agentc_compiler.emit.writer import ModuleWriter
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.http import HttpCall


def http_runner(module: ModuleWriter, tool: Tool, request: HttpCall) -> str:
    raise NotImplementedError
