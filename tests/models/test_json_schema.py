"""The schema that a language model is shown."""

import pytest
from jsonschema_rs import is_valid

from support.library import Analysis


@pytest.fixture
def shown(tmp_path):
    def schema_of_output(spec):
        analysis = Analysis(tmp_path)
        analysis.edit("specs/a.yaml", f"model: openai-chat:stub\n{spec}")
        assert [each.message for each in analysis.diagnostics() if each.severity == "error"] == []
        [option] = analysis.compiled("specs/a.yaml").source.output.options
        return option.schema

    return schema_of_output


ORDER = """
types:
  Order:
    description: An order.
    fields:
      from: {type: email, description: Who., examples: [a@b.c]}
      total: {type: decimal, min: 0}
      tier: {type: [free, pro], default: free}
output: Order
"""


def test_an_object_with_everything_that_a_model_should_know(shown):
    assert shown(ORDER) == {
        "type": "object",
        "description": "An order.",
        "properties": {
            "from": {"type": "string", "format": "email", "description": "Who.", "examples": ["a@b.c"]},
            "total": {"type": "number", "minimum": 0},
            "tier": {"type": "string", "enum": ["free", "pro"], "default": "free"},
        },
        "required": ["from", "total"],
    }


def test_a_closed_object_with_a_field_that_may_be_left_out_but_not_be_null(shown):
    schema = {"type": "object", "properties": {"note": {"type": "string"}}, "additionalProperties": False}
    assert shown(f"output_schema: {schema}") == schema


def test_a_recursive_root_is_written_out_and_also_defined(shown):
    spec = "types:\n  Step: {fields: {steps: list of Step}}\n  Unused: {fields: {a: string}}\noutput: Step"
    steps = {"type": "array", "items": {"$ref": "#/$defs/Step"}}
    step = {"type": "object", "properties": {"steps": steps}, "required": ["steps"]}
    assert shown(spec) == {**step, "$defs": {"Step": step}}


def test_a_reference_is_a_uri_in_any_script(shown):
    schema = shown("types:\n  客户: {fields: {name: string}}\noutput: {all: list of 客户}")
    assert is_valid(schema, {"all": [{"name": "a"}]})
    assert not is_valid(schema, {"all": [{"name": 1}]})
