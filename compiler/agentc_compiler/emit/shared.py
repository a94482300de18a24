"""A shared file's module."""

from pathlib import PurePosixPath

from agentc_compiler.emit.capabilities import SHARED_CAPABILITIES, CapabilityWriter
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.functions import FUNCTIONS
from agentc_compiler.emit.rendering import render_macro
from agentc_compiler.emit.tools import SHARED_TOOLS, ToolWriter
from agentc_compiler.emit.writer import ModuleWriter
from agentc_compiler.ir.agent import Module
from agentc_compiler.python.literals import bracketed


def emit_shared(shared: Module) -> EmittedModule:
    module = ModuleWriter(shared)
    models = module.models(without="Deps")
    fields = {field.python_name: field.type for field in shared.deps_definition.fields}
    needs = render_macro(
        FUNCTIONS,
        "needs",
        protocol_base=module.namespace.use("typing", "Protocol"),
        property=module.namespace.use("builtins", "property"),
        fields=[(name, module.annotation_among(fields, type_)) for name, type_ in fields.items()],
    )
    module.blocks.append(needs)
    tools = ToolWriter(module, shared)
    if own := tools.own():
        module.blocks.append(f"{SHARED_TOOLS}: list[{module.runtime('Tool')}[Deps]] = {bracketed('[', own, ']')}")
    writer = CapabilityWriter(module, tools)
    if bundle := writer.listed(shared.capabilities):
        module.blocks.append(f"{SHARED_CAPABILITIES}: list[{writer.runtime('Entry')}[Deps]] = {bundle}")
    tools.write_calls()
    return module.finish(
        f"{'A bundle' if bundle else 'What agents import'} from {PurePosixPath(shared.span.file.path).name}.", models
    )
