"""Fills in defaults, and computes what need not wait for a run."""

from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.types import STRING, JsonObject, Named
from agentc_compiler.load.model_spec import ModelSpec, SettingsSpec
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
        **vars(replace(module, types={**module.types, **partial.definitions()})),
        name=checked.name,
        description=checked.description,
        metadata=spec.metadata or {},
        models=tuple(map(_model, spec.model or ())),
        model_settings=_settings(spec.model_settings),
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
    )


def _model(spec: ModelSpec) -> ir.ModelEntry:
    assert spec.name
    return ir.ModelEntry(
        id=spec.name.text,
        settings=_settings(spec.settings),
        base_url=spec.base_url.text if spec.base_url else None,
        api_key_env=spec.api_key_env.text if spec.api_key_env else None,
    )


def _settings(spec: SettingsSpec | None) -> JsonObject:
    settings: JsonObject = spec.given() if spec else {}
    if spec and spec.stop is not None:
        settings["stop"] = [stop.text for stop in spec.stop]
    return settings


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
