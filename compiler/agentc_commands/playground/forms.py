"""An agent's deps and input, described so that the page can make a form of them."""

import os
from typing import Any

from agentc_commands.playground.display import compact
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.json_schema import present_type
from agentc_compiler.ir.types import (
    NULL,
    Choice,
    Field,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    Type,
    TypeTable,
    Union,
    describe,
    reachable,
)


def forms(agent: Agent) -> dict[str, object]:
    """Named types are listed apart, since they may contain themselves."""
    table, roots = agent.types, [shape.type for shape in (agent.deps, agent.input) if shape]
    names = sorted(part.name for part in reachable(roots, table) if isinstance(part, Named))
    return {
        "deps": _type(agent.deps.type, table),
        "input": agent.input and _type(agent.input.type, table),
        "named": {name: _definition(name, table) for name in names},
    }


def _definition(name: str, table: TypeTable) -> dict[str, Any]:
    if isinstance(definition := table[name], ObjectDefinition):
        return {"kind": "object", "fields": [_field(field, table) for field in definition.fields]}
    return _type(definition.type, table)


def _field(field: Field, table: TypeTable) -> dict[str, object]:
    default = field.default
    return {
        "name": field.name,
        "type": _type(present_type(field, table), table),
        "required": field.required,
        "description": field.description,
        "default": default if default is None or isinstance(default, str) else compact(default),
        # Whether the variable is set, and never its value.
        "env": field.env and {"name": field.env, "set": bool(os.environ.get(field.env, "").strip())},
    }


def _type(type_: Type, table: TypeTable) -> dict[str, Any]:
    shape: dict[str, Any]
    match type_:
        case Primitive(kind):
            shape = {"kind": kind}
        case Choice(values):
            options = [{"label": v if isinstance(v, str) else compact(v), "json": compact(v)} for v in values]
            shape = {"kind": "choice", "options": options}
        case ListOf(item):
            shape = {"kind": "list", "item": _type(item, table)}
        case MapOf(value):
            shape = {"kind": "map", "item": _type(value, table)}
        case Union(members):
            others = [_type(member, table) for member in members if member != NULL]
            shape = others[0] if len(others) == 1 else {"kind": "union", "members": others}
            shape["nullable"] = NULL in members
        case Named(name):
            shape = {"kind": "named", "name": name}
        case _:
            shape = {"kind": "python"}
    return shape | {"words": describe(type_, table)}
