"""The keys that define types and fields."""

import re
from typing import Annotated, TypeAlias

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.spec import codes
from agentc_compiler.spec.reading.advice import VARIABLE_KEYS, advice_on_env, table
from agentc_compiler.spec.reading.sections import Entries, Section, as_mapping, key
from agentc_compiler.spec.reading.values import (
    TEXT_SCHEMA,
    Anything,
    Count,
    FixedProse,
    Flag,
    Items,
    PythonName,
    ReadContext,
    Reader,
    Text,
    number,
    read_text,
    warn_of_template,
)
from agentc_compiler.syntax.codes import NEEDS_QUOTES
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence

_FORMATS = {
    **{name: name for name in ("date", "datetime", "url", "email", "uuid", "decimal")},
    **table({"date-time date_time timestamp": "datetime", "uri iri link": "url", "idn-email e-mail": "email"}),
    **table({"int32 int64": "integer", "float double": "number", "currency money": "decimal", "guid": "uuid"}),
    **table({"YYYY-MM-DD yyyy-mm-dd yyyy-MM-dd %Y-%m-%d": "date", "password": "secret", "binary": "file"}),
}
_PLAIN_TYPES = {
    **table({"string str": "string", "integer int": "integer", "number float": "number", "boolean bool": "boolean"}),
    "decimal": "decimal",
}
_NAMES_A_KIND = re.compile(r"type|kind|format|cast|schema|(^|_)as$", re.IGNORECASE)
TYPE_WORDS = frozenset({"string", "integer", "number", "boolean", "json", *_FORMATS.values()})


def _read_type(node: Node, reading: ReadContext) -> Scalar | Sequence:
    if isinstance(node, Sequence) or (isinstance(node, Scalar) and node.text):
        return node
    raise reading.wrong(node, "a type", "write a type such as string, or put nested fields under 'fields'")


def _read_list(node: Node, reading: ReadContext) -> Sequence:
    if isinstance(node, Sequence):
        return node
    raise reading.wrong(node, "a list", "write the values between brackets, as in [free, pro]")


def _read_variable(node: Node, reading: ReadContext) -> Scalar:
    if isinstance(node, Mapping) or (isinstance(node, Scalar) and node.text.startswith(("http://", "https://"))):
        message = "'env' takes only the name of an environment variable, not its value"
        help = "write a name, as in 'env: SHOP_URL'; a value that is no secret goes beside it, under 'default'"
        raise Mistake(codes.INVALID_VALUE, node.span.masked(), message, help)
    return read_text(node, reading)


def _read_default(node: Node, reading: ReadContext) -> Node:
    warn_of_template(node, reading)
    return node


