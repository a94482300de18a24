"""Capabilities, and lists of models."""

from collections.abc import Iterable, Sequence

from agentc_compiler.emit import functions
from agentc_compiler.emit.rendering import render_macro
from agentc_compiler.emit.tools import ToolWriter
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.capabilities import BuiltIn, Bundle, Capability, ImportedBundle, ModelEntry, PythonCapability
from agentc_compiler.python.literals import literal
from agentc_compiler.python.names import class_name

SHARED_CAPABILITIES = "capabilities"


def models(module: ModuleWriter, name: str, entries: Sequence[ModelEntry]) -> str | None:
    sources = (
        call(
            module.runtime("ModelEntry"),
            literal(entry.id),
            when=functions.condition(module, f"{name}_{number}_applies", entry.when),
            settings=value(entry.settings),
            base_url=value(entry.base_url),
            api_key_env=value(entry.api_key_env),
            facts=value(entry.facts),
            price=call(module.runtime("Price"), **{name: literal(rate) for name, rate in entry.price.items()})
            if entry.price
            else None,
        )
        for number, entry in enumerate(entries, 1)
    )
    return items(list(sources))


class CapabilityWriter:
    def __init__(self, module: ModuleWriter, tools: ToolWriter) -> None:
        self._module = module
        self._tools = tools

    def runtime(self, name: str) -> str:
        return f"{self._module.namespace.use('agentc_runtime.compiled', 'capabilities', '_caps')}.{name}"

    def listed(self, capabilities: Iterable[Capability]) -> str | None:
        return items([self._entry(capability) for capability in capabilities])

    def _entry(self, capability: Capability) -> str:
        match capability:
            case BuiltIn(name, options):
                class_ = self.runtime(class_name(name))
                return f"lambda: {call(class_, **{k: literal(v) for k, v in options.items()})}" if options else class_
            case ImportedBundle(module):
                return f"*{self._module.namespace.use(f'..{module}', SHARED_CAPABILITIES, module)}"
            case PythonCapability():
                return self._maker(capability)
            case Bundle():
                return self._bundle(capability)

    def _maker(self, capability: PythonCapability) -> str:
        module, reference = self._module, capability.reference
        name = module.private_name(f"make_{reference.name.lower()}")
        block = render_macro(
            functions.FUNCTIONS,
            "maker",
            name=name,
            returns=f"{self.runtime('Capability')}[Deps]",
            module=reference.module,
            class_name=reference.name,
            construction=call(reference.name, **{key: literal(given) for key, given in capability.args.items()}),
        )
        module.blocks.append(block)
        module.makers[name] = capability
        return name

    def _bundle(self, bundle: Bundle) -> str:
        module, name = self._module, bundle.id or "bundle"
        return call(
            f"{self.runtime('Bundle')}[Deps]",
            id=value(bundle.id),
            description=functions.template(module, f"{name}_description", bundle.description),
            when=functions.condition(module, f"{name}_applies", bundle.when),
            defer_loading=value(bundle.defer_loading),
            instructions=functions.templates(module, f"{name}_instructions", bundle.instructions),
            tools=items(self._tools.named(set(bundle.tools))),
            models=models(module, f"{name}_model", bundle.models),
            model_settings=value(bundle.model_settings),
            capabilities=self.listed(bundle.capabilities),
        )
