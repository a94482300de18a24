"""Whether a value that an author wrote fits a schema."""

from pydantic import JsonValue

from agentc_compiler.ir.types import JsonObject
from agentc_runtime.for_compiler import Validator, message_with_path


def mismatch(schema: JsonObject, value: JsonValue) -> str | None:
    """Why a value does not fit a valid 2020-12 schema, such as "9 is above the maximum of 5"."""
    problems = Validator(schema)(value)
    return message_with_path(problems[0]) if problems else None
