"""Fills in defaults, and computes what need not wait for a run."""

from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.capabilities import BuiltIn, Capability, all_capabilities
from agentc_compiler.ir.types import STRING, Named
from agentc_compiler.lower.capabilities import lower_model, lower_settings
from agentc_compiler.lower.module import lower_checks, lower_module
from agentc_compiler.lower.partial import PartialTypes
from agentc_compiler.lower.schemas import output_options, shape, tagged_schema

_RETRIES = {"tools": 1, "output": 1, "http": 2}
_LIMITS = {"requests": 50}


def lower_agent(checked: CheckedAgent) -> ir.Agent:
    spec = checked.spec
    module = lower_module(checked, spec)
    partial = PartialTypes(module.types, reserved=(tool.python_name for tool in module.all_tools))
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
        prompt=checked.prompt,
        instructions=tuple(checked.instructions),
        system_prompt=tuple(checked.system_prompt),
        output=_output(checked, partial),
        partial_output=partial.of(Named("Output")),
        end_strategy=spec.end_strategy or "graceful",
        retries=_RETRIES | (spec.retries.given() if spec.retries else {}),
        limits=_LIMITS | (spec.limits.given() if spec.limits else {}),
        tool_timeout=spec.tool_timeout,
        tests=tuple(checked.tests),
    )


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
    is_text = checked.output.type == STRING and mode == "auto"
    options = () if is_text else output_options(checked.output, checked.declarations.table)
    return ir.Output(
        options=tuple(replace(option, partial=partial.of(option.shape.type)) for option in options),
        tagged_schema=tagged_schema(options, checked.declarations.table) if len(options) > 1 else None,
        mode=mode,
        prompt=checked.output_prompt,
        checks=lower_checks(checked.output_checks, "output", Named("Output")),
    )
