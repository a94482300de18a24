"""What authors and language models are told."""

import json
import re
from pathlib import Path
from textwrap import indent

import pytest

from support.library import Analysis

DRAFT_7 = "$schema: 'http://json-schema.org/draft-07/schema#'\n"

ERRORS = [
    ("type: int", "int", "'integer'"),
    ("type: [string, null]", "null", '"null"'),
    ("properties: {a: string}", "string", "{type: string}"),
    ("required: reply", "reply", "[reply]"),
    ("minLength: -1", "-1", "minLength: 5"),
    ("maximum: '5'", "'5'", "maximum: 5"),
    ("pattern: a(", "a(", "close every"),
    ("patternProperties: {'a(': {}}", "'a('", "close every"),
    ("$ref: https://example.com/a.json", "https://example.com/a.json", "save that schema"),
    ("$defs: {City: {}}\n$ref: '#/$defs/Citi'", "'#/$defs/Citi'", "'City'"),
    ("$defs: {a: {}}\n$ref: '#/definitions/a'", "'#/definitions/a'", "'$defs'"),
    ("allOf: [{$ref: '#'}]", "'#'", "'properties'"),
]
DOUBTS = [
    ("maxLenght: 1", "maxLenght", "'maxLength'"),
    ("format: datetime", "datetime", "'date-time'"),
    ("type: array\nmaxLength: 1", "maxLength", "'maxItems'"),
    ("properties: {urgency: {}}\nrequired: [urgncy]", "urgncy", "'urgency'"),
    ("type: integer\ndefault: high", "high", "accepts"),
    ("type: string\nenum: [a, 1]", "1", "quotes"),
    ("minimum: 5\nmaximum: 1", "5", "swap"),
    ("properties: {a: {required: true}}", "true", "required: [name]"),
    (DRAFT_7 + "prefixItems: [{}]", "prefixItems", "'$schema'"),
    (DRAFT_7 + "definitions: {a: {}}\n$ref: '#/definitions/a'\nminimum: 1", "minimum", "'allOf'"),
]


@pytest.fixture
def diagnose(tmp_path):
    def diagnostics(spec, schema=None):
        analysis = Analysis(tmp_path)
        analysis.edit("specs/a.yaml", f"model: openai-chat:stub\n{spec}")
        analysis.edit("schema.yaml", schema)
        return analysis.diagnostics("specs/a.yaml")

    return diagnostics


def inlined(schema):
    return f"output_schema:\n{indent(schema, '  ')}"


@pytest.mark.parametrize("inline", [True, False])
@pytest.mark.parametrize(("text", "culprit", "advice"), ERRORS + DOUBTS)
def test_a_mistake_is_reported_once_at_its_place(text, culprit, advice, inline, diagnose):
    [found] = diagnose(inlined(text)) if inline else diagnose("output_schema: ../schema.yaml", text)
    assert found.span.file.text[found.span.start : found.span.end] == culprit
    assert advice in found.help
    assert found.severity == ("error" if inline or (text, culprit, advice) in ERRORS else "warning")


def test_a_branch_may_require_what_its_parent_describes(diagnose):
    text = "properties: {a: {}, b: {}}\noneOf: [{required: [a]}, {properties: {a: {const: 1}}, required: [b]}]"
    assert diagnose(inlined(text)) == []


def test_the_examples_in_the_manual_build(diagnose):
    page = (Path(__file__).parents[2] / "docs/reference/json-schema.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    assert not any(map(diagnose, examples))


@pytest.mark.parametrize(
    ("schema", "value", "why"),
    [
        ({"maximum": 5}, 5, None),
        ({"maximum": 5}, 9, "9 is above the maximum of 5"),
        ({"items": {"type": "string"}}, [1], "at 0, 1 is not a string"),
        ({"format": "date"}, "soon", '"soon" is not a valid date, such as 2025-01-31'),
        ({"pattern": "^a"}, "b", '"b" does not match the pattern ^a'),
        ({"anyOf": [{"type": "null"}, {"required": ["a"]}]}, {}, 'the field "a" is missing'),
        ({"oneOf": [{}, {}]}, 1, "1 fits alternatives 1 and 2, but must fit only one"),
        (
            {"oneOf": [{"const": 2}, {"minimum": 3}]},
            1,
            "1 fits none of the alternatives (1 must be 2; or 1 is below the minimum of 3)",
        ),
    ],
)
def test_why_a_value_does_not_fit(schema, value, why, diagnose):
    test = {"prompt": "Hi", "script": [{"output": value}]}
    found = diagnose(f"output_schema: {json.dumps(schema)}\ntests: {json.dumps({'t': test})}")
    assert [each.message.endswith(why) for each in found] == [True] * bool(why), [each.message for each in found]
