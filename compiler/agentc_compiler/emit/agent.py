"""One agent's module."""

from agentc_compiler.emit import functions
from agentc_compiler.emit.capabilities import CapabilityWriter, models
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.interface import interface
from agentc_compiler.emit.tools import ToolWriter
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Agent, Output, OutputOption
from agentc_compiler.ir.types import Named, holds_secret
from agentc_compiler.literals import literal


def emit_agent(agent: Agent) -> EmittedModule:
    module = ModuleWriter(agent)
    classes = module.models()
    base = module.runtime("Agent" if agent.needs_deps else "OptionalDepsAgent")
    prompt_type = "Input" if agent.input else "str"
    pause_type = module.runtime("Paused") if agent.can_pause else module.namespace.use("typing", "Never")
    arguments = f"Deps, Output, {prompt_type}, {module.annotation(agent.partial_output)}, {pause_type}"
    module.blocks.append(f"agent: {base}[{arguments}] = {_construction(module, base, agent)}")
    description = agent.description.source.strip() if agent.description else f"The {agent.name} agent."
    return module.finish(description, classes, "agent")


def _construction(module: ModuleWriter, base: str, agent: Agent) -> str:
    tools = ToolWriter(module, agent)
    source = call(
        base,
        name=literal(agent.name),
        description=functions.template(module, "description", agent.description),
        metadata=value(agent.metadata),
        models=models(module, "model", agent.models),
        model_settings=value(agent.model_settings),
        deps=module.codec("deps", agent.deps),
        input=module.codec("input", agent.input) if agent.input else None,
        prompt=functions.template(module, "prompt", agent.prompt),
        instructions=functions.templates(module, "instructions", agent.instructions),
        system_prompt=functions.templates(module, "system_prompt", agent.system_prompt),
        tools=items([*tools.imported(), *tools.own()]),
        capabilities=_capabilities(CapabilityWriter(module, tools), agent),
        output=_output(module, agent.output),
        end_strategy=literal(agent.end_strategy),
        retries=call(module.runtime("Retries"), **{name: literal(n) for name, n in agent.retries.items()}),
        limits=call(module.runtime("Limits"), **{name: literal(n) for name, n in agent.limits.items()}),
        tool_timeout=value(agent.tool_timeout),
        has_secrets=value(holds_secret(agent.deps.type, agent.types)),
        interface=interface(module, agent),
    )
    tools.write_calls()
    return source


def _capabilities(writer: CapabilityWriter, agent: Agent) -> str | None:
    listed = writer.listed(agent.capabilities)
    return listed and call(writer.runtime("mounted"), listed)


def _output(module: ModuleWriter, output: Output) -> str:
    checks = functions.checks(module, "check_output", output.checks, "output", Named("Output"))
    if not output.options:
        return call(module.runtime("TextOutput"), checks=checks)
    prompt = None
    if output.prompt:
        prompt = functions.compiled_function(module, "output_prompt", output.prompt, "str", "schema: str")
    return call(
        module.runtime("StructuredOutput"),
        options=items([_option(module, option) for option in output.options]),
        schema=module.schema("output_schema", output.tagged_schema) if output.tagged_schema else None,
        mode=literal(output.mode),
        prompt=prompt,
        checks=checks,
    )


def _option(module: ModuleWriter, option: OutputOption) -> str:
    name = option.shape.type.name if option.kind and isinstance(option.shape.type, Named) else "output"
    return call(
        module.runtime("OutputOption"),
        tool_name=literal(option.tool_name),
        description=value(option.description),
        codec=module.codec(name, option.shape),
        schema=module.schema(f"{name}_schema", option.schema),
        wrapped=value(option.wrapped),
        kind=value(option.kind),
        partial=module.annotation(option.partial),
    )
