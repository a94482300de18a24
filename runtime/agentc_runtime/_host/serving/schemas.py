"""The JSON Schemas of what callers send and get."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias
from urllib.parse import unquote

from agentc_runtime._api.agent import Agent
from agentc_runtime._host.runs.served_agent import ServedAgent
from agentc_runtime._messages.usage import Usage

Schema: TypeAlias = dict[str, Any]

TEXT: Schema = {"type": "string"}
_DATA_KEYWORDS = ("const", "default", "dependentRequired", "enum", "examples")
_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "dependentSchemas")


def record(
    required: Mapping[str, Schema], optional: Mapping[str, Schema] | None = None, *, closed: bool = False
) -> Schema:
    schema = {"type": "object", "properties": {**required, **(optional or {})}, "required": [*required]}
    return schema | ({"additionalProperties": False} if closed else {})


@dataclass(frozen=True)
class Published:
    """An agent, as far as it can be described without the values of the server's deps."""

    agent: Agent[Any, Any]
    given: Collection[str]
    """The names of the deps that are set for all runs, or from the caller's token."""

    @classmethod
    def of(cls, served: ServedAgent, bound: Collection[str] = ()) -> Self:
        return cls(served.agent, {*served.deps.withheld, *bound})

    @property
    def name(self) -> str:
        return self.agent._interface.module

    @property
    def type_name(self) -> str:
        return "".join(word[:1].upper() + word[1:] for word in self.name.split("_"))

    @property
    def description(self) -> str | None:
        """Unless it depends on a run."""
        return text if isinstance(text := self.agent._description, str) else None


class Definitions:
    """Named schemas in one place, such as a document's components. `prefix` is the reference to that place.

    With `inline`, only those are kept there that an adopted schema refers to.
    """

    def __init__(self, prefix: str, *, inline: bool = False) -> None:
        self.schemas: dict[str, Schema] = {}
        self._prefix = prefix
        self._inline = inline

    def define(self, name: str, schema: Schema) -> Schema:
        """What stands for it in other schemas."""
        if self._inline:
            return schema
        if self.schemas.get(name) != schema:
            self.schemas[name := self._free(name)] = schema
        return {"$ref": self._prefix + name}

    def adopt(self, owner: str, name: str, schema: Mapping[str, Any]) -> Schema:
        """Of a self-contained schema. The definitions that it uses move here, under their owner's name."""
        names: dict[str, str] = {}
        used: list[str] = []

        def relocated(reference: str) -> str:
            if reference not in names:
                used.append(reference)
                names[reference] = self._free(owner + (_pointer(reference) or [name])[-1])
            return self._prefix + names[reference]

        root = _moved(schema, relocated)
        for reference in used:  # It grows as definitions are moved.
            self.schemas[names[reference]] = _moved(_resolved(schema, reference), relocated)
        return self.define(owner + name, root)

    def _free(self, wanted: str) -> str:
        name = plain = re.sub(r"[^A-Za-z0-9_]", _in_ascii, wanted)
        number = 1
        while name in self.schemas:
            name = f"{plain}{(number := number + 1)}"
        self.schemas[name] = {}
        return name


def _in_ascii(character: re.Match[str]) -> str:
    """A letter by its number, so that names in other scripts stay apart, whichever agents are served."""
    return f"U{ord(character[0]):04X}" if character[0].isalnum() else "_"


def _pointer(reference: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in unquote(reference).split("/")[1:]]


def _resolved(schema: Any, reference: str) -> Any:
    for step in _pointer(reference):
        schema = schema[int(step) if isinstance(schema, list) else step]
    return schema


def _moved(schema: Any, relocated: Callable[[str], str]) -> Any:
    if isinstance(schema, list):
        return [_moved(each, relocated) for each in schema]
    if not isinstance(schema, Mapping):
        return schema
    moved: Schema = {}
    for key, value in schema.items():
        if key == "$ref":
            moved[key] = relocated(value)
        elif key in _MAPS_OF_SCHEMAS:
            moved[key] = {name: _moved(each, relocated) for name, each in value.items()}
        elif key not in ("$defs", "$schema", "$id"):
            moved[key] = value if key in _DATA_KEYWORDS else _moved(value, relocated)
    return moved


def _without(names: Collection[str], part: Any, whole: Mapping[str, Any]) -> Any:
    """The schema of an object, less some of its properties."""
    if not isinstance(part, Mapping):
        return part
    rest = {key: value for key, value in part.items() if key not in ("$ref", "default", "examples")}
    if "properties" in part:
        rest["properties"] = {name: each for name, each in part["properties"].items() if name not in names}
    if "required" in part:
        rest["required"] = [name for name in part["required"] if name not in names]
    if members := [*part.get("allOf", ()), *([_resolved(whole, part["$ref"])] if "$ref" in part else ())]:
        rest["allOf"] = [_without(names, member, whole) for member in members]
    return rest


def _requires_any(schema: Any) -> bool:
    return isinstance(schema, Mapping) and any([schema.get("required"), *map(_requires_any, schema.get("allOf", ()))])


def start_schema(agent: Published, definitions: Definitions, extras: Mapping[str, Schema] | None = None) -> Schema:
    """The prompt or input, and the deps that a caller may set."""
    interface, owner = agent.agent._interface, agent.type_name
    required = {"prompt": TEXT}
    if interface.input is not None:
        required = {"input": definitions.adopt(owner, "Input", interface.input)}
    optional: dict[str, Schema] = {}
    if interface.deps is not None:
        deps = _without({*agent.given, *interface.withheld}, interface.deps, interface.deps)
        (required if _requires_any(deps) else optional)["deps"] = definitions.adopt(owner, "Deps", deps)
    optional |= extras or {}
    if "history" not in optional or not agent.agent._takes_follow_ups:
        return record(required, optional, closed=True)
    optional |= {"input": required.pop("input"), "prompt": {**TEXT, "description": "A follow-up to the history."}}
    earlier = [{"required": [key]} for key in ("history", "conversation")]
    either = [{"required": ["input"]}, {"required": ["prompt"], "anyOf": earlier}]
    return {**record(required, optional, closed=True), "oneOf": either}


def usage_schema(definitions: Definitions) -> Schema:
    counts: dict[str, Schema] = {field.name: {"type": "integer"} for field in fields(Usage)}
    cost: Schema = {"type": ["string", "null"], "description": "US dollars as a decimal. Null if a price is unknown."}
    return definitions.define("Usage", record(counts | {"cost": cost}))


def run_variants(agent: Published, definitions: Definitions) -> dict[str, dict[str, Schema]]:
    """What a run has besides its id and status, by its status."""
    output = agent.agent._interface.output
    usage = usage_schema(definitions)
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
        "completed": {"output": TEXT if output is None else definitions.adopt(agent.type_name, "Output", output)},
        "failed": {"error": record({"type": TEXT, "message": TEXT})},
        "cancelled": {},
    }
    return {status: more | {"usage": usage} for status, more in particular.items()}
