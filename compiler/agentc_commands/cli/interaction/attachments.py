"""`--attach`: files for the input's `file` fields, and for the prompt."""

import json
from collections.abc import Sequence
from contextlib import suppress

import click
from pydantic import JsonValue

from agentc_commands.running.placeholders import with_values
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import FILE, JsonObject, ListOf, Type, alternatives, sole_object
from agentc_runtime import File
from agentc_runtime.for_commands import from_location


def attach(locations: Sequence[str], source: Agent, input_json: str) -> tuple[str, list[File]]:
    """The input with its absent `file` fields filled in order, and the files that are left over."""
    left = list(locations)
    if source.input and left and input_json == "{}" and (whole := _taken(left, source.input.type, source)):
        input_json = json.dumps(whole)
    given = None
    with suppress(ValueError, RecursionError):  # Validation says what is wrong with it.
        given = json.loads(input_json)
    definition = sole_object(source.input.type, source.types) if source.input else None
    filled: JsonObject = {}
    for field in definition.fields if definition and isinstance(given, dict) else ():
        if left and field.name not in (given or ()) and (files := _taken(left, field.type, source)):
            filled[field.name] = files
    try:
        return with_values(input_json, filled), [from_location(location) for location in left]
    except ValueError as error:
        raise click.UsageError(f"--attach: {error}.") from None


def _taken(left: list[str], type_: Type, source: Agent) -> JsonValue:
    """Removes the locations that a value of this type holds: the first, all, or none."""
    options = alternatives(type_, source.types)
    if FILE in options:
        return left.pop(0)
    if any(isinstance(option, ListOf) and FILE in alternatives(option.item, source.types) for option in options):
        return [left.pop(0) for _ in range(len(left))]
    return None
