"""Fills in defaults, and computes what need not wait for a run."""

from agentc_compiler.check.checked import Bound, CheckedAgent, CheckedTool
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, STRING, JsonObject, Named, ObjectDefinition, Type, TypeTable
from agentc_compiler.load.model_spec import ModelSpec, SettingsSpec
from agentc_compiler.lower.schemas import output_options, shape, shown_schema, tagged_schema
from agentc_compiler.names import python_names

_RETRIES = {"tools": 1, "output": 1, "http": 2}
_LIMITS = {"requests": 50}


def lower(checked: CheckedAgent) -> ir.Agent:
    spec = checked.spec
    return ir.Agent(
        name=checked.name,
        module=checked.module,
        span=spec.span().file.span(),
        description=checked.description,
        metadata=spec.metadata or {},
        models=tuple(map(_model, spec.model or ())),
        model_settings=_settings(spec.model_settings),
        types=checked.table,
        classes=tuple(checked.classes),
        deps=shape(checked.deps, "forbid"),
        input=shape(checked.input, "forbid") if checked.input else None,
        prompt=checked.prompt,
        instructions=tuple(checked.instructions),
        system_prompt=tuple(checked.system_prompt),
        output=_output(checked),
        tools=tuple(_tool(tool, checked.table) for tool in checked.tools),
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


def _output(checked: CheckedAgent) -> ir.Output:
    mode = "prompted" if checked.output_prompt else checked.spec.output_mode or "auto"
    assert isinstance(mode, str)
    is_text = checked.output.type == STRING and mode == "auto"
    options = () if is_text else output_options(checked.output, checked.table)
    return ir.Output(
        options=options,
        tagged_schema=tagged_schema(options, checked.table) if len(options) > 1 else None,
        mode=mode,
        prompt=checked.output_prompt,
        checks=_checks(checked.output_checks, "output", Named("Output")),
    )


def _tool(tool: CheckedTool, table: TypeTable) -> ir.Tool:
    signature, spec = tool.signature, tool.spec
    assert isinstance(signature.args.type, Named)
    args = table[signature.args.type.name]
    assert isinstance(args, ObjectDefinition)
    # A name such as `schema` is taken on a model, but free as a keyword.
    keywords = python_names(field.name for field in args.fields)
    return ir.Tool(
        name=signature.name,
        python_name=signature.python_name,
        description=spec.description.text.strip() if spec.description else "",
        args=shape(signature.args, "forbid"),
        schema=shown_schema(signature.args, table, closed=True),
        returns=shape(signature.returns) if signature.returns else None,
        implementation=ir.Function(
            tool.implementation.reference,
            tool.implementation.context,
            parameters=tuple((keywords[field.name], field.type) for field in args.fields),
            by_keyword=True,
            returns=signature.returns.type if signature.returns else None,
        ),
        renamed={f.python_name: keywords[f.name] for f in args.fields if f.python_name != keywords[f.name]},
        checks=_checks(tool.checks, "args", signature.args.type),
        retries=spec.retries,
        timeout=spec.timeout,
        sequential=bool(spec.sequential),
    )


def _checks(checks: list[Compiled | Bound], subject: str, type_: Type) -> tuple[ir.Check, ...]:
    return tuple(
        ir.Assertion(check)
        if isinstance(check, Compiled)
        else ir.Function(check.reference, check.context, ((subject, type_),), by_keyword=False, returns=NULL)
        for check in checks
    )