_Type: TypeAlias = Annotated[Scalar | Sequence, Reader(_read_type, {"type": ["string", "array"]}, holds="type")]
_List: TypeAlias = Annotated[Sequence, Reader(_read_list, {"type": "array", "minItems": 1})]
_Variable: TypeAlias = Annotated[Scalar, Reader(_read_variable, TEXT_SCHEMA)]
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
        "ge": "min",
        "le": "max",
        "title": "description",
        "minItems": "min_length",
        "maxItems": "max_length",
    }
    advice = {
        "required": "a field is required unless it has a default or says 'optional: true'",
        "items": "put the items in the type, as in 'type: list of string'",
        **dict.fromkeys(("gt", "exclusiveMinimum"), "write 'min', with the lowest value that is allowed"),
        **dict.fromkeys(("lt", "exclusiveMaximum"), "write 'max', with the highest value that is allowed"),
        "const": "write the one allowed value in brackets, as in 'kind: [card]'",
        "$ref": "write the name of the type, as in 'address: Address'",
        "additionalProperties": "remove it; for an object with any keys, write a type such as 'map of string'",
        "format": "write the form that the text must have under 'pattern', or say it in 'description'",
        **table(
            {
                "oneOf anyOf": "put 'or' between the types, as in 'type: Card or Bank'",
                "allOf": "list all of the fields under 'fields'",
                "min_value minValue": "write 'min'",
                "max_value maxValue": "write 'max'",
                "env_var from_env": "write 'env'",
                "$defs definitions": "define named types under the spec's 'types'",
                "readOnly writeOnly deprecated $schema $id": "remove it",
                "multipleOf uniqueItems prefixItems minProperties maxProperties patternProperties propertyNames": (
                    "only JSON Schema has this: use 'output_schema', 'params_schema' or 'deps_schema', or write a check"
                ),
            }
        ),
    }

    type: _Type | None = key("A type in words, such as string, optional date or list of Order.")
    fields: "Entries[FieldSpec] | None" = key("The parts that this value is made of, as 'name: type'.")
    python: PythonName | None = key("In deps: for an object that only Python code uses, its class, as module:Class.")
    env: _Variable | None = key("In deps: the environment variable that supplies the value when the caller does not.")
    description: FixedProse | None = key("What the value means. The model reads this.")
    default: Annotated[Node, Reader(_read_default, {}, holds="data")] | None = key("The value when none is given.")
    optional: Flag | None = key("Whether the value may be left out.")
    enum: _List | None = key("The allowed values; for a list, those of its items.")
    min: _Bound | None = key("The lowest allowed number.")
    max: _Bound | None = key("The highest allowed number.")
    min_length: Count | None = key("The fewest characters of a text, or items of a list.")
    max_length: Count | None = key("The most characters of a text, or items of a list.")
    pattern: Text | None = key("A regular expression that the text must contain. Use ^ and $ to match all of it.")
    examples: Items[Anything] | None = key("Typical values, which the model is shown.")

    @classmethod
    def advice_for(cls, name: str, given: Mapping) -> str | None:
        word, type_ = _word(given, name), _word(given, "type")
        if name == "format" and word in _FORMATS:
            wrappers = re.findall(r"optional |list of |map of ", type_)
            return f"remove it, and write 'type: {''.join(wrappers)}{_FORMATS[word]}'"
        if "fields" in given.keys and name in ("items", "format") and word:
            return "if it is a field, indent it like the others under 'fields'"
        if name == "length" and word.isdecimal():
            return f"write 'max_length: {word}', and 'min_length: {word}' too if it has to be exactly so long"
        if name == "value" and word:
            return "write 'default' for the value when none is given"
        if name == "secret" and word == "true":
            return "remove it, and write 'type: secret'"
        return "write 'env'" if name == "environment" and "type" in given.keys else cls.advice.get(name)

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        _warn_of_types_as_values(node, reading)
        if isinstance(node, Mapping):
            _refuse_other_definition(node)
        if isinstance(node, Mapping) and node.keys.keys().isdisjoint({"type", "fields", "python", "enum"}):
            unknown = [name for name in node.keys if not cls.guess(name) and name not in cls.advice]
            if unknown:
                message = f"'{reading.key}' has no key '{unknown[0]}'"
                help = f"if '{unknown[0]}' is a field of '{reading.key}', add a line 'fields:' and indent it below that"
                if reading.key in VARIABLE_KEYS and unknown[0].isupper():
                    help = advice_on_env(node)
                raise Mistake(codes.UNKNOWN_KEY, node.keys[unknown[0]].span, message, help)
        return super().prepare(node, reading)

    @classmethod
    def expect_entries(cls, node: Node, reading: ReadContext) -> Mapping:
        if isinstance(node, Scalar) and node.text and reading.key in ("deps", "params") and ":" not in node.text:
            help = f"give the value a name, as in '{reading.key}: {{NAME: {node.text}}}'"
            raise Mistake(codes.INVALID_VALUE, node.span, f"'{reading.key}' takes named fields, not a type", help)
        return super().expect_entries(node, reading)

    @classmethod
    def check_entries(cls, group: Mapping, reading: ReadContext) -> None:
        _refuse_schema(group, reading.key)
        for name, written in group.keys.items():
            if re.fullmatch(r"[a-z_]\w*\?", name) and isinstance(type_ := group.values[name], Scalar):
                message = f"the ? becomes part of the field's name, and does not make '{name[:-1]}' optional"
                help = f"write '{name[:-1]}: optional {type_.text}'; if the ? is meant, put the name in quotes"
                if written.style == "plain":
                    reading.report.warning(NEEDS_QUOTES, written.span, message, help)


class TypeOrFields(FieldSpec):
    """A type, a list of allowed values, or a field map."""

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        if not isinstance(node, Mapping):
            _warn_of_types_as_values(node, reading)
            return as_mapping(node, "type")
        _refuse_schema(node, reading.key)
        if _lists_fields(node.values.get("fields")):
            message = f"the fields of '{reading.key}' stand directly below it"
            raise Mistake(codes.UNKNOWN_KEY, node.keys["fields"].span, message, "remove this line")
        if isinstance(written := node.values.get("type"), Scalar):
            _refuse_definition(node, written, reading.key)
        elif list(node.keys) == ["type"]:
            raise _ambiguous(node, reading.key, "TYPE")
        return as_mapping(node, "fields")


