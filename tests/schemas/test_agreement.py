"""Random schemas and values: the generated code and a validator that sees the original schema agree."""

import random

import jsonschema_rs
import pytest

from support.json_schemas import Imported, keeps

NAMES = ["a", "b", "from"]
SCALARS = [None, True, False, 0, 1, 2, -1, 1.0, 2.5, 2**60 + 1, "", "a", "ab", "2024-02-29"]
TYPES = ["string", "integer", "number", "boolean", "null", "array", "object", "object"]


def random_value(rng, depth=2):
    roll = rng.random() if depth else 1
    if roll < 0.4:
        return {name: random_value(rng, depth - 1) for name in rng.sample([*NAMES, "c"], rng.randrange(4))}
    if roll < 0.55:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    return rng.choice(SCALARS)


def random_schema(rng, depth, refs):
    def part():
        return rng.random() < 0.4 if rng.random() < 0.15 else random_schema(rng, depth - 1, ["#", "#/$defs/d"])

    def same():
        return random_schema(rng, depth - 1, refs)

    makers = {
        "enum": lambda: [random_value(rng, rng.random() < 0.1) for _ in range(3)],
        "const": lambda: rng.choice(SCALARS),
        "default": lambda: rng.choice(SCALARS),
        "required": lambda: rng.sample(NAMES, 1),
        "pattern": lambda: rng.choice(["^a", "b$"]),
        "format": lambda: "date",
        "uniqueItems": lambda: True,
        **dict.fromkeys(["minimum", "maximum", "exclusiveMinimum", "multipleOf"], lambda: rng.choice([1, 2, 0.5])),
        **dict.fromkeys(["minLength", "maxLength", "minItems", "maxProperties"], lambda: rng.randrange(3)),
    }
    nested = {
        "properties": lambda: {name: part() for name in rng.sample(NAMES, 2)},
        "patternProperties": lambda: {"^[ac]": part()},
        "prefixItems": lambda: [part()],
        "not": same,
        **dict.fromkeys(["items", "additionalProperties", "unevaluatedProperties"], part),
        **dict.fromkeys(["allOf", "anyOf", "oneOf"], lambda: [same(), same()]),
    }
    keywords = rng.sample([*makers], rng.randrange(2))
    if depth:
        keywords += rng.sample([*nested, "properties", "properties", "additionalProperties"], rng.randrange(3))
    schema = {keyword: (makers | nested)[keyword]() for keyword in keywords}
    if rng.random() < 0.6:
        schema["type"] = rng.choice(TYPES) if rng.random() < 0.7 else rng.sample(TYPES[:-1], 2)
    if refs and rng.random() < 0.15:
        schema["$ref"] = rng.choice(refs)
    return schema


@pytest.mark.parametrize("seed", range(120))
def test_a_value_is_accepted_exactly_when_the_schema_accepts_it(seed):
    rng = random.Random(seed)
    schema = {**random_schema(rng, 2, ["#/$defs/d"]), "$defs": {"d": random_schema(rng, 2, [])}}
    imported = Imported(schema)
    original, shown = (
        jsonschema_rs.Draft202012Validator(each, validate_formats=True, offline=True)
        for each in (schema, imported.result.shown)
    )
    for value in (random_value(rng) for _ in range(60)):
        valid = original.is_valid(value)
        assert imported.accepts(value) == shown.is_valid(value) == valid, (schema, value)
        assert not valid or keeps(value, imported.round_trip(value)), (schema, value)
