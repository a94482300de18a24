"""One agent's module."""

from dataclasses import dataclass

from agentc_compiler.emit import functions
from agentc_compiler.emit.header import header
from agentc_compiler.emit.models import emit_models
from agentc_compiler.emit.tools import ToolWriter
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Agent, Function, ModelEntry, Output, OutputOption
from agentc_compiler.ir.types import Named
from agentc_compiler.literals import docstring, literal
from agentc_compiler.rendering import render


@dataclass(frozen=True)
class AgentModule:
    agent: Agent
    path: str
    """From the generated package. An agent is one file, so that it can be replaced in one step."""
    text: str
    loaders: dict[str, Function]


def emit_agent(agent: Agent) -> AgentModule:
    module = ModuleWriter(agent.types, [tool.python_name for tool in agent.tools])
    models = emit_models(list(agent.types.values()), agent.types, module.namespace)
    base = module.runtime("Agent" if agent.needs_deps else "OptionalDepsAgent")
    construction = _construction(module, base, agent)
    path = f"{agent.module}/__init__.py"
    text = render(
        "agent.py.jinja",
        docstring=docstring(agent.description.source.strip() if agent.description else f"The {agent.name} agent."),
        imports=module.namespace.imports(),
        exports=literal([*sorted(agent.types), "agent"]),
        models=models.strip("\n"),
        blocks=module.blocks,
        agent_type=f"{base}[Deps, Output, {'Input' if agent.input else 'str'}]",
        construction=construction,
    )
    return AgentModule(agent, path, header(path, agent.span.file.path) + text, module.loaders)


def _construction(module: ModuleWriter, base: str, agent: Agent) -> str:
    tools = ToolWriter(module)
    source = call(
        base,
        name=literal(agent.name),
        description=functions.template(module, "description", agent.description),
        metadata=value(agent.metadata),
        models=items([_model(module, entry) for entry in agent.models]),
        model_settings=value(agent.model_settings),
        deps=module.codec("deps", agent.deps),
        input=module.codec("input", agent.input) if agent.input else None,
        prompt=functions.template(module, "prompt", agent.prompt),
        instructions=functions.templates(module, "instructions", agent.instructions),
        system_prompt=functions.templates(module, "system_prompt", agent.system_prompt),
        tools=items([tools.tool(tool) for tool in agent.tools]),
        output=_output(module, agent.output),
        end_strategy=literal(agent.end_strategy),
        retries=call(module.runtime("Retries"), **{name: literal(n) for name, n in agent.retries.items()}),
        limits=call(module.runtime("Limits"), **{name: literal(n) for name, n in agent.limits.items()}),
        tool_timeout=value(agent.tool_timeout),
    )
    if module.uses_calls:
        module.blocks.append(tools.calls(agent.tools))
    return source


def _model(module: ModuleWriter, entry: ModelEntry) -> str:
    return call(
        module.runtime("ModelEntry"),
        literal(entry.id),
        settings=value(entry.settings),
        base_url=value(entry.base_url),
        api_key_env=value(entry.api_key_env),
    )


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
    )
