"""Generated models accept exactly what their JSON Schema accepts, and keep it."""

import json
import random

import pytest
from jsonschema_rs import Draft202012Validator

from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import (
    JSON,
    NULL,
    AliasDefinition,
    Choice,
    Constraints,
    ListOf,
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    Union,
    alternatives,
    union,
)
from agentc_runtime._values.codec import Codec, InvalidValue
from support.generated_models import default, module_of, record, table_of

NUMBERS = [0, 1, -1, 2, 1.0, 0.5, 2.5, -0.0, 1e23, 2**53 + 1, -(10**30) - 1, 1e-7]
SAMPLES = {
    "string": ["", "a", "ab", "a\n", "😀😀", "é1", "٣", "true", "None", "a-b c"],
    "integer": NUMBERS,
    "number": NUMBERS,
    "decimal": [*NUMBERS, "1_0", " 1", "NaN", "1."],
    "boolean": [True, False],
    "date": ["2024-02-29", "2026-02-29", "2026-1-1", "2026-W01-1", "2026-01-01T00:00:00Z", "٢٠٢٦-01-01"],
    "datetime": [
        *("2026-01-31T09:30:00Z", "2026-01-31t09:30:00.1234567+05:30", "2026-01-31T09:30:00", "2026-01-31 09:30:00Z"),
        *("1998-12-31T15:59:60-08:00", "1998-12-31T22:59:60Z", "2026-01-31T24:00:00Z", "2026-01-31T09:30:00+24:00"),
    ],
    "url": ["https://example.com", "HTTP://Example.com:80/a/../b", "urn:x", "/a", "http://a b"],
    "email": ["Ada@Example.com", "a@b", "a..b@c.d", "@"],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000"],
    "json": [{"a": [1.5, None]}, []],
    "null": [None],
}
ANYTHING = [value for values in SAMPLES.values() for value in values]
KEYS = ["a", "b", "from", "from_", "str", "list", "T0", "T1", "x-y", "copy"]
PATTERNS = [None, "a", "^a$", r"\d", "^(?!a)", "^.{2}$", r"(?<=a)b"]


def random_type(rng, depth, names):
    lengths = {"min_length": rng.choice([None, None, 1]), "max_length": rng.choice([None, None, 2])}
    match rng.choice(["primitive"] * 3 + ["choice", "named"] + ["list", "map", "union", "union"] * (depth > 0)):
        case "choice":
            return Choice(tuple(rng.sample(["a", "None", 0, 1, True, False, 2.5, 2**53 + 1], rng.randint(1, 3))))
        case "named" if names:
            return Named(rng.choice(names))
        case "list":
            return ListOf(random_type(rng, depth - 1, ["T0", "T1", "T2"]), Constraints(**lengths))
        case "map":
            return MapOf(random_type(rng, depth - 1, ["T0", "T1", "T2"]))
        case "union":
            return union(random_type(rng, depth - 1, names), random_type(rng, depth - 1, names))
    kind = rng.choice(list(SAMPLES))
    if kind in ("integer", "number", "decimal"):
        return Primitive(kind, Constraints(rng.choice([None, 0, 0.5]), rng.choice([None, 2, 2**53])))
    return Primitive(kind, Constraints(**lengths, pattern=rng.choice(PATTERNS)) if kind == "string" else Constraints())


def random_definitions(rng):
    definitions = []
    for index in range(3):
        name, earlier = f"T{index}", [definition.name for definition in definitions]
        if rng.random() < 0.4:
            definitions.append(AliasDefinition(name, random_type(rng, 2, earlier)))
            continue
        fields = {}
        for key in rng.sample(KEYS, rng.randint(0, 3)):
            type_ = random_type(rng, 2, earlier)
            takes_null = {NULL, JSON} & {*alternatives(type_, table_of(definitions))}
            optional = default(union(type_, NULL), refuses_null=not takes_null and rng.random() < 0.5)
            fields[key] = rng.choice([type_, optional])
        definitions.append(record(name, fields, extra=rng.choice(["ignore", "forbid", "allow"])))
    return definitions


def random_value(rng, type_, table, depth=5):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(ANYTHING)

    def inner(inner_type):
        return random_value(rng, inner_type, table, depth - 1)

    match table[type_.name] if isinstance(type_, Named) else type_:
        case Primitive(kind):
            return rng.choice(SAMPLES[kind])
        case Choice(values):
            return rng.choice([*values, *values, 1.0, 0, True])
        case ListOf(item):
            return [inner(item) for _ in range(rng.randint(0, 3))]
        case MapOf(item):
            return {key: inner(item) for key in rng.sample(KEYS, rng.randint(0, 2))}
        case Union(members):
            return inner(rng.choice(members))
        case AliasDefinition(type=target):
            return inner(target)
        case ObjectDefinition(fields=fields):
            stray = {rng.choice(KEYS): 1} if rng.random() < 0.3 else {}
            return stray | {field.name: inner(field.type) for field in fields if rng.random() < 0.9}


@pytest.mark.parametrize("seed", range(120))
def test_same_verdict_as_the_schema(seed):
    rng = random.Random(seed)
    definitions = random_definitions(rng)
    table, module = table_of(definitions), module_of(*definitions)
    for name in table:
        codec = Codec(getattr(module, name))
        validator = Draft202012Validator(json_schema(Named(name), table), validate_formats=True)
        for _ in range(25):
            data = random_value(rng, Named(name), table)
            try:
                value = codec.parse(json.dumps(data))
            except InvalidValue as error:
                assert not validator.is_valid(data), (name, data, str(error))
            else:
                assert validator.is_valid(data), (name, data)
                dumped = codec.dump(value)
                assert codec.dump(codec.parse(json.dumps(dumped))) == dumped, (name, data)
                if '"from_"' not in json.dumps(data):  # On an instance, it cannot be told from the field `from`.
                    assert codec.dump(codec.validate(value)) == dumped, (name, data)
