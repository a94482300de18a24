"""The keys that define types and fields."""

from typing import Annotated, TypeAlias

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load import codes
from agentc_compiler.load.sections import Entries, Section, as_mapping, key
from agentc_compiler.load.values import (
    Anything,
    Count,
    Flag,
    Items,
    Prose,
    Reader,
    Reading,
    Text,
    number,
)
from agentc_compiler.nodes import Mapping, Node, Scalar, Sequence


def _read_type(node: Node, reading: Reading) -> Scalar | Sequence:
    if isinstance(node, Sequence) or (isinstance(node, Scalar) and node.text):
        return node
    raise reading.wrong(node, "a type", "write a type such as string, or put nested fields under 'fields'")


def _read_list(node: Node, reading: Reading) -> Sequence:
    if isinstance(node, Sequence):
        return node
    raise reading.wrong(node, "a list", "write the values between brackets, as in [free, pro]")


_Type: TypeAlias = Annotated[Scalar | Sequence, Reader(_read_type, {"type": ["string", "array"]})]
_List: TypeAlias = Annotated[Sequence, Reader(_read_list, {"type": "array", "minItems": 1})]
_Bound: TypeAlias = Annotated[int | float, number()]


class FieldSpec(Section):
    """A type, a list of allowed values, or a definition."""

    shorthand = ("type",)
    exclusive = (("type", "fields", "python"),)
    habits = {
        "minimum": "min",
        "maximum": "max",
        "properties": "fields",
        "nullable": "optional",
        "choices": "enum",
        "values": "enum",
        "options": "enum",
        "regex": "pattern",
        "minItems": "min_length",
        "maxItems": "max_length",
    }
    advice = {
        "required": "a field is required unless it has a default or says 'optional: true'",
        "items": "put the items in the type, as in 'type: list of string'",
        "format": "use the format as the type, as in 'type: email'",
    }
    unsupported = frozenset({"env"})

    type: _Type | None = key("A type in words, such as string, optional date or list of Order.")
    fields: "Entries[FieldSpec] | None" = key("The fields of a nested object.")
    python: Text | None = key("In deps: the class of a live object, as module:Class.")
    description: Prose | None = key("What the value means. The model reads this.")
    default: Anything | None = key("The value when none is given.")
    optional: Flag | None = key("Whether the value may be absent or null.")
    enum: _List | None = key("The allowed values; for a list, those of its items.")
    min: _Bound | None = key("The lowest allowed number.")
    max: _Bound | None = key("The highest allowed number.")
    min_length: Count | None = key("The fewest characters of a text, or items of a list.")
    max_length: Count | None = key("The most characters of a text, or items of a list.")
    pattern: Text | None = key("A regular expression that the text must contain. Use ^ and $ to match all of it.")
    examples: Items[Anything] | None = key("Typical values, which the model is shown.")

    @classmethod
    def prepare(cls, node: Node, reading: Reading) -> Mapping:
        if isinstance(node, Mapping) and node.keys.keys().isdisjoint({"type", "fields", "python", "enum"}):
            unknown = [name for name in node.keys if not cls.guess(name)]
            if unknown:
                message = f"'{reading.key}' has no key '{unknown[0]}'"
                help = f"if '{unknown[0]}' is a field of '{reading.key}', add a line 'fields:' and indent it below that"
                raise Mistake(codes.UNKNOWN_KEY, node.keys[unknown[0]].span, message, help)
        return super().prepare(node, reading)


class TypeOrFields(FieldSpec):
    """A type, a list of allowed values, or a field map."""

    @classmethod
    def prepare(cls, node: Node, reading: Reading) -> Mapping:
        if not isinstance(node, Mapping):
            return as_mapping(node, "type")
        if isinstance(written := node.values.get("type"), Scalar):
            _refuse_definition(node, written, reading.key)
        elif list(node.keys) == ["type"]:
            raise _ambiguous(node, reading.key, "TYPE")
        return as_mapping(node, "fields")


def _refuse_definition(node: Mapping, type_: Scalar, name: str) -> None:
    """Refuses what is written as one value's definition, where the keys would be read as fields."""
    if len(node.keys) == 1:
        raise _ambiguous(node, name, type_.text)
    span = node.keys["type"].span
    if type_.text in ("object", "array") and not node.keys.keys().isdisjoint({"properties", "items"}):
        help = "write 'output_schema' in place of 'output'" if name == "output" else "list the fields as 'name: type'"
        raise Mistake(codes.AMBIGUOUS_TYPE, span, f"this is JSON Schema, but '{name}' takes a type or fields", help)
    has_number = any(isinstance(v, Scalar) and isinstance(v.value, int | float) for v in node.values.values())
    if has_number and node.keys.keys() <= FieldSpec.model_fields.keys():
        message = f"the keys under '{name}' are read as fields, but these define a single value"
        help = f"give the definition a name under 'types', and write '{name}: ThatName'"
        raise Mistake(codes.AMBIGUOUS_TYPE, span, message, help)


def _ambiguous(node: Mapping, name: str, type_: str) -> Mistake:
    return Mistake(
        codes.AMBIGUOUS_TYPE,
        node.keys["type"].span,
        f"this could be the type of '{name}', or a field called 'type'",
        f"write '{name}: {type_}'; for an object whose only field is 'type', define it under 'types'",
    )
