"""Typed access to a host's JSON, in which any field may be missing, null or of another type."""

from typing import TypeAlias

from pydantic import JsonValue
from pydantic_core import from_json

JsonObject: TypeAlias = dict[str, JsonValue]


def parse(content: bytes | str) -> JsonValue:
    """The document, or None if it is not JSON."""
    try:
        document: JsonValue = from_json(content)
    except ValueError:
        return None
    return document


def as_object(value: JsonValue) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_objects(value: JsonValue) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: JsonValue) -> int:
    return value if isinstance(value, int) and value > 0 else 0