class InputSpec(TypeOrFields):
    """A type, a list of allowed values, or a field map."""

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        """A group is always fields, even if its only key is 'type'."""
        return as_mapping(node, "fields" if isinstance(node, Mapping) else "type")


def _word(node: Mapping, name: str) -> str:
    value = node.values.get(name)
    return value.text if isinstance(value, Scalar) else ""


def _warn_of_types_as_values(field: Node, reading: ReadContext) -> None:
    values = field.values.get("type") if isinstance(field, Mapping) else field
    if not isinstance(values, Sequence) or len(values.items) < 2 or _NAMES_A_KIND.search(reading.key):
        return
    words = [item.text if isinstance(item, Scalar) and item.style == "plain" else "" for item in values.items]
    if isinstance(field, Mapping) and _word(field, "default") in words:
        return
    types = [_PLAIN_TYPES.get(word, word) for word in words]
    # `[email, url]` and `[date, number]` are likely choices.
    if {*types} <= TYPE_WORDS and ("string" in types or {*words} <= _PLAIN_TYPES.keys()):
        message = "this allows only these words, not values of these types"
        help = f"write '{' or '.join(dict.fromkeys(types))}'; if the words are meant, put them in quotes"
        reading.report.warning(codes.TYPES_AS_VALUES, values.span, message, help)


def _lists_fields(node: Node | None) -> bool:
    """Whether this is a field map rather than one field's definition."""
    return isinstance(node, Mapping) and bool(node.keys) and not any(map(FieldSpec.guess, node.keys))


def _refuse_schema(group: Mapping, name: str) -> None:
    """Refuses JSON Schema where the keys would be read as fields."""
    required = group.values.get("required")
    if _word(group, "type") in ("object", "array") and not group.keys.keys().isdisjoint({"properties", "items"}):
        keyword = "type"
    elif _lists_fields(group.values.get("properties")):
        keyword = "properties"
    elif isinstance(required, Sequence) and required.items and all(str(n) in group.keys for n in required.plain()):
        message = "this would be a field called 'required'"
        help = "remove it: a field is required unless it has a default or is optional"
        raise Mistake(codes.UNKNOWN_KEY, group.keys["required"].span, message, help)
    else:
        return
    takes_schema = name in ("output", "deps", "params")
    help = f"write '{name}_schema' in place of '{name}'" if takes_schema else "list the fields as 'name: type'"
    raise Mistake(
        codes.AMBIGUOUS_TYPE, group.keys[keyword].span, f"this is JSON Schema, but '{name}' takes fields", help
    )


def _refuse_other_definition(node: Mapping) -> None:
    """A definition in the style of JSON Schema gets one report, not one for each of its keys."""
    word = _word(node, "type")
    if word == "object" and "fields" in node.keys:
        help = "remove it: 'fields' is enough to make an object"
    elif word == "object" and "properties" in node.keys:
        help = "remove 'type' and 'required', and write 'fields' in place of 'properties'"
    elif word in ("array", "list") and (items := node.values.get("items")):
        item = _word(items, "type") if isinstance(items, Mapping) else _word(node, "items")
        help = f"write 'type: list of {'ThatName' if item in ('', 'object') else item}', without 'items'"
    elif word in ("enum", "choice") and any(FieldSpec.guess(name) == "enum" for name in node.keys):
        help = "write 'type: string', and list the values under 'enum'"
    else:
        return
    raise Mistake(codes.INVALID_VALUE, node.values["type"].span, f"'{word}' is not a type here", help)


def _refuse_definition(node: Mapping, type_: Scalar, name: str) -> None:
    """Refuses what is written as one value's definition, where the keys would be read as fields."""
    if len(node.keys) == 1:
        raise _ambiguous(node, name, type_.text)
    span = node.keys["type"].span
    description = node.values.get("description")
    has_prose = isinstance(description, Scalar) and bool(re.match(r"[A-Z]\S* (?!or )", description.text))
    has_number = any(isinstance(v, Scalar) and isinstance(v.value, int | float) for v in node.values.values())
    if (has_number or has_prose) and node.keys.keys() <= FieldSpec.model_fields.keys():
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
