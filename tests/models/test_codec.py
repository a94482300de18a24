"""Reading, repairing, checking and dumping values."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Protocol

import pytest
from pydantic import BaseModel

from agentc_compiler.ir.types import (
    BOOLEAN,
    INTEGER,
    JSON,
    NULL,
    NUMBER,
    STRING,
    AliasDefinition,
    Choice,
    Constraints,
    ListOf,
    Named,
    Primitive,
    PythonClass,
    union,
)
from agentc_runtime._values.codec import Codec, InvalidValue, Problem
from support.generated_models import default, module_of, record
from support.json_schemas import Imported

DECIMAL = Primitive("decimal")
LINE = record("Line", {"from": STRING, "count": INTEGER})
ORDER = record("Order", {"lines": ListOf(Named("Line")), "paid": default(BOOLEAN, False)})


def codec_of(type_, *definitions, **options):
    return Codec(module_of(AliasDefinition("Root", type_), *definitions).Root, **options)


def problems(call, value):
    with pytest.raises(InvalidValue) as caught:
        call(value)
    return [str(problem) for problem in caught.value.problems]


@pytest.mark.parametrize(
    ("type_", "text", "expected"),
    [
        (INTEGER, "1.0", 1),
        (INTEGER, "1e23", 10**23),
        (NUMBER, "3", 3.0),
        (NUMBER, "9007199254740993", 9007199254740993),
        (DECIMAL, "0.12345678901234567890123456789012", Decimal("0.12345678901234567890123456789012")),
        (DECIMAL, "1.50", Decimal("1.50")),
        (DECIMAL, '"1.50"', Decimal("1.50")),
        (Primitive("url"), '"HTTP://Example.com:80"', "HTTP://Example.com:80"),
        (Choice((1, True)), "true", True),
        (Primitive("string", Constraints(pattern=r"^a\_")), '"a_"', "a_"),
        (STRING, '"NaN 1e999"', "NaN 1e999"),
    ],
)
def test_values_are_kept(type_, text, expected):
    assert repr(codec_of(type_).parse(text)) == repr(expected)


@pytest.mark.parametrize("text", ["NaN", "[-Infinity]", "1e999", "", '{"a": 1', '"\\ud800"', '"\ud800"', "[" * 100_000])
def test_what_is_not_json_is_refused(text):
    assert len(problems(codec_of(JSON).parse_leniently, text)) == 1


def test_a_decimal_leaves_its_neighbours_alone():
    fields = {"amount": DECIMAL, "rate": NUMBER, "note": JSON, "day": Primitive("date")}
    codec = codec_of(Named("Bill"), record("Bill", fields, extra="allow"))
    data = {"amount": 0.1, "rate": 0.5, "note": [0.5], "day": "2026-01-31", "more": 0.5}
    bill = codec.parse(json.dumps(data))
    assert type(bill.rate) is type(bill.note[0]) is float
    assert codec.dump(bill) == data | {"amount": "0.1"}


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"lines": [{"from": "3", "count": 3}], "paid": true}\n```',
        'Here it is:\n```\n{"lines": [{"from": "3", "count": "3"}], "paid": "true"}\n```\nDone.',
        json.dumps({"lines": json.dumps([{"from": "3", "count": "3"}]), "paid": "True"}),
        json.dumps(json.dumps({"lines": [{"from": "3", "count": 3}], "paid": True})),
    ],
)
def test_repairs(text):
    codec = codec_of(Named("Order"), ORDER, LINE)
    assert codec.dump(codec.parse_leniently(text)) == {"lines": [{"from": "3", "count": 3}], "paid": True}
    assert problems(codec.parse, text)


@pytest.mark.parametrize("text", ["[1, 2", '["1.5"]', '[1, "x"]', "1", "[true]", "```\n[1]\n```\n```\n[2]\n```"])
def test_repairs_lose_and_invent_nothing(text):
    assert problems(codec_of(ListOf(INTEGER)).parse_leniently, text)


def test_a_repair_keeps_digits():
    assert str(codec_of(ListOf(DECIMAL)).parse_leniently('"[1.10]"')[0]) == "1.10"


def test_a_union_reports_its_closest_member():
    codec = codec_of(ListOf(union(INTEGER, Named("Order"), Named("Line"))), ORDER, LINE)
    assert problems(codec.parse, '[{"from": "a", "count": "x", "paid": 1}, "x"]') == [
        "[0].count: Input should be a valid integer",
        "[1]: Input should be a valid integer or an object",
    ]


def test_unknown_fields_follow_the_codec_at_every_depth():
    text = '{"lines": [{"from": "a", "count": 1, "x": 1}]}'
    models = module_of(ORDER, LINE)
    assert Codec(models.Order).parse(text).lines == [models.Line(from_="a", count=1)]
    strict = Codec(models.Order, extra="forbid")
    expected = ["lines[0].x: There is no such field"]
    assert problems(strict.parse, text) == problems(strict.validate, json.loads(text)) == expected


def test_the_exact_check_sees_what_was_given():
    codec = codec_of(Named("Order"), ORDER, LINE, exact=lambda data: [Problem((), json.dumps(data))])
    assert problems(codec.parse_leniently, '{"lines": "[]"}') == ['{"lines": []}']
    assert problems(codec.validate, {"lines": []}) == ['{"lines": []}']


@dataclass(slots=True)
class Row:
    from_: object
    count: object


class Foreign(BaseModel):
    lines: list[Row]


def test_python_values_may_be_dicts_dataclasses_or_other_models():
    codec = codec_of(Named("Order"), ORDER, LINE)
    expected = codec.validate({"lines": [{"from": "a", "count": 1}]})
    assert codec.validate(Foreign(lines=[Row("a", 1)])) == expected
    assert problems(codec.validate, {"lines": [Row(1, 1)]}) == ["lines[0].from: Input should be a valid string"]


def test_instances_are_checked_again():
    models = module_of(ORDER, LINE)
    order = models.Order(lines=[models.Line(from_="a", count=1)])
    order.lines[0].count = "1"
    assert problems(Codec(models.Order).validate, order) == ["lines[0].count: Input should be a valid integer"]
    assert problems(Codec(models.Order).validate, models.Order.model_construct()) == ["lines: Field required"]


def test_an_instance_keeps_its_class_in_a_union():
    models = module_of(record("A", {"x": INTEGER}), record("B", {"x": INTEGER}))
    assert type(Codec(models.A | models.B).validate(models.B(x=1))) is models.B


def test_constructors_take_python_values():
    fields = {"day": Primitive("date"), "amount": DECIMAL, "at": default(union(Primitive("datetime"), NULL))}
    deps = module_of(record("Deps", fields)).Deps
    assert deps(day=date(2026, 1, 31), amount=Decimal("1.5")).amount == Decimal("1.5")
    for wrong in ({"day": datetime(2026, 1, 31)}, {"amount": Decimal("NaN")}, {"at": datetime(2026, 1, 31)}):
        assert len(problems(Codec(deps).validate, {"day": date(2026, 1, 31), "amount": 1} | wrong)) == 1


def test_a_field_that_refuses_null():
    codec = codec_of(Named("Note"), record("Note", {"text": default(union(STRING, NULL), refuses_null=True)}))
    assert codec.dump(codec.validate(codec.parse("{}"))) == {}
    assert problems(codec.parse, '{"text": null}') == ["text: Input may be left out, but may not be null"]


class Store(Protocol):
    def fetch(self): ...


@dataclass
class Pool:
    def fetch(self): ...


def test_live_objects_stay_the_same():
    fields = {"pool": PythonClass(__name__, "Pool"), "store": PythonClass(__name__, "Store")}
    codec, pool = codec_of(Named("Deps"), record("Deps", fields)), Pool()
    deps = codec.validate(codec.validate({"pool": pool, "store": pool}))
    assert deps.pool is deps.store is pool
    assert problems(codec.validate, {"pool": {}, "store": 1}) == [
        "pool: Input should be an instance of Pool",
        "store: Input should be an instance of Store",
    ]


def test_first_use_from_many_threads():
    codec = codec_of(Named("Order"), ORDER, LINE)
    with ThreadPoolExecutor(8) as pool:
        assert [order.lines for order in pool.map(codec.parse, ['{"lines": []}'] * 16)] == [[]] * 16


def test_a_tagged_recursive_union_is_read_once_a_level():
    term = union(Named("Minus"), Named("Square"), INTEGER)
    members = [record(name, {"is": Choice((name,)), "of": term}) for name in ("Minus", "Square")]
    codec, text = codec_of(term, *members), '{"is": "Square", "of": ' * 60 + "%s" + "}" * 60
    assert codec.dump(codec.validate(codec.parse(text % 1))) == json.loads(text % 1)
    assert problems(codec.parse, text % "true") == [
        f"{'.'.join(['of'] * 60)}: Input should be an object or a valid integer"
    ]


def test_a_dump_leaves_out_what_was_absent_under_an_exact_check():
    text = {"type": ["string", "null"]}
    pair = {"type": "object", "properties": {"a": text, "b": text}, "not": {"required": ["a", "b"]}}
    codec = Imported({"type": "array", "items": pair}).codec
    given = [{"a": "x"}, {"b": None}, {}]
    assert codec.dump(codec.validate(codec.parse(json.dumps(given)))) == given


@pytest.mark.parametrize("given", [{"from": "a", "from_": 1, "other": 2}, {"from_": 1}, {"from": "a"}])
def test_an_extra_named_like_a_renamed_field_does_not_replace_it(given):
    codec = Imported({"type": "object", "properties": {"from": {"type": "string"}, "next": {"$ref": "#"}}}).codec
    given = {**given, "next": given}
    value = codec.validate(codec.parse(json.dumps(given)))
    assert value.from_ == value.next.from_ == given.get("from")
    assert codec.dump(value) == given
    assert type(value)(from_="b", next=value).next == value
