"""An agent's tools, and the record of their calls."""

from collections.abc import Collection

from agentc_compiler.emit import functions
from agentc_compiler.emit.http import http_runner
from agentc_compiler.emit.mcp import mcp_runner
from agentc_compiler.emit.openapi import operation_runner
from agentc_compiler.emit.sub_agent import sub_agent_runner
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import External, Function, Module, Shape, Tool
from agentc_compiler.ir.fingerprint import fingerprint
from agentc_compiler.ir.http import HttpCall
from agentc_compiler.ir.mcp import McpCall
from agentc_compiler.ir.openapi import OperationCall
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.types import JSON
from agentc_compiler.literals import literal
from agentc_compiler.rendering import render_macro

SHARED_TOOLS = "tools"


class ToolWriter:
    def __init__(self, module: ModuleWriter, owner: Module) -> None:
        self._module = module
        self._owner = owner
        self._codecs: dict[str, tuple[str, str | None]] = {}

    def own(self) -> list[str]:
        """Those outside bundles."""
        bundled = self._owner.bundled_tools
        return [self._tool(tool) for tool in self._owner.tools if tool.name not in bundled]

    def named(self, names: Collection[str]) -> list[str]:
        return [self._tool(tool) for tool in self._owner.tools if tool.name in names]

    def imported(self) -> list[str]:
        use = self._module.namespace.use
        modules = (imported.module for imported in self._owner.imports if imported.tools and not imported.is_bundle)
        return [f"*{use(f'..{module}', SHARED_TOOLS, f'{module}_tools')}" for module in modules]

    def _tool(self, tool: Tool) -> str:
        module, name = self._module, tool.python_name
        args = module.codec(f"{name}_args", tool.args, module.schema(f"{name}_schema", tool.schema))
        returns = module.codec(f"{name}_result", tool.returns) if tool.returns else None
        self._codecs[tool.name] = args, returns
        return call(
            module.runtime("Tool"),
            name=value(tool.name),
            description=value(tool.description),
            args=args,
            returns=returns,
            run=self._runner(tool, args),
            checks=functions.checks(module, f"check_{name}", tool.checks, "args", tool.args.type),
            approval=self._approval(tool),
            when=functions.condition(module, f"{name}_is_offered", tool.when),
            prepare=self._prepare(tool),
            strict=None if tool.strict is None else literal(tool.strict),
            metadata=value(tool.metadata),
            defer_loading=value(tool.defer_loading),
            fingerprint=value(fingerprint(tool) if tool.can_pause else None),
            retries=value(tool.retries),
            timeout=value(tool.timeout),
            sequential=value(tool.sequential),
        )

    def _runner(self, tool: Tool, args_codec: str) -> str:
        module = self._module
        match tool.implementation:
            case Function() as function:
                load = functions.loader(module, tool.python_name, function)
                options = {"context": value(function.context), "renamed": value(tool.renamed)}
                return call(module.runtime("PythonFunction"), load, **options)
            case HttpCall() as request:
                return http_runner(module, tool, request)
            case OperationCall() as operation:
                return operation_runner(module, tool, operation)
            case McpCall() as remote:
                return mcp_runner(module, remote)
            case SubAgent() as sub_agent:
                return sub_agent_runner(module, tool, sub_agent, args_codec)
            case External():
                return call(module.runtime("External"))

    def _prepare(self, tool: Tool) -> str | None:
        if tool.prepare is None:
            return None
        load = functions.loader(self._module, f"prepare_{tool.python_name}", tool.prepare)
        return call(self._module.runtime("UserFunction"), load)

    def _approval(self, tool: Tool) -> str | None:
        if isinstance(tool.approval, bool):
            return value(tool.approval)
        args = f"args: {self._module.annotation(tool.args.type)}"
        name = f"{tool.python_name}_needs_approval"
        return functions.compiled_function(self._module, name, tool.approval, "bool", args)

    def write_calls(self) -> None:
        """Defines what `calls` is, if an expression uses it."""
        module = self._module
        if not module.uses_calls:
            return
        fields, values = [], {}
        names = {tool.python_name for tool in self._owner.all_tools}
        for tool in self._owner.all_tools:
            args, returns = self._codecs.get(tool.name) or (module.codec(f"{tool.python_name}_args", tool.args), None)
            shape = tool.returns or Shape(JSON)
            returns = returns or module.codec(f"{tool.python_name}_result", shape)
            hints = (module.annotation_among(names, type_) for type_ in (tool.args.type, shape.type))
            record = f"{module.runtime('Call')}[{', '.join(hints)}]"
            fields.append((tool.python_name, f"{module.namespace.use('builtins', 'list')}[{record}]"))
            values[tool.python_name] = call(module.runtime("finished_calls"), "ctx", f'"{tool.name}"', args, returns)
        block = render_macro(
            functions.FUNCTIONS,
            "calls",
            decorator=module.namespace.use("dataclasses", "dataclass"),
            context=functions.context_parameter(module),
            fields=fields,
            construction=call("_Calls", **values),
        )
        module.blocks.append(block)
