"""A JSON Schema as the types that the page makes a form from. The server's validation has the last word."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from pydantic import PydanticUserError

from agentc_runtime._values.codec import Codec

FormType: TypeAlias = dict[str, Any]

_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "date": "a date",
    "datetime": "such as 2030-01-31T09:00:00Z",
    "json": "any value",
}
_FORMATS = {"date": "date", "date-time": "datetime"}
_LABELS = {"true": "Yes", "false": "No"}


def form_for(codec: Codec[Any] | None) -> dict[str, object]:
    """Named types are listed apart, since they may contain themselves."""
    schema: Any = {}
    with suppress(PydanticUserError):  # A Python type may have no schema.
        schema = codec.schema if codec else {}
    named = {f"#/{key}/{name}": each for key in ("$defs", "definitions") for name, each in schema.get(key, {}).items()}
    named["#"] = schema
    return {"type": _type(schema, named), "named": {name: _type(each, named) for name, each in named.items()}}


def _type(schema: Any, named: Mapping[str, object]) -> FormType:
    if not isinstance(schema, Mapping):
        return _scalar("json")
    if (reference := schema.get("$ref", "")) in named:
        return {"kind": "named", "name": reference, "words": reference.rpartition("/")[2]}
    if "const" in schema or "enum" in schema:
        return _choice(schema["enum"] if "enum" in schema else [schema["const"]])
    if "properties" not in schema and (members := schema.get("anyOf") or schema.get("oneOf")):
        return _union([_type(member, named) for member in _without_decimal_text(members)])
    match schema.get("type"):
        case [*kinds]:
            return _union([_type({**schema, "type": kind}, named) for kind in kinds])
        case "object" if "properties" in schema:
            required = schema.get("required", ())
            fields = [_field(name, each, name in required, named) for name, each in schema["properties"].items()]
            return {"kind": "object", "fields": fields, "words": schema.get("title", "details")}
        case "object":
            return {"kind": "map", "item": _type(schema.get("additionalProperties"), named), "words": "named values"}
        case "array":
            return {"kind": "list", "item": _type(schema.get("items"), named), "words": "a list"}
        case "boolean":
            return _choice([True, False])
        case "string":
            return _scalar(_FORMATS.get(schema.get("format", ""), "string"))
        case "integer" | "number" as kind:
            return _scalar(kind)
        case "null":
            return {"kind": "null", "words": "none"}
    return _scalar("json")


def _field(name: str, schema: Any, required: bool, named: Mapping[str, object]) -> dict[str, object]:
    facts = schema if isinstance(schema, Mapping) else {}
    default = facts.get("default")
    words = name.replace("_", " ").replace("-", " ").strip() or name
    return {
        "name": name,
        "label": words[:1].upper() + words[1:],
        "type": _type(schema, named),
        "required": required,
        "description": facts.get("description"),
        "default": None if default is None or isinstance(default, list | dict) else _label(default),
    }


def _without_decimal_text(members: list[Any]) -> list[Any]:
    """A decimal is a number, or text with a pattern. One field does for both."""
    match members:
        case [{"type": "number"} as number, {"type": "string", "pattern": _}, *others]:
            return [number, *others]
    return members


def _union(members: list[FormType]) -> FormType:
    others = [member for member in members if member["kind"] != "null"] or members
    shape = others[0] if len(others) == 1 else {"kind": "union", "members": others, "words": "one of several kinds"}
    return shape | {"nullable": len(others) < len(members)}


def _choice(values: list[object]) -> FormType:
    options = [{"label": _label(value), "json": json.dumps(value, ensure_ascii=False)} for value in values]
    return {"kind": "choice", "options": options, "words": "a choice"}


def _label(value: object) -> str:
    return value if isinstance(value, str) else _LABELS.get(text := json.dumps(value, ensure_ascii=False), text)


def _scalar(kind: str) -> FormType:
    return {"kind": kind, "words": _WORDS[kind]}
