"""The JSON Schemas of what callers send and get."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeAlias
from urllib.parse import unquote

from agentc_runtime._core.usage import Usage
from agentc_runtime._runs.hosted import Hosted

Schema: TypeAlias = dict[str, Any]

TEXT: Schema = {"type": "string"}
_DATA_KEYWORDS = ("const", "default", "enum", "examples")
_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "dependentSchemas")


def record(
    required: Mapping[str, Schema], optional: Mapping[str, Schema] | None = None, *, closed: bool = False
) -> Schema:
    schema = {"type": "object", "properties": {**required, **(optional or {})}, "required": [*required]}
    return schema | ({"additionalProperties": False} if closed else {})


class Definitions:
    """Named schemas in one place, such as a document's components. `prefix` is the reference to that place."""

    def __init__(self, prefix: str) -> None:
        self.schemas: dict[str, Schema] = {}
        self._prefix = prefix

    def define(self, name: str, schema: Schema) -> Schema:
        """A reference to it."""
        if self.schemas.get(name) != schema:
            self.schemas[name := self._free(name)] = schema
        return {"$ref": self._prefix + name}

    def adopt(self, owner: str, name: str, schema: Mapping[str, Any]) -> Schema:
        """Of a self-contained schema, whose own definitions move here under their owner's name."""
        own = schema.get("$defs", {})
        names = {key: self._free(owner + key) for key in own}
        for key, definition in own.items():
            self.schemas[names[key]] = self._moved(definition, names)
        root = {key: value for key, value in schema.items() if key not in ("$defs", "$schema", "$id")}
        return self.define(owner + name, self._moved(root, names))

    def _free(self, wanted: str) -> str:
        name = plain = re.sub(r"[^A-Za-z0-9_]", "_", wanted)
        number = 1
        while name in self.schemas:
            name = f"{plain}{(number := number + 1)}"
        self.schemas[name] = {}
        return name

    def _moved(self, schema: Any, names: Mapping[str, str]) -> Any:
        if isinstance(schema, list):
            return [self._moved(each, names) for each in schema]
        if not isinstance(schema, Mapping):
            return schema
        moved = {}
        for key, value in schema.items():
            if key == "$ref":
                name, slash, rest = value.removeprefix("#/$defs/").partition("/")
                moved[key] = self._prefix + names[unquote(name).replace("~1", "/").replace("~0", "~")] + slash + rest
            elif key in _MAPS_OF_SCHEMAS:
                moved[key] = {name: self._moved(each, names) for name, each in value.items()}
            else:
                moved[key] = value if key in _DATA_KEYWORDS else self._moved(value, names)
        return moved


def type_name(hosted: Hosted) -> str:
    return "".join(word[:1].upper() + word[1:] for word in hosted.name.split("_"))


def start_schema(hosted: Hosted, definitions: Definitions, extras: Mapping[str, Schema] | None = None) -> Schema:
    """The prompt or input, and the deps that a caller may set."""
    interface, owner = hosted.agent._interface, type_name(hosted)
    required = {"input": definitions.adopt(owner, "Input", interface.input)} if interface.input else {"prompt": TEXT}
    optional: dict[str, Schema] = {}
    if interface.deps is not None:
        deps: Schema = {**interface.deps}
        for key in deps.keys() & {"properties", "required"}:
            names = [name for name in deps[key] if name not in hosted.deps.withheld]
            deps[key] = names if key == "required" else {name: deps[key][name] for name in names}
        (required if deps.get("required") else optional)["deps"] = definitions.adopt(owner, "Deps", deps)
    return record(required, optional | {**(extras or {})}, closed=True)


def run_variants(hosted: Hosted, definitions: Definitions) -> dict[str, dict[str, Schema]]:
    """What a run has besides its id and status, by its status."""
    output = hosted.agent._interface.output
    usage = definitions.define("Usage", record({field.name: {"type": "integer"} for field in fields(Usage)}))
    call = {
        "tool_call_id": TEXT,
        "tool_name": TEXT,
        "args": {"type": "object", "additionalProperties": True},
        "kind": {"type": "string", "enum": ["approval", "external"]},
        "agent": TEXT,
    }
    particular: dict[str, dict[str, Schema]] = {
        "queued": {},
        "running": {},
        "paused": {"pending": {"type": "array", "items": definitions.define("PendingCall", record(call))}},
        "completed": {"output": TEXT if output is None else definitions.adopt(type_name(hosted), "Output", output)},
        "failed": {"error": record({"type": TEXT, "message": TEXT})},
        "cancelled": {},
    }
    return {status: more | {"usage": usage} for status, more in particular.items()}
