"""Awkward names, text and defaults keep their meaning and satisfy the type checkers."""

import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest

from agentc_compiler.emit.models import annotation, validating_annotation
from agentc_compiler.emit.namespace import Namespace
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
    MapOf,
    Named,
    ObjectDefinition,
    Primitive,
    PythonClass,
    union,
)
from agentc_runtime._values.codec import Codec, InvalidValue
from support.generated_models import default, module_of, record, source_of

TEXT = 'C:\\new\\users """ + 1/0 + """ {{ x }} \'\x00\u2028 | None, ['
LONG = f"{TEXT}\n\n  {TEXT}\n"
ID = "123e4567-e89b-12d3-a456-426614174000"
NAMES = [
    "from",
    "schema",
    "model_config",
    "model_id",
    "_id",
    "first-name",
    "first_name",
    "1st",
    "客户",
    "",
    "self",
    TEXT,
]
DATE = Primitive("date")

DEFINITIONS = [
    record("Names", dict.fromkeys(NAMES, STRING), extra="forbid", description=LONG),
    record(
        "Shadows",
        {
            "date": default(union(DATE, NULL), "2026-02-28"),
            "str": default(STRING, "a"),
            "list": default(ListOf(INTEGER), [1.0]),
            "Address": default(Named("Address"), {"from": "x"}),
            "other": default(union(Named("Address"), NULL)),
            "Field": default(MapOf(STRING), {}, description=LONG),
            "annotations": default(BOOLEAN, True),
        },
    ),
    record("Address", {"from": STRING, "zip": default(union(STRING, NULL), refuses_null=True)}, extra="allow"),
    record("Model", {}),
    record("Any", {}, description=TEXT),
    record(
        "Defaults",
        {
            "at": default(Primitive("datetime"), "2026-01-31t09:30:00z"),
            "amount": default(Primitive("decimal", Constraints(minimum=0)), 0.1),
            "price": default(NUMBER, 3),
            "id": default(Primitive("uuid"), ID),
            "tiers": default(ListOf(Choice(("free", TEXT))), ["free"]),
            "tier": default(Choice(("free", "None")), "free", description="Which."),
            "level": default(Choice((1, True, 0.5, "x")), 1.0),
            "days": default(MapOf(ListOf(union(INTEGER, DATE))), {"a": [1, "2026-01-01"]}),
            "home": default(union(Named("Address"), NULL), {"from": "x", "more": [1]}),
            "anything": default(JSON, {"a": [1, None, {"b": "c"}]}),
            "tree": default(Named("Tree"), ["a1", [None]]),
            "text": default(STRING, LONG),
            "maybe": default(union(ListOf(Choice(("a", "b"))), NULL), ["a"]),
            "sums": default(ListOf(Named("Term")), [1, {"terms": [2]}]),
            "none": default(ListOf(Named("Sum")), []),
            "mood": default(union(Choice(("a", "b")), NULL), "a", description="How."),
            "moods": default(MapOf(ListOf(Choice(("a", "b")))), {"x": ["a"]}),
            "mode": default(union(Choice(("a", "b")), INTEGER), "a", description="How."),
            "notes": default(MapOf(JSON), {"x": [1, {"y": None}]}),
            "void": default(union(Named("Nothing"), NULL)),
        },
    ),
    AliasDefinition("Nothing", NULL),
    AliasDefinition("Tree", union(Primitive("string", Constraints(pattern=r"\d")), Named("Forest"), NULL), TEXT),
    AliasDefinition("Forest", ListOf(Named("Tree"), Constraints(max_length=2))),
    AliasDefinition("Term", union(Named("Sum"), NUMBER), LONG),
    record("Sum", {"terms": ListOf(Named("Term")), "Sum": default(union(Named("Sum"), NULL))}),
    record("Live", {"path": PythonClass("pathlib", "Path"), "index": PythonClass("typing", "SupportsIndex")}),
]

USE = """

def use(shadows: Shadows, defaults: Defaults) -> tuple[Address, Decimal, float, _str | None]:
    address = Address(from_="a")
    return Shadows(Address=address).Address, defaults.amount, defaults.price, shadows.Address.zip


SUM = Codec(Sum)
TERMS: _list[Term] = SUM.parse("").terms
TREE: Tree = Codec[Tree](Tree).parse("")
NUMBERS: _list[int] = Codec[_list[int]](_list[int]).parse("")
"""


