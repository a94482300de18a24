"""Stand-ins for the required deps and input that a preview was not given."""

import json
import os
from typing import Any

from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.ir.placeholders import is_live, placeholder
from agentc_compiler.ir.types import (
    NULL,
    Field,
    JsonObject,
    Type,
    TypeTable,
    alternatives,
    sole_object,
)
from agentc_runtime import Agent
from agentc_runtime.for_commands import without_live_deps


def missing_values(name: str, type_: Type, table: TypeTable, given_json: str) -> JsonObject:
    """A placeholder for each required field that the JSON object lacks. `name` is what templates call the object."""
    try:
        given = json.loads(given_json)
    except (ValueError, RecursionError):
        return {}  # Validation says what is wrong with it.
    if not isinstance(given, dict):
        return {}
    missing = (field for field in _required(type_, table) if field.name not in given and not is_live(field, table))
    return {field.name: placeholder(field, name, table) for field in missing}


def with_values(given_json: str, values: JsonObject) -> str:
    """Joined as text, since reading and writing the given JSON would turn a decimal's 19.90 into 19.9."""
    if not values:
        return given_json
    rest = given_json.lstrip().removeprefix("{").lstrip()
    return json.dumps(values).removesuffix("}") + ("" if rest.startswith("}") else ",") + rest


def offline_agent(loaded: LoadedAgent) -> Agent[Any, Any]:
    """It runs without the Python objects that its deps require."""
    deps, table = loaded.source.deps.type, loaded.source.types
    live = [field.python_name for field in _required(deps, table) if is_live(field, table)]
    return without_live_deps(loaded.agent, live)


def _required(type_: Type, table: TypeTable) -> list[Field]:
    definition = sole_object(type_, table)
    fields = definition.fields if definition else ()
    return [field for field in fields if field.required or _lacks_its_variable(field, table)]


def _lacks_its_variable(field: Field, table: TypeTable) -> bool:
    has_default = field.default is not None or NULL in alternatives(field.type, table)
    return field.env is not None and not has_default and not os.environ.get(field.env, "").strip()
