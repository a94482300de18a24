"""One set of types for the template tests: as the checker sees them, and as generated code would define them."""

from dataclasses import replace
from textwrap import indent

from agentc_compiler.check.templates import Scope, compile_assertion, compile_condition, compile_template
from agentc_compiler.diagnostics import Code, Mistake, Report
from agentc_compiler.ir import types as t
from agentc_compiler.names import field_names
from agentc_compiler.nodes import Scalar
from agentc_compiler.source import SourceFile

DECIMAL, DATE, DATETIME, UUID = (t.Primitive(kind) for kind in ("decimal", "date", "datetime", "uuid"))


def optional(type_):
    return t.union(type_, t.NULL)


OUTCOME = t.union(t.Named("Resolved"), t.Named("Escalate"))
OBJECTS = {
    "Address": {"city": t.STRING, "zip": optional(t.STRING)},
    "Order": {
        "id": t.STRING,
        "total": t.NUMBER,
        "price": DECIMAL,
        "note": optional(t.STRING),
        "items": t.ListOf(t.STRING),
    },
    "Resolved": {"amount": t.NUMBER, "reply": t.STRING},
    "Escalate": {"reason": t.STRING, "reply": t.STRING},
    "Args": {"amount": t.NUMBER},
    "Call": {"args": t.Named("Args"), "result": t.Named("Order")},
    "Calls": {"get_order": t.ListOf(t.Named("Call"))},
    "Live": {"pool": t.PythonClass("db", "Pool"), "broken": t.UNKNOWN},
    "Deps": {
        "name": t.STRING,
        "nickname": optional(t.STRING),
        "tier": t.Choice(("free", "pro", "team")),
        "level": optional(t.Choice(("low", "high"))),
        "count": t.INTEGER,
        "limit": optional(t.INTEGER),
        "stars": t.Primitive("integer", t.Constraints(1, 5)),
        "credit": t.NUMBER,
        "price": DECIMAL,
        "discount": optional(DECIMAL),
        "vip": t.BOOLEAN,
        "consent": optional(t.BOOLEAN),
        "tags": t.ListOf(t.STRING),
        "extras": optional(t.ListOf(t.STRING)),
        "scores": t.ListOf(t.INTEGER),
        "orders": t.ListOf(t.Named("Order")),
        "outcomes": t.ListOf(OUTCOME),
        "address": t.Named("Address"),
        "billing": optional(t.Named("Address")),
        "stock": t.MapOf(t.INTEGER),
        "since": DATE,
        "seen": DATETIME,
        "key": UUID,
        "data": t.JSON,
        "code": t.union(t.STRING, t.INTEGER),
        "first-name": t.STRING,
    },
}
TABLE = {
    name: t.ObjectDefinition(name, tuple(t.Field(f, field_names(fields)[f], type_) for f, type_ in fields.items()))
    for name, fields in OBJECTS.items()
}

MODELS = """
from datetime import date, datetime
from decimal import Decimal
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field, JsonValue

from agentc_runtime.compiled import filters


class Address(BaseModel):
    city: str
    zip: str | None = None


class Order(BaseModel):
    id: str
    total: float
    price: Decimal
    note: str | None = None
    items: list[str]


class Resolved(BaseModel):
    amount: float
    reply: str


class Escalate(BaseModel):
    reason: str
    reply: str


class Args(BaseModel):
    amount: float


class Call(BaseModel):
    args: Args
    result: Order


class Calls(BaseModel):
    get_order: list[Call]


class Deps(BaseModel):
    name: str
    nickname: str | None = None
    tier: Literal["free", "pro", "team"]
    level: Literal["low", "high"] | None = None
    count: int
    limit: int | None = None
    stars: int
    credit: float
    price: Decimal
    discount: Decimal | None = None
    vip: bool
    consent: bool | None = None
    tags: list[str]
    extras: list[str] | None = None
    scores: list[int]
    orders: list[Order]
    outcomes: list[Resolved | Escalate]
    address: Address
    billing: Address | None = None
    stock: dict[str, int]
    since: date
    seen: datetime
    key: UUID
    data: JsonValue
    code: str | int
    first_name: str = Field(alias="first-name")
"""
PYTHON = {"__name__": __name__}
exec(MODELS, PYTHON)