@pytest.fixture(scope="module", params=[False, True], ids=["field maps", "schemas"])
def definitions(request):
    return [replace(d, from_schema=request.param) if isinstance(d, ObjectDefinition) else d for d in DEFINITIONS]


@pytest.fixture(scope="module")
def models(definitions):
    return module_of(*definitions)


def test_json_takes_and_gives_only_the_names_of_the_spec(models):
    data = {name: f"is {name}" for name in NAMES}
    value = models.Names.model_validate_json(json.dumps(data))
    assert value.from_ == "is from"
    assert value.model_dump() == Codec(models.Names).dump(value) == data
    assert Codec(models.Names).validate(value) == models.Names(**dict(iter(value))) == value
    with pytest.raises(InvalidValue, match="from_: There is no such field"):
        Codec(models.Names).parse(json.dumps(data | {"from_": "x"}))
    with pytest.raises(ValueError, match="Field required"):
        models.Address.model_validate_json('{"from_": "x"}')


def test_fields_may_hide_types(models):
    value = Codec(models.Shadows).parse('{"other": {"from": "y"}}')
    assert (value.date, value.str, value.list) == (date(2026, 2, 28), "a", [1])
    assert (value.Address.from_, value.other.from_) == ("x", "y")


def test_defaults_have_their_types(models):
    value = models.Defaults()
    assert (value.at, value.amount, value.id) == (datetime(2026, 1, 31, 9, 30, tzinfo=UTC), Decimal("0.1"), UUID(ID))
    assert repr((value.price, value.level)) == "(3.0, 1)"
    assert value.days == {"a": [1, date(2026, 1, 1)]}
    assert value.home.model_dump() == {"from": "x", "more": [1]}
    assert value.tiers is not models.Defaults().tiers
    assert Codec(models.Defaults).validate(value) == value


def test_text_is_kept(models):
    assert models.Any.__doc__ == TEXT
    assert models.Shadows.model_fields["Field"].description == models.Defaults().text == LONG
    assert models.Defaults(tiers=[TEXT]).tiers == [TEXT]


def test_recursive_types(models):
    assert Codec(models.Tree).parse('["a1", [[], null]]') == ["a1", [[], None]]
    assert Codec(models.Term).parse('{"terms": [1, {"terms": []}]}').terms[1] == models.Sum(terms=[])
    with pytest.raises(InvalidValue, match=r"^\[1\]\[0\]: Input should match the pattern \\d$"):
        Codec(models.Tree).parse('["a1", ["b"]]')


def test_a_callers_variables_do_not_hide_types():
    step = module_of(record("Step", {"next": ListOf(Named("Rest"))}), AliasDefinition("Rest", Named("Step"))).Step

    def construct(list, Rest):
        return step(next=[step(next=[])])

    assert construct(1, 2).model_dump() == {"next": [{"next": []}]}


def test_signatures_are_plain_and_codecs_are_not():
    type_ = union(ListOf(Primitive("integer", Constraints(minimum=1))), Primitive("url"), STRING, NULL)
    assert annotation(type_, {}, Namespace([])) == "list[int] | str | None"
    checked = "list[Annotated[Integer, Constraints(min=1)]] | Url | str | None"
    assert validating_annotation(type_, {}, Namespace([])) == checked


def test_type_checkers_and_ruff_accept_the_code(definitions, tmp_path):
    source = source_of(definitions)
    (tmp_path / "awkward.py").write_text(source, "utf-8")
    (tmp_path / "used.py").write_text(f"{source}from agentc_runtime._values.codec import Codec\n{USE}", "utf-8")
    rules = "E,F,W,B,UP,SIM,C4,RET,RUF"
    for command in (
        ["ruff", "check", "--isolated", "--target-version=py311", f"--select={rules}", "--ignore=E501", "awkward.py"],
        ["mypy", "--strict", "--cache-dir", str(Path(__file__).parents[2] / ".mypy_cache" / "models"), "used.py"],
        ["pyright", "--pythonpath", sys.executable, "used.py"],
    ):
        done = subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
