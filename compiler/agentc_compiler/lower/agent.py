"""Fills in defaults, and computes what need not wait for a run."""

from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent, Reached
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.capabilities import BuiltIn, Capability, all_capabilities
from agentc_compiler.ir.types import NULL, STRING, Named, Primitive, Type, alternatives, union
from agentc_compiler.lower.capabilities import lower_model, lower_settings
from agentc_compiler.lower.module import lower_checks, lower_module
from agentc_compiler.lower.partial import PartialTypes
from agentc_compiler.lower.schemas import output_options, shape, tagged_schema

_RETRIES = {"tools": 1, "output": 1, "http": 2}
_LIMITS = {"requests": 50}


def lower_agent(checked: CheckedAgent) -> ir.Agent:
    spec = checked.spec
    module = lower_module(checked, spec, checked.workflow.types if checked.workflow else ())
    own = replace(checked, output=checked.own_output) if checked.own_output else checked
    output_type = Named("Output") if checked.output is own.output else checked.output.type
    partial = PartialTypes(module.types, (tool.python_name for tool in module.all_tools), output_type)
    return ir.Agent(
        **vars(
            replace(module, types={**module.types, **partial.definitions()}, capabilities=_with_tool_search(module))
        ),
        name=checked.name,
        description=checked.description,
        metadata=spec.metadata or {},
        models=tuple(map(lower_model, checked.models)),
        model_settings=lower_settings(spec.model_settings),
        deps=shape(checked.declarations.deps, "forbid"),
        input=shape(checked.input, "forbid") if checked.input else None,
        input_checks=lower_checks(
            checked.input_checks, *(("input", Named("Input")) if checked.input else ("prompt", STRING))
        ),
        prompt=checked.prompt,
        instructions=tuple(checked.instructions),
        system_prompt=tuple(checked.system_prompt),
        output=_output(own, partial),
        partial_output=partial.of(output_type),
        end_strategy=spec.end_strategy or "graceful",
        retries=_RETRIES | (spec.retries.given() if spec.retries else {}),
        limits=({} if checked.workflow else _LIMITS) | (spec.limits.given() if spec.limits else {}),
        tool_timeout=spec.tool_timeout,
        tests=tuple(checked.tests),
        evals=tuple(
            replace(each.eval, judges={score: lower_model(model) for score, model in each.judges.items()})
            for each in checked.evals
        ),
        workflow=checked.workflow,
        local_agents=tuple(map(lower_agent, checked.local_agents)),
        step_outputs={
            agent.name: _options(replace(agent, output=agent.own_output or agent.output))
            for first in (checked.agents_in_steps if checked.tests else ())
            for agent in (first, *(each.agent for each in first.reached))
        },
        handoffs=_handoffs(checked, output_type, partial) if checked.reached else None,
    )


def _handoffs(checked: CheckedAgent, output_type: Type, partial: PartialTypes) -> ir.Handoffs:
    output = None
    if checked.output is not checked.own_output:
        table = checked.declarations.table
        options = tuple(replace(o, partial=partial.of(o.shape.type)) for o in output_options(checked.output, table))
        output = ir.Output(options, tagged_schema(options, table) if len(options) > 1 else None, "auto", None, ())
    return ir.Handoffs(tuple(_reached(each, partial) for each in checked.reached), output_type, output)


def _reached(reached: Reached, partial: PartialTypes) -> ir.Reached:
    agent, options = reached.agent, []
    for option in _options(agent):
        copy = union(*(reached.copies[each] for each in alternatives(option.shape.type, agent.declarations.table)))
        options.append(replace(option, shape=ir.Shape(copy), partial=partial.of(copy)))
    tools = tuple((tool.signature.name, tool.signature.python_name) for tool in agent.all_tools)
    return ir.Reached(agent.name, agent.module, tuple(options), tools)


def _options(checked: CheckedAgent) -> tuple[ir.OutputOption, ...]:
    """None for text."""
    is_text = checked.output.type == STRING and checked.spec.output_mode in (None, "auto")
    return () if is_text else output_options(checked.output, checked.declarations.table)


def _with_tool_search(module: ir.Module) -> tuple[Capability, ...]:
    """Without it, a deferred tool could never be called."""
    has_one = any(
        isinstance(each, BuiltIn) and each.name == "tool_search" for each in all_capabilities(module.capabilities)
    )
    if has_one or not any(tool.defer_loading for tool in module.all_tools):
        return module.capabilities
    return (*module.capabilities, BuiltIn("tool_search", {}, module.span))


def _output(checked: CheckedAgent, partial: PartialTypes) -> ir.Output:
    mode = "prompted" if checked.output_prompt else checked.spec.output_mode or "auto"
    assert isinstance(mode, str)
    options = _options(checked)
    return ir.Output(
        options=tuple(replace(option, partial=partial.of(option.shape.type)) for option in options),
        tagged_schema=tagged_schema(options, checked.declarations.table) if len(options) > 1 else None,
        mode=mode,
        prompt=checked.output_prompt,
        checks=lower_checks(checked.output_checks, "output", Named("Output")),
        or_text=_is_text_or_more(checked),
    )


def _is_text_or_more(checked: CheckedAgent) -> bool:
    """Not `optional string`: a model that may write freely says "there is none" in place of null."""
    members = [member for member in alternatives(checked.output.type, checked.declarations.table) if member != NULL]
    has_text = any(isinstance(member, Primitive) and member.kind == "string" for member in members)
    return has_text and len(members) > 1 and not checked.output.imported
