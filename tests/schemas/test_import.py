"""What a schema accepts, the type that it becomes, and what the model is shown."""

import pytest

from agentc_compiler.ir.types import Named, ObjectDefinition, describe
from support.json_schemas import Imported

DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
TEXT = {"type": "string"}


def record(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({**DRAFT_4, "minimum": 1, "exclusiveMinimum": True}, [1.5, "a"], [1]),
        ({"maximum": 1, "exclusiveMaximum": False}, [1], [2]),
        ({**DRAFT_4, "type": "integer"}, [1], [1.0]),
        ({**DRAFT_7, "type": "integer"}, [1, 1.0], [1.5, True]),
        ({**DRAFT_4, "type": "integer", "const": 1}, [1, 2], ["a"]),
        ({"items": [TEXT], "additionalItems": False}, [["a"], []], [[1], ["a", "b"]]),
        ({"dependencies": {"a": ["b"], "c": {"required": ["d"]}}}, [{"a": 1, "b": 1}], [{"a": 1}, {"c": 1}]),
        ({**DRAFT_7, "definitions": {"t": TEXT}, "$ref": "#/definitions/t", "maxLength": 1}, ["ab"], [1]),
        ({"definitions": {"t": TEXT}, "$ref": "#/definitions/t", "maxLength": 1}, ["a"], ["ab"]),
        ({**DRAFT_4, "definitions": {"t": {"id": "#t", **TEXT}}, "items": {"$ref": "#t"}}, [["a"]], [[1]]),
        ({"$id": "https://example.com/a", "$defs": {"t": {"$id": "b", **TEXT}}, "$ref": "b"}, ["a"], [1]),
        ({"$defs": {"a/b c": TEXT}, "$ref": "#/$defs/a~1b%20c"}, ["a"], [1]),
        ({"$dynamicAnchor": "n", "type": "array", "items": {"$dynamicRef": "#n"}}, [[[]]], [[1]]),
        ({"$ref": DRAFT_7["$schema"]}, [TEXT], [{"type": 5}]),
        ({"$schema": "https://example.com/mine#", **record(a={**TEXT, "required": True})}, [{"a": ""}], [{}]),
        ({"type": "number", "multipleOf": 0.01}, [19.99], [0.001]),
        ({"type": "integer", "maximum": 2**70}, [2**70], [2**70 + 1]),
        ({**TEXT, "format": "date-time"}, ["2024-01-01t00:00:00.000z"], ["2024-01-01"]),
        ({**TEXT, "pattern": r"^[\w-.]+$"}, ["a-b"], ["é", "a\n"]),
        ({**TEXT, "pattern": "(?i)^a$"}, ["A"], ["b"]),
        ({"enum": [1, True, [1]]}, [1.0, True, [1]], [False, [True]]),
        ({"if": TEXT, "then": {"minLength": 1}, "else": {"type": "null"}}, ["a", None], ["", 1]),
    ],
)
def test_verdicts(schema, valid, invalid):
    imported = Imported(schema)
    assert [imported.round_trip(value) for value in valid] == valid
    assert not any(map(imported.accepts, invalid))


@pytest.mark.parametrize(
    ("schema", "words", "plain"),
    [
        ({"type": ["string", "null"], "maxLength": 3}, "optional string", True),
        ({"type": "integer", "exclusiveMinimum": 0}, "integer", True),
        ({"anyOf": [{"const": "a"}, {"const": "b"}]}, "[a, b]", True),
        ({"oneOf": [TEXT, {"type": "array", "items": TEXT}]}, "string or list of string", True),
        ({"type": "object", "additionalProperties": TEXT}, "map of string", True),
        ({"type": "array", "items": record(a=TEXT)}, "list of OutputItem", True),
        (
            {"$defs": {"line-item": record(a=TEXT)}, "type": "array", "items": {"$ref": "#/$defs/line-item"}},
            "list of LineItem",
            True,
        ),
        ({"oneOf": [record(kind={"const": "cat"}), record(kind={"const": "dog"})]}, "OutputCat or OutputDog", False),
        ({**TEXT, "format": "uuid"}, "string", False),
        ({"not": TEXT}, "json", False),
    ],
)
def test_types_and_whether_they_suffice(schema, words, plain):
    imported = Imported(schema)
    assert describe(imported.table["Output"].type, imported.table) == words
    assert (imported.result.exact is None) == plain


