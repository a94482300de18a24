"""An agent's tools, and the record of their calls."""

from collections.abc import Collection, Mapping

from agentc_compiler.emit import functions
from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.handoffs import transfer_runner
from agentc_compiler.emit.rendering import render_macro
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Module, Shape, Tool
from agentc_compiler.ir.fingerprint import fingerprint
from agentc_compiler.ir.handoffs import Transfer
from agentc_compiler.ir.types import JSON
from agentc_compiler.python.literals import literal

SHARED_TOOLS = "tools"


class ToolWriter:
    def __init__(self, module: ModuleWriter, owner: Module) -> None:
        self._module = module
        self._owner = owner
        self._args_codecs: dict[str, str] = {}
        self._result_codecs: dict[str, str | None] = {}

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
        self._args_codecs[tool.name], self._result_codecs[tool.name] = args, returns
        return call(
            module.runtime("Tool"),
            name=value(tool.name),
            description=value(tool.description),
            args=args,
            returns=returns,
            run=_runner(module, tool, args),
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
        """Defines what `calls` and `denied` are, if an expression uses them."""
        for name, member in (("calls", self._finished), ("denied", self._denied)):
            if name in self._module.names_used:
                self._write_lists(name, {tool.python_name: member(tool) for tool in self._owner.all_tools})

    def _finished(self, tool: Tool) -> tuple[str, str]:
        module, args, shape = self._module, self.args_codec(tool), tool.returns or Shape(JSON)
        returns = self.result_codec(tool)
        hints = (module.annotation_among(module.tool_names, type_) for type_ in (tool.args.type, shape.type))
        source = call(module.runtime("finished_calls"), "ctx", f'"{tool.name}"', args, returns)
        return f"{module.runtime('Call')}[{', '.join(hints)}]", source

    def _denied(self, tool: Tool) -> tuple[str, str]:
        module = self._module
        source = call(module.runtime("denied_calls"), "ctx", f'"{tool.name}"', self.args_codec(tool))
        return f"{module.runtime('Denial')}[{module.annotation_among(module.tool_names, tool.args.type)}]", source

    def args_codec(self, tool: Tool) -> str:
        if tool.name not in self._args_codecs:  # It is an imported one.
            self._args_codecs[tool.name] = self._module.codec(f"{tool.python_name}_args", tool.args)
        return self._args_codecs[tool.name]

    def result_codec(self, tool: Tool) -> str:
        known = self._result_codecs.get(tool.name)
        codec = known or self._module.codec(f"{tool.python_name}_result", tool.returns or Shape(JSON))
        self._result_codecs[tool.name] = codec
        return codec

    def _write_lists(self, name: str, lists: Mapping[str, tuple[str, str]]) -> None:
        """`lists` has, for each tool, the type of an item and the source of the list."""
        module, class_name = self._module, f"_{name.title()}"
        block = render_macro(
            functions.FUNCTIONS,
            "calls",
            name=f"_{name}",
            class_name=class_name,
            decorator=module.namespace.use("dataclasses", "dataclass"),
            context=functions.context_parameter(module),
            fields=[(tool, f"{module.namespace.use('builtins', 'list')}[{item}]") for tool, (item, _) in lists.items()],
            construction=call(class_name, **{tool: source for tool, (_, source) in lists.items()}),
        )
        module.blocks.append(block)


def _runner(module: ModuleWriter, tool: Tool, args_codec: str) -> str:
    if isinstance(tool.implementation, Transfer):  # No kind of tool: `handoffs` makes these.
        return transfer_runner(module, tool, tool.implementation)
    assert isinstance(tool.implementation, Backend)
    return tool.implementation.runner(module, tool, args_codec)
