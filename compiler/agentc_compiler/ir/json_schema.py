"""The JSON Schema of a type, as a language model is shown it."""

from urllib.parse import quote

from pydantic import JsonValue

from agentc_compiler.ir.types import (
    NULL,
    AliasDefinition,
    Choice,
    Constraints,
    Definition,
    Field,
    JsonObject,
    Kind,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    PythonClass,
    Type,
    TypeTable,
    Union,
    Unknown,
    alternatives,
    union,
)

_FORMATS = {"date": "date", "datetime": "date-time", "url": "uri", "email": "email", "uuid": "uuid"}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}
_DECIMAL_TEXT = r"^-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?$"


def json_schema(type_: Type, table: TypeTable, *, closed: bool = False, as_written: bool = False) -> JsonObject:
    """Self-contained, in draft 2020-12. A named root is written out, and every `$ref` is `#/$defs/Name`, as a URI.

    `closed` says that no object takes unlisted fields. `as_written` describes what we write, not what we accept.
    """
    writer = _Writer(table, closed, as_written)
    root = writer.root(type_)
    definitions: JsonObject = {}
    for name in writer.referenced:  # It grows as definitions are written.
        definitions[name] = writer.definition(table[name])
    return {**root, "$defs": definitions} if definitions else root


def present_type(field: Field, table: TypeTable) -> Type:
    """What a field may hold when it is given."""
    if not field.refuses_null:
        return field.type
    members = field.type.members if isinstance(field.type, Union) else alternatives(field.type, table)
    others = [member for member in members if member != NULL]
    return union(*others) if others and NULL in members else field.type


class _Writer:
    def __init__(self, table: TypeTable, closed: bool, as_written: bool) -> None:
        self._table = table
        self._closed = closed
        self._as_written = as_written
        self.referenced: list[str] = []
        self._seen: set[str] = set()

    def root(self, type_: Type) -> JsonObject:
        if not isinstance(type_, Named):
            return self._type(type_)
        definition = self._table[type_.name]
        if isinstance(definition, AliasDefinition):
            return self.root(definition.type) | _notes(definition)
        return self.definition(definition)

    def definition(self, definition: Definition) -> JsonObject:
        if isinstance(definition, ObjectDefinition):
            return self._object(definition)
        return self._type(definition.type) | _notes(definition)

    def _object(self, definition: ObjectDefinition) -> JsonObject:
        schema: JsonObject = {"type": "object", **_notes(definition)}
        schema["properties"] = {field.name: self._field(field) for field in definition.fields}
        required: list[JsonValue] = [field.name for field in definition.fields if field.required]
        if required:
            schema["required"] = required
        if definition.extra == "forbid" or (self._closed and definition.extra == "ignore"):
            schema["additionalProperties"] = False
        return schema

    def _field(self, field: Field) -> JsonObject:
        schema = self._type(field.type if self._as_written else present_type(field, self._table)) | _notes(field)
        if not field.required and field.default is not None and not self._as_written:
            schema["default"] = field.default
        return schema

    def _type(self, type_: Type) -> JsonObject:
        match type_:
            case Primitive("decimal") if self._as_written:
                return {"type": "string", "pattern": _DECIMAL_TEXT}
            case Primitive(kind, constraints):
                return _primitive(kind, constraints)
            case Choice(values):
                return _choice(values)
            case ListOf(item, limits):
                lengths = _given(minItems=limits.min_length, maxItems=limits.max_length)
                return {"type": "array", "items": self._type(item), **lengths}
            case MapOf(value):
                return {"type": "object", "additionalProperties": self._type(value) or True}
            case Union(members):
                return {"anyOf": [self._type(member) for member in members]}
            case Named(name):
                if name not in self._seen:
                    self._seen.add(name)
                    self.referenced.append(name)
                return {"$ref": f"#/$defs/{quote(name)}"}
            case PythonClass():
                return {"not": {}}  # No JSON is a live object.
            case Unknown():
                return {}


def _primitive(kind: Kind, limits: Constraints) -> JsonObject:
    bounds = _given(minimum=limits.minimum, maximum=limits.maximum)
    text = _given(minLength=limits.min_length, maxLength=limits.max_length, pattern=limits.pattern)
    match kind:
        case "json":
            return {}
        case "file":
            return {"type": "string", "format": "uri"}
        case "secret":
            return {"type": "string", "format": "password"}
        case "boolean" | "null":
            return {"type": kind}
        case "integer" | "number":
            return {"type": kind, **bounds}
        case "decimal" if bounds:
            # JSON Schema cannot bound a number that is written as text, so that form is not offered.
            return {"type": "number", **bounds}
        case "decimal":
            return {"anyOf": [{"type": "number"}, {"type": "string", "pattern": _DECIMAL_TEXT}]}
        case _:
            return {"type": "string", **_given(format=_FORMATS.get(kind)), **text}


def _choice(values: tuple[str | int | float | bool, ...]) -> JsonObject:
    kinds = {name for value in values for class_, name in _JSON_TYPES.items() if type(value) is class_}
    if kinds == {"integer", "number"}:
        kinds = {"number"}
    return {**_given(type=kinds.pop() if len(kinds) == 1 else None), "enum": list(values)}


def _notes(subject: Definition | Field) -> JsonObject:
    return _given(description=subject.description or None, examples=list(subject.examples) or None)


def _given(**keywords: JsonValue) -> JsonObject:
    return {keyword: value for keyword, value in keywords.items() if value is not None}
