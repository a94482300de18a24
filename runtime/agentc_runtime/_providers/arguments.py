"""The arguments of earlier calls, as a model is shown them: after the repairs that let the call run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_json

from agentc_runtime._http.documents import JsonObject, as_object, parse
from agentc_runtime._messages.model import ToolDefinition
from agentc_runtime._messages.parts import ModelMessage, ModelResponse, ResponsePart, ToolCallPart
from agentc_runtime._providers.schemas.writer import definition_name, types_of
from agentc_runtime._values.json_text import load, write
from agentc_runtime._values.problems import InvalidValue
from agentc_runtime._values.repairs import repair, unquoted

_Schema = Mapping[str, Any]
_QUOTED_VALUE = re.compile(r'[:,\[]\s*+"(?:\s|\\[nrt])*+(?:[-\d.eE+]++\s*+"|[\[{]|(?:[tT]rue|[fF]alse|null)\s*+")')
_SIGNATURES = frozenset({"thoughtSignature", "thought_signature", "extra_content"})


def arguments_object(call: ToolCallPart) -> JsonObject:
    """Hosts parse the history's arguments, and would refuse the request that asks the model to mend broken ones."""
    arguments = parse(call.args_as_json()) if isinstance(call.args, str) else call.args
    return arguments if isinstance(arguments, dict) else as_object(parse(arguments_json(call)))


def arguments_json(call: ToolCallPart) -> str:
    """Like `arguments_object`, but sound arguments stay exactly as the model wrote them."""
    text = call.args_as_json()
    if isinstance(parse(text), dict):
        return text
    text = repair(text, []) or text
    inner = parse(text)
    text = inner if isinstance(inner, str) else text
    return text if isinstance(parse(text), dict) else to_json({"invalid_arguments": call.args}).decode()


def with_values_unquoted(messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]) -> Sequence[ModelMessage]:
    """A tool that takes a number got 5 where the model wrote "5". A call that its provider signed stays as it is."""
    return [
        replace(message, parts=[_shown(part, tools) for part in message.parts])
        if isinstance(message, ModelResponse) and any(map(_may_quote_a_value, message.parts))
        else message
        for message in messages
    ]


def _shown(part: ResponsePart, tools: Sequence[ToolDefinition]) -> ResponsePart:
    if not isinstance(part, ToolCallPart) or not _SIGNATURES.isdisjoint(part.provider_data or ()):
        return part
    for schema in (tool.parameters for tool in tools if tool.name == part.tool_name):
        with suppress(InvalidValue, RecursionError):
            given = load(arguments_json(part))
            if (taken := _unquoted(given, [schema], schema)) != given:
                return replace(part, args=write(taken))
    return part


def _may_quote_a_value(part: ResponsePart) -> bool:
    if not isinstance(part, ToolCallPart):
        return False
    text = part.args_as_json()
    return not text.startswith("{") or _QUOTED_VALUE.search(text) is not None


def _unquoted(value: JsonValue, schemas: list[object], root: _Schema) -> JsonValue:
    """`schemas` are those that the value may be meant to fit."""
    seen: set[str] = set()
    shapes = [shape for schema in schemas for shape in _shapes(schema, root, seen)]
    if not shapes or not all(map(types_of, shapes)):
        return value
    if isinstance(value, str) and not any("string" in types_of(shape) for shape in shapes):
        with suppress(InvalidValue):
            value = unquoted(value)
    if isinstance(value, dict):
        objects = [shape for shape in shapes if "object" in types_of(shape)]
        return {key: _unquoted(item, [_field(each, key) for each in objects], root) for key, item in value.items()}
    if isinstance(value, list):
        arrays = [shape for shape in shapes if "array" in types_of(shape)]
        return [_unquoted(item, [_item(each, at) for each in arrays], root) for at, item in enumerate(value)]
    return value


def _shapes(schema: object, root: _Schema, seen: set[str]) -> Iterator[_Schema]:
    """The alternatives of a schema, with references followed."""
    if not isinstance(schema, Mapping):
        yield from [{}] if schema else []
    elif "$ref" in schema:
        if (name := definition_name(schema["$ref"])) not in seen:
            seen.add(name)
            yield from _shapes(root.get("$defs", {}).get(name, True), root, seen)
    elif "type" not in schema and (members := schema.get("anyOf") or schema.get("oneOf")):
        for member in members:
            yield from _shapes(member, root, seen)
    else:
        yield schema


def _field(shape: _Schema, name: str) -> object:
    return shape.get("properties", {}).get(name, shape.get("additionalProperties", True))


def _item(shape: _Schema, position: int) -> object:
    members = shape.get("prefixItems", ())
    return members[position] if position < len(members) else shape.get("items", True)
