"""What agents and shared files have in common: types, imports and tools."""

import json
from collections.abc import Iterable

from agentc_compiler.check.checked import CheckedModule, CheckedTool
from agentc_compiler.check.scopes import BoundFunction
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, Named, PythonClass, Type, TypeTable, reachable, union
from agentc_compiler.lower.capabilities import lower_capabilities
from agentc_compiler.lower.schemas import shape, shown_schema
from agentc_compiler.spec.module import ModuleSpec


def lower_module(checked: CheckedModule, spec: ModuleSpec, of_steps: Iterable[Type] = ()) -> ir.Module:
    table = checked.declarations.table
    files = [shared for shared, _ in checked.declarations.imports.files]
    imported = {name for shared in files for name in shared.definitions}
    tools = [tool for module in [*files, checked] for tool in module.declarations.tools]
    edges = [typed.type for tool in tools for typed in (tool.source.args, tool.source.returns) if typed]
    used = reachable([*edges, *of_steps, *map(Named, table.keys() - imported)], table)
    return ir.Module(
        module=checked.module,
        span=spec.span().file.span(),
        imports=tuple(
            ir.Import(
                shared.module,
                tuple(name for name in shared.definitions if Named(name) in used),
                _tools(shared),
                bool(shared.bundle_id),
            )
            for shared in files
        ),
        types={name: definition for name, definition in table.items() if Named(name) in used},
        classes=tuple(checked.declarations.classes),
        tools=_tools(checked),
        capabilities=lower_capabilities(checked.capabilities),
    )


def _tools(checked: CheckedModule) -> tuple[ir.Tool, ...]:
    return tuple(_tool(tool, checked.declarations.table) for tool in checked.tools)


def _tool(tool: CheckedTool, table: TypeTable) -> ir.Tool:
    signature, source, options = tool.signature, tool.signature.source, tool.signature.options
    return ir.Tool(
        name=signature.name,
        python_name=signature.python_name,
        description=_description(tool, table),
        args=shape(source.args, "forbid"),
        schema=shown_schema(source.args, table, closed=True),
        returns=shape(source.returns) if source.returns else None,
        implementation=tool.implementation,
        checks=lower_checks(tool.checks, "args", source.args.type),
        retries=options.retries if options else None,
        timeout=options.timeout if options else None,
        sequential=bool(options and options.sequential),
        approval=tool.approval,
        when=tool.when,
        prepare=_prepare(tool.prepare) if tool.prepare else None,
        strict=options.strict if options else None,
        metadata=(options and options.metadata) or {},
        defer_loading=signature.deferred,
        span=signature.span,
    )


def _description(tool: CheckedTool, table: TypeTable) -> str:
    """Most protocols have no other place for a result's schema."""
    signature, returns = tool.signature, tool.signature.source.returns
    if not (returns and signature.options and signature.options.include_return_schema):
        return signature.description
    schema = json.dumps(shown_schema(returns, table, closed=False), ensure_ascii=False, separators=(",", ":"))
    return f"{signature.description}\n\nIts result has this JSON Schema: {schema}".strip()


def _prepare(function: BoundFunction) -> Function:
    definition = PythonClass("agentc_runtime", "ToolDefinition")
    return Function(function.reference, True, (("tool", definition),), False, union(definition, NULL))


def lower_checks(checks: list[Compiled | BoundFunction], subject: str, type_: Type) -> tuple[ir.Check, ...]:
    return tuple(
        ir.Assertion(check)
        if isinstance(check, Compiled)
        else Function(check.reference, check.context, ((subject, type_),), by_keyword=False, returns=NULL)
        for check in checks
    )
