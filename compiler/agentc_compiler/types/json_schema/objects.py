"""The fields of an object, from schemas that all apply to it."""

from dataclasses import dataclass

from pydantic import JsonValue

from agentc_compiler.ir.types import NULL, Field, ObjectDefinition, Type, union
from agentc_compiler.python.names import field_names
from agentc_compiler.types.json_schema.model import Schema, conjuncts
from agentc_compiler.types.json_schema.shapes import name_matcher

KEYWORDS = frozenset({"properties", "required", "additionalProperties", "patternProperties"})


class Shape:
    def __init__(self, parts: list[Schema]) -> None:
        self.description = description(parts)
        self._parts = [part for part in parts if part.rules & KEYWORDS]
        self.required = dict.fromkeys(name for part in self._parts for name in part.required)
        self.closed = any(rest.never for part in self._parts if (rest := _rest(part)))
        names = [*(name for part in self._parts for name in part.properties), *self.required]
        every = {name: self._schemas_for(name) for name in dict.fromkeys(names)}
        self.fields = {name: found for name, found in every.items() if not any(schema.never for schema in found)}
        barred = every.keys() - self.fields.keys()
        open_to_all = all(rest.accepts_all for part in self._parts if (rest := _rest(part)))
        exact = (
            not any(part.maps.get("patternProperties") for part in self._parts)
            and not barred & self.required.keys()
            and (self.closed or (open_to_all and not barred))
        )
        self.enforced = set(KEYWORDS) if exact else set()
        # By the nodes, since a schema is copied for each branch of a union beside it.
        self.identity = tuple(id(part.node) for part in self._parts)

    def _schemas_for(self, name: str) -> list[Schema]:
        found = []
        for part in self._parts:
            own = [part.properties[name]] if name in part.properties else []
            patterned = part.maps.get("patternProperties", {})
            own += [schema for pattern, schema in patterned.items() if name_matcher(pattern)(name)]
            rest = part.one.get("additionalProperties")
            found += own or ([rest] if rest else [])
        return found


@dataclass(frozen=True)
class ObjectDraft:
    """An object that waits to learn whether the whole schema lets defaults be filled in."""

    name: str
    shape: Shape
    types: dict[str, Type]
    nullable: set[str]
    """The fields whose schemas might accept null."""

    def finish(self, fill_defaults: bool) -> ObjectDefinition:
        fields = [self._field(name, python, fill_defaults) for name, python in field_names(self.types).items()]
        return ObjectDefinition(
            self.name,
            tuple(fields),
            "forbid" if self.shape.closed else "allow",
            self.shape.description,
            from_schema=True,
        )

    def _field(self, name: str, python_name: str, fill_defaults: bool) -> Field:
        type_, schemas = self.types[name], self.shape.fields[name]
        required = name in self.shape.required
        default = _default(schemas) if fill_defaults and not required else None
        refuses_null = not required and default is None and name not in self.nullable
        held = union(type_, NULL) if refuses_null else type_
        span = schemas[0].node.span if schemas else None
        return Field(name, python_name, held, required, default, refuses_null, description(schemas), span=span)


def description(schemas: list[Schema]) -> str | None:
    return next((str(schema.values["description"]) for schema in schemas if schema.values.get("description")), None)


def _rest(part: Schema) -> Schema | None:
    """What judges every property that the part does not name."""
    return None if part.maps.get("patternProperties") else part.one.get("additionalProperties")


def _default(schemas: list[Schema]) -> JsonValue:
    """A default is known to fit only its own schema, so it is taken where no other has a rule."""
    parts = conjuncts(schemas)
    holder = next((part for part in parts if "default" in part.values), None)
    if holder is None:
        return None
    covered = set(conjuncts([holder]))
    if any(part.rules - {"allOf", *(part.one.keys() & {"$ref"})} for part in parts if part not in covered):
        return None
    default = holder.values["default"]
    # An object in a default would get defaults of its own, without end if its type is recursive.
    nested = any(isinstance(item, dict | list) for item in default) if isinstance(default, list) else False
    return None if nested or isinstance(default, dict) else default
