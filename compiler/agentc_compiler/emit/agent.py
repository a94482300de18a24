"""One agent's module."""

from dataclasses import replace

from agentc_compiler.emit import functions
from agentc_compiler.emit.capabilities import CapabilityWriter, models
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.handoffs import handoffs
from agentc_compiler.emit.interface import interface
from agentc_compiler.emit.tools import ToolWriter
from agentc_compiler.emit.workflow import WorkflowWriter, write_steps
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Agent, Output, OutputOption
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.types import STRING, Named, citations_in, holds_secret
from agentc_compiler.ir.workflow import Workflow
from agentc_compiler.python.literals import literal


def emit_agent(agent: Agent) -> EmittedModule:
    module = ModuleWriter(agent)
    if agent.workflow:
        return _emit_workflow(module, agent, agent.workflow)
    classes = module.models()
    base = module.runtime(f"{'' if agent.needs_deps else 'OptionalDeps'}{'Input' * agent.takes_follow_ups}Agent")
    return _finish(module, agent, classes, base, _construction(module, base, agent))


def _finish(module: ModuleWriter, agent: Agent, classes: str, base: str, construction: str) -> EmittedModule:
    prompt_type = "Input" if agent.input else "str"
    pause_type = module.runtime("Paused") if agent.can_pause else module.namespace.use("typing", "Never")
    output_type = module.annotation(agent.run_output_type)
    arguments = f"Deps, {output_type}, {prompt_type}, {module.annotation(agent.partial_output)}, {pause_type}"
    module.blocks.append(f"agent: {base}[{arguments}] = {construction}")
    description = agent.description.source.strip() if agent.description else f"The {agent.name} agent."
    return module.finish(description, classes, "agent")


def _emit_workflow(module: ModuleWriter, agent: Agent, workflow: Workflow) -> EmittedModule:
    module.namespace.reserve(workflow.variables - {"wf"})
    classes, tools = module.models(), ToolWriter(module, agent)
    writer = WorkflowWriter(module, tools, agent, workflow)
    deps = module.codec("deps", agent.deps)
    module.input_codec = module.codec("input", agent.input) if agent.input else ""
    listed_tools, output = items([*tools.imported(), *tools.own()]), _output(module, agent.output, from_a_model=False)
    base, limits = (
        writer.runtime(f"{'' if agent.needs_deps else 'OptionalDeps'}Workflow"),
        {"requests": None, **agent.limits},
    )
    source = call(
        base,
        name=literal(agent.name),
        description=functions.template(module, "description", agent.description),
        metadata=value(agent.metadata),
        steps=write_steps(writer, workflow, "Input" if agent.input else "str"),
        deps=deps,
        input=module.input_codec or None,
        tools=listed_tools,
        agents=items([*writer.agents.values()]),
        asks=items(writer.asks),
        output=output,
        limits=call(module.runtime("Limits"), **{name: literal(n) for name, n in limits.items()}),
        can_pause=value(agent.can_pause),
        has_secrets=value(holds_secret(agent.deps.type, agent.types)),
        interface=interface(module, agent),
    )
    tools.write_calls()
    emitted = _finish(module, agent, classes, base, source)
    return replace(emitted, local_agents=tuple(map(emit_agent, agent.local_agents)))


def _construction(module: ModuleWriter, base: str, agent: Agent) -> str:
    tools = ToolWriter(module, agent)
    deps = module.codec("deps", agent.deps)
    module.input_codec = module.codec("input", agent.input) if agent.input else ""
    source = call(
        base,
        name=literal(agent.name),
        description=functions.template(module, "description", agent.description),
        metadata=value(agent.metadata),
        models=models(module, "model", agent.models),
        model_settings=value(agent.model_settings),
        deps=deps,
        input=module.input_codec or None,
        input_checks=functions.checks(module, "check_input", agent.input_checks, "prompt", STRING),
        prompt=functions.template(module, "prompt", agent.prompt),
        instructions=functions.templates(module, "instructions", agent.instructions),
        system_prompt=functions.templates(module, "system_prompt", agent.system_prompt),
        tools=items([*tools.imported(), *tools.own()]),
        capabilities=_capabilities(CapabilityWriter(module, tools), agent),
        output=_output(module, agent.run_output),
        handoffs=_handoffs(module, agent),
        # These are written out even where the runtime assumes the same, so that its defaults cannot change an agent.
        end_strategy=literal(agent.end_strategy),
        retries=call(module.runtime("Retries"), **{name: literal(n) for name, n in agent.retries.items()}),
        limits=call(module.runtime("Limits"), **{name: literal(n) for name, n in agent.limits.items()}),
        tool_timeout=value(agent.tool_timeout),
        has_secrets=value(holds_secret(agent.deps.type, agent.types)),
        interface=interface(module, agent),
        keeps_input="False" if agent.takes_follow_ups and not _rereads_input(module, agent) else None,
    )
    tools.write_calls()
    return source


def _handoffs(module: ModuleWriter, agent: Agent) -> str | None:
    if not (team := agent.handoffs):
        return None
    return handoffs(module, team.reached, _output(module, agent.output) if team.output else None)


def _rereads_input(module: ModuleWriter, agent: Agent) -> bool:
    """Whether anything but the prompt reads the input. It is known once all functions are written."""
    in_prompt = bool(agent.prompt and "input" in agent.prompt.uses)
    return module.names_used["input"] > in_prompt or any(isinstance(check, Function) for check in agent.input_checks)


def _capabilities(writer: CapabilityWriter, agent: Agent) -> str | None:
    listed = writer.listed(agent.capabilities)
    return listed and call(writer.runtime("mounted"), listed)


def _output(module: ModuleWriter, output: Output, *, from_a_model: bool = True) -> str:
    citations = _citations(module) if from_a_model else []
    checks = functions.checks(module, "check_output", output.checks, "output", Named("Output"), citations)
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
        or_text=value(output.or_text),
    )


def _citations(module: ModuleWriter) -> list[str]:
    if not (classes := citations_in(Named("Output"), module.table)):
        return []
    return [call(f"{module.namespace.use('agentc_runtime.compiled', 'search', '_search')}.Citations", *classes)]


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