def test_all_of_becomes_one_object():
    imported = Imported({"allOf": [record(a=TEXT), {**record(b=TEXT), "required": ["a"]}]})
    fields = imported.table["Output"].fields
    assert [(field.name, field.required, field.refuses_null) for field in fields] == [
        ("a", True, False),
        ("b", False, True),
    ]
    assert imported.result.exact is None


def test_a_default_is_taken_unless_it_could_break_a_rule():
    schema = record(a={**TEXT, "default": "x"})
    assert Imported(schema).round_trip({}) == {"a": "x"}
    assert Imported({**schema, "maxProperties": 0}).round_trip({}) == {}


def test_a_root_that_is_a_reference_is_shown_inline():
    step = record(next={"$ref": "#/definitions/step"})
    imported = Imported({**DRAFT_4, "id": "steps", "definitions": {"step": step}, "$ref": "#/definitions/step"})
    shown = record(next={"$ref": "#/$defs/Step"})
    assert imported.result.shown == {**shown, "$defs": {"Step": shown}}
    assert [*imported.table] == ["Output"]
    assert Named("Output") in imported.table["Output"].fields[0].type.members


def test_references_between_files():
    files = {"specs/parts/a.json": record(b={"$ref": "b.json#/$defs/b"}), "specs/parts/b.json": {"$defs": {"b": TEXT}}}
    imported = Imported({"$id": "https://example.com/main", **record(a={"$ref": "parts/a.json"})}, files=files)
    assert imported.accepts({"a": {"b": ""}})
    assert not imported.accepts({"a": {"b": 1}})


def test_a_schema_inside_an_openapi_description():
    components = {"schemas": {"Id": {"type": "integer", "format": "int64", "nullable": True, "example": 1}}}
    document = {"openapi": "3.0.3", "components": components, "body": record(id={"$ref": "#/components/schemas/Id"})}
    imported = Imported(document, pointer=["body"])
    assert imported.diagnostics == []
    assert [imported.accepts({"id": value}) for value in (1, None, "1")] == [True, True, False]


@pytest.mark.parametrize("schema", [{}, {"type": "object"}, {"properties": {"a": {"$ref": "#"}}}])
def test_parameters_are_one_object(schema):
    imported = Imported(schema, need_object=True)
    assert isinstance(imported.table["Output"], ObjectDefinition)
    assert imported.accepts({"a": 1})
    assert not imported.accepts(1)


def chain(length, link):
    definitions = {f"d{i}": link({"$ref": f"#/$defs/d{i + 1}"}) for i in range(length)}
    return {"$defs": {**definitions, f"d{length}": TEXT}, "$ref": "#/$defs/d0"}


def test_a_long_chain_of_objects_is_still_checked_to_its_end():
    imported = Imported(chain(60, lambda ref: record(a=ref)))
    valid, invalid = "text", 1
    for _ in range(60):
        valid, invalid = {"a": valid}, {"a": invalid}
    assert imported.accepts(valid)
    assert not imported.accepts(invalid)


def test_a_product_of_unions_stays_small():
    imported = Imported({"allOf": [{"anyOf": [{"required": [f"a{i}"]}, {"required": [f"b{i}"]}]} for i in range(200)]})
    assert len(imported.table) < 100
    assert imported.accepts({f"a{i}": 1 for i in range(200)})
    assert not imported.accepts({"a0": 1})


@pytest.mark.parametrize("schema", [chain(2000, lambda ref: ref), chain(25, lambda ref: {"allOf": [ref, ref]})])
def test_references_past_the_limits_are_refused(schema):
    assert [found.code.name for found in Imported(schema).diagnostics] == ["schema-too-complex"]


def test_an_absent_property_that_cannot_be_null_stays_absent():
    assert Imported(record(a={"type": "object", "enum": ["text"]})).round_trip({}) == {}
