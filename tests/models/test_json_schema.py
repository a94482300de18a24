"""The schema that a language model is shown."""

from jsonschema_rs import is_valid

from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import NULL, STRING, Choice, Constraints, ListOf, Named, Primitive, union
from support.generated_models import default, record, table_of


def test_an_object_with_everything_that_a_model_should_know():
    fields = {
        "from": {"type": Primitive("email"), "description": "Who.", "examples": ("a@b.c",)},
        "total": Primitive("decimal", Constraints(minimum=0)),
        "tier": default(Choice(("free", "pro")), "free"),
        "note": default(union(STRING, NULL), refuses_null=True),
    }
    table = table_of([record("Order", fields, extra="forbid", description="An order.")])
    assert json_schema(Named("Order"), table) == {
        "type": "object",
        "description": "An order.",
        "properties": {
            "from": {"type": "string", "format": "email", "description": "Who.", "examples": ["a@b.c"]},
            "total": {"type": "number", "minimum": 0},
            "tier": {"type": "string", "enum": ["free", "pro"], "default": "free"},
            "note": {"type": "string"},
        },
        "required": ["from", "total"],
        "additionalProperties": False,
    }


def test_a_recursive_root_is_written_out_and_also_defined():
    table = table_of([record("Step", {"steps": ListOf(Named("Step"))}), record("Unused", {})])
    steps = {"type": "array", "items": {"$ref": "#/$defs/Step"}}
    step = {"type": "object", "properties": {"steps": steps}, "required": ["steps"]}
    assert json_schema(Named("Step"), table) == {**step, "$defs": {"Step": step}}


def test_a_reference_is_a_uri_in_any_script():
    schema = json_schema(ListOf(Named("客户")), table_of([record("客户", {"name": STRING})]))
    assert is_valid(schema, [{"name": "a"}])
    assert not is_valid(schema, [{"name": 1}])
