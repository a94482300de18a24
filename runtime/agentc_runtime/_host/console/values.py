"""Values for the page, in which each scalar is its JSON text, since JavaScript would round a large number."""

import json
from contextlib import suppress

from pydantic import JsonValue

from agentc_runtime._values import json_text


def exact(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {name: exact(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [exact(item) for item in value]
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else json_text.write(value)


def from_text(text: str) -> JsonValue:
    """Text that is a JSON object, as an input or a model's output may be, is shown as its fields."""
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return exact(json_text.load(text))
    return exact(text)
