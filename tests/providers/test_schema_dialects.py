"""A translated schema keeps to its dialect, and leads to no value that we refuse for a reason the model never saw."""

import copy
import random
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from jsonschema import Draft202012Validator

from support.asking import ask
from support.hosts import HOSTS, MODELS
from support.vendor_requests import tool

COMMON = {"type", "description", "enum", "anyOf", "$ref", "$defs", "format", "items", "minItems"}
COMMON |= {"properties", "required", "additionalProperties"}
ALLOWED = {
    "anthropic": COMMON,
    "gemini": COMMON | {"maxItems", "minimum", "maximum", "prefixItems"},
    "openai": COMMON
    | {"maxItems", "minimum", "maximum", "exclusiveMinimum", "multipleOf", "pattern", "minLength", "maxLength"},
}
LEAVES = [
    {"type": "string"},
    {"type": "string", "minLength": 2, "maxLength": 3},
    {"type": "string", "pattern": "^a"},
    {"type": "string", "pattern": "^(?!a)"},
    {"type": "string", "format": "uri"},
    {"type": "integer", "minimum": 1, "maximum": 5},
    {"type": "number", "exclusiveMinimum": 0, "multipleOf": 2},
    {"type": ["integer", "null"]},
    {"type": "boolean"},
    {"type": "string", "enum": ["a", "b", 1]},
    {"enum": ["a", 1, None]},
    {"const": True},
    {"const": "a"},
]
RARE = [{}, {"type": "object"}, {"type": "object", "additionalProperties": {"type": "integer"}}, {"not": {"const": 1}}]
SCALARS = {
    "string": ["", "a", "ab", "bcde"],
    "integer": [-1, 0, 2, 9],
    "number": [-1.5, 2, 4],
    "boolean": [True, False],
    "null": [None],
}


def request_for(server, dialect, *schemas, **parameters):
    protocol = "responses" if dialect == "openai" else dialect
    server.script(lambda request: HOSTS[protocol](request, None, "Done"))
    ask(MODELS[protocol], tools=[tool(f"t{number}", schema) for number, schema in enumerate(schemas)], **parameters)
    return server.requests.pop().json


@pytest.fixture
def translate(server):
    """The schema that the host gets for a tool, and whether it is to hold the model to it."""

    def translate(schema, dialect):
        body = request_for(server, dialect, schema)
        [sent] = body["tools"]
        if dialect == "gemini":
            strict = body["toolConfig"]["functionCallingConfig"]["mode"] == "VALIDATED"
            return SimpleNamespace(schema=sent["functionDeclarations"][0]["parametersJsonSchema"], strict=strict)
        return SimpleNamespace(schema=sent.get("parameters") or sent["input_schema"], strict=sent.get("strict", False))

    return translate


def record(properties, required=None, **more):
    return {"type": "object", "properties": properties, "required": list(required or ()), **more}


def random_type(rng, depth, names):
    roll = rng.random()
    if roll < 0.03:
        return dict(rng.choice(RARE))
    if depth == 0 or roll < 0.5:
        return dict(rng.choice(LEAVES))
    if roll < 0.62 and names:
        return {"$ref": f"#/$defs/{quote(rng.choice(names))}", **rng.choice([{}, {"description": "Noted."}])}
    if roll < 0.75:
        bounds = rng.choice([{}, {"minItems": 1}, {"minItems": 2}, {"maxItems": 1}, {"uniqueItems": True}])
        return {"type": "array", "items": random_type(rng, depth - 1, names), **bounds}
    if roll < 0.87:
        return {rng.choice(["anyOf", "oneOf"]): [random_type(rng, depth - 1, names), {"type": "null"}]}
    return random_object(rng, depth - 1, names)


def random_object(rng, depth, names):
    # Fields that are named like keywords must stay fields.
    fields = {name: random_type(rng, depth, names) for name in rng.sample(["a", "type", "default", "$ref"], 2)}
    required = [name for name in fields if rng.random() < 0.7]
    for name in fields:
        if name not in required and rng.random() < 0.7:
            fields[name]["default"] = "a"
    return record(fields, required, **rng.choice([{}, {"additionalProperties": False}]))


def random_schema(rng):
    definitions = {"Größe": random_object(rng, 1, []), "Gre": random_object(rng, 1, ["Größe"])}
    return random_object(rng, 3, list(definitions)) | {"$defs": definitions}


