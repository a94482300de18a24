"""`--attach`: files for the input's `file` fields, and for the prompt."""

import json
from collections.abc import Sequence
from contextlib import suppress

import click

from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import FILE, JsonObject, ListOf, ObjectDefinition, alternatives
from agentc_compiler.running.placeholders import with_values
from agentc_runtime import File
from agentc_runtime._files import from_location


def attach(locations: Sequence[str], source: Agent, input_json: str) -> tuple[str, list[File]]:
    """The input with its absent `file` fields filled in order, and the files that are left over."""
    given = None
    with suppress(ValueError, RecursionError):  # Validation says what is wrong with it.
        given = json.loads(input_json)
    definition = source.types.get("Input")
    fields = definition.fields if isinstance(definition, ObjectDefinition) and isinstance(given, dict) else ()
    left = list(locations)
    filled: JsonObject = {}
    for field in fields:
        if not left or field.name in (given or ()):
            continue
        options = alternatives(field.type, source.types)
        if FILE in options:
            filled[field.name] = left.pop(0)
        elif any(isinstance(option, ListOf) and FILE in alternatives(option.item, source.types) for option in options):
            filled[field.name], left = [*left], []
    try:
        return with_values(input_json, filled), [from_location(location) for location in left]
    except ValueError as error:
        raise click.UsageError(f"--attach: {error}.") from None
