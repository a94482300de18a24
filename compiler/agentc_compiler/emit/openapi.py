"""The runner of a tool that is an `OperationCall`."""

from agentc_compiler.emit.http import RequestWriter
from agentc_compiler.emit.writer import ModuleWriter, call, items, value
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.openapi import FormBody, JsonBody, OperationCall, Parameter
from agentc_compiler.literals import literal


def operation_runner(module: ModuleWriter, tool: Tool, operation: OperationCall) -> str:
    constant = module.constant(f"{tool.python_name}_operation", _operation(module, operation))
    writer = RequestWriter(module, f"{tool.python_name}_request", tool.args.type)
    construction = call(
        f"{constant}.request",
        "args",
        writer.address(operation.address),
        headers=writer.pairs(operation.headers) if operation.headers else None,
    )
    return call(f"{_runtime(module)}.OperationTool", writer.finish(construction, writer.runtime("Request")))


def _runtime(module: ModuleWriter) -> str:
    return module.namespace.use("agentc_runtime.compiled", "openapi", "_openapi")


def _operation(module: ModuleWriter, operation: OperationCall) -> str:
    runtime, body = _runtime(module), operation.body

    def listed(parameters: tuple[Parameter, ...]) -> str | None:
        return items([_parameter(runtime, parameter) for parameter in parameters])

    return call(
        f"{runtime}.Operation",
        literal(operation.method),
        literal(operation.path),
        parameters=listed(operation.parameters),
        json=literal(body.media_type) if isinstance(body, JsonBody) else None,
        form=listed(body.fields) or "[]" if isinstance(body, FormBody) else None,
        accept=value(operation.accept),
    )


def _parameter(runtime: str, parameter: Parameter) -> str:
    return call(
        f"{runtime}.Parameter",
        *map(literal, (parameter.name, parameter.location, parameter.style)),
        explode=value(parameter.explode),
        argument=None if parameter.argument == parameter.name else literal(parameter.argument),
    )