ORDERS = [
    {"id": "b2", "total": 20.5, "price": "0.10", "note": "Gift", "items": ["mug", "tea"]},
    {"id": "A1", "total": 5, "price": "0.20", "items": []},
]
DEPS = {
    "name": "ada o'neil",
    "tier": "pro",
    "count": 3,
    "stars": 2,
    "credit": 2.5,
    "price": "19.90",
    "vip": True,
    "tags": ["red", "Blue", "green"],
    "scores": [3, 0, 8],
    "orders": ORDERS,
    "outcomes": [{"reason": "odd", "reply": "Wait"}, {"amount": 4, "reply": "Paid"}],
    "address": {"city": "Zürich"},
    "stock": {"mug": 2, "items": 7},
    "since": "2026-03-01",
    "seen": "2026-03-05T10:00:00Z",
    "key": "123e4567-e89b-12d3-a456-426614174000",
    "data": {"a": [1, None]},
    "code": 7,
    "first-name": "Ada",
}
FILES = {
    "tone.md": "Be kind to {{ deps.name }}.\n",
    "row.md": "{% set mark = '*' %}{{ mark }}{{ tag }}\n",
    "typo.md": "Fine.\r\n{{ deps.nmae }}\r\n",
    "ping.md": "{% include 'pong.md' %}",
    "pong.md": "{% include 'ping.md' %}",
    **{f"fan{n}.md": f"{{% include 'fan{n + 1}.md' %}}" * 10 for n in range(12)},
    "fan12.md": "x",
}


def scalar(text, path="spec.yaml"):
    return Scalar.whole_file(SourceFile(path, text))


def _include(path, span):
    if path not in FILES:
        raise Mistake(Code("missing-file", ""), span, f"there is no file '{path}'", "create it")
    return scalar(FILES[path], path)


SCOPE = Scope({"deps": t.Named("Deps"), "output": OUTCOME, "live": t.Named("Live")}, TABLE, _include)
CHECK_SCOPE = replace(SCOPE, names={**SCOPE.names, "args": t.Named("Args"), "calls": t.Named("Calls")})


def build(text, form="template", message=""):
    """The compiled text or None, and the diagnostics."""
    report = Report()
    if form == "template":
        compiled = compile_template(scalar(text), SCOPE, report)
    elif form == "condition":
        compiled = compile_condition(scalar(text), CHECK_SCOPE, report)
    else:
        compiled = compile_assertion(scalar(text), scalar(message), CHECK_SCOPE, report)
    return compiled, report.diagnostics


def function(compiled, name="render", returns="str"):
    classes = {"deps": "Deps", "output": "Resolved | Escalate", "args": "Args", "calls": "Calls"}
    parameters = ", ".join(f"{each}: {class_}" for each, class_ in classes.items() if each in compiled.uses)
    return f"def {name}({parameters}) -> {returns}:\n{indent(compiled.body, '    ')}\n"


def values(orders_fetched=(), amount=10, output=None, **deps):
    calls = [{"args": {"amount": 1}, "result": order} for order in orders_fetched]
    return {
        "deps": PYTHON["Deps"].model_validate(DEPS | deps),
        "output": output or PYTHON["Resolved"](amount=20, reply="Done"),
        "args": PYTHON["Args"](amount=amount),
        "calls": PYTHON["Calls"](get_order=calls),
    }


def run(compiled, given):
    namespace = {name: value for name, value in PYTHON.items() if name != "filters" or name in compiled.uses}
    exec(function(compiled), namespace)
    return namespace["render"](**{name: given[name] for name in compiled.uses - {"filters"}})