def nodes(schema):
    yield schema
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in [*named, *schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(child, dict):
            yield from nodes(child)


def random_value(rng, schema, root):
    if "$ref" in schema:
        return random_value(rng, root["$defs"][schema["$ref"].removeprefix("#/$defs/")], root)
    if "anyOf" in schema:
        return random_value(rng, rng.choice(schema["anyOf"]), root)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    kind = schema.get("type", "string")
    kind = rng.choice(kind) if isinstance(kind, list) else kind
    if kind == "array":
        return [random_value(rng, schema["items"], root) for _ in range(rng.randrange(3))]
    if kind == "object":
        fields = schema.get("properties", {})
        given = [name for name in fields if name in schema["required"] or rng.random() < 0.5]
        return {name: random_value(rng, fields[name], root) for name in given}
    return rng.choice(SCALARS[kind])


def is_excused(error, notes):
    """Whether the value fails only on a keyword that was put into words."""
    if error.context:
        branches = {inner.relative_schema_path[0] for inner in error.context}
        return any(
            all(is_excused(inner, notes) for inner in error.context if inner.relative_schema_path[0] == branch)
            for branch in branches
        )
    word = {"oneOf": "matches", "const": "enum"}.get(error.validator, error.validator)
    return word not in ("type", "required", "additionalProperties") and f"{word}: " in notes


@pytest.mark.parametrize("dialect", ALLOWED)
def test_random_schemas(translate, dialect):
    rng, fitting = random.Random(4), 0
    for _ in range(250):
        schema = random_schema(rng)
        before = copy.deepcopy(schema)
        translation = translate(schema, dialect)
        assert schema == before
        if not translation.strict:
            continue
        sent = translation.schema
        for node in nodes(sent):
            assert node.keys() <= ALLOWED[dialect]
            assert "(?!" not in node.get("pattern", "")
            assert "$ref" not in node or len(node) == 1 or dialect == "anthropic"
            if node.get("type") == "object" and dialect != "gemini":
                assert node["additionalProperties"] is False
                assert dialect != "openai" or node["required"] == list(node["properties"])
        notes = " ".join(node.get("description", "") for node in nodes(sent))
        theirs, ours = Draft202012Validator(sent), Draft202012Validator(schema)
        for value in filter(theirs.is_valid, (random_value(rng, sent, sent) for _ in range(6))):
            fitting += 1
            assert all(is_excused(error, notes) for error in ours.iter_errors(value)), (schema, value)
    assert fitting > 300


def test_openai_demands_a_field_with_a_default_and_does_not_offer_null(translate):
    sent = translate(record({"size": {"type": "integer", "default": 3}}), "openai").schema
    assert sent["required"] == ["size"]
    assert sent["properties"]["size"] == {"type": "integer", "description": "(default: 3)"}


def nested(depth):
    return record({"a": nested(depth - 1)}, "a") if depth else {"type": "string"}


NODE = {"$ref": "#/$defs/Node"}
TREE = record({"a": NODE}, "a", **{"$defs": {"Node": record({"a": {"type": "array", "items": NODE}}, "a")}})
CHAIN = record({"a": NODE}, "a", **{"$defs": {"Node": record({"a": NODE | {"default": {}}})}})


@pytest.mark.parametrize(
    ("schema", "strict_in"),
    [
        (record({"a": {"type": "string"}}), {"anthropic", "gemini"}),
        (record({"a": {}}, "a"), {"gemini"}),
        (record({"a": {"type": "string"}}, "ab"), {"gemini"}),
        (record({"a": {"type": "string"}}, "a", additionalProperties=True), {"gemini"}),
        (record({"a": {"type": "string"}}, "a", minProperties=2), set()),
        (record({}, additionalProperties=False), set(ALLOWED)),
        (record({f"f{n}": {"type": ["string", "null"]} for n in range(17)}), {"openai", "gemini"}),
        (nested(10), set(ALLOWED)),
        (nested(11), {"anthropic", "gemini"}),
        (TREE, {"openai"}),
        (CHAIN, {"gemini"}),
    ],
)
def test_what_cannot_be_said_strictly_goes_unstrict(translate, schema, strict_in):
    assert {dialect for dialect in ALLOWED if translate(schema, dialect).strict} == strict_in
    assert all(translate(schema, dialect).schema == schema for dialect in {"openai", "anthropic"} - strict_in)


def test_a_choice_at_the_root_is_put_into_words(translate):
    sent = translate(record({"a": {"type": "string"}}, anyOf=[{"required": ["a"]}]), "anthropic").schema
    assert "anyOf" not in sent
    assert sent["description"] == '(anyOf: [{"required": ["a"]}])'


def test_anthropic_limits_the_schemas_of_a_request_together(server):
    body = request_for(server, "anthropic", *[nested(1)] * 21)
    assert [each.get("strict", False) for each in body["tools"]] == [True] * 20 + [False]
    ten_optional = record({f"f{n}": {"type": "string"} for n in range(10)})
    body = request_for(server, "anthropic", ten_optional, ten_optional, nested(1), output_schema=ten_optional)
    assert body["output_config"]["format"]["type"] == "json_schema"
    assert [each.get("strict", False) for each in body["tools"]] == [True, False, True]
