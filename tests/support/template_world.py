"""One set of types for the template tests: as a spec declares them, and as generated code would define them."""

from functools import cache
from pathlib import Path
from textwrap import indent

from support.library import Analysis

PATH = "specs/world.yaml"
SPEC = """
model: openai-chat:stub
types:
  Address:
    fields: {city: string, zip: optional string}
  Order:
    fields: {id: string, total: number, price: decimal, note: optional string, items: list of string}
  Resolved:
    fields: {amount: number, reply: string}
  Escalate:
    fields: {reason: string, reply: string}
deps:
  name: string
  nickname: optional string
  tier: [free, pro, team]
  level: {type: [low, high], optional: true}
  count: integer
  limit: optional integer
  stars: {type: integer, min: 1, max: 5}
  credit: number
  price: decimal
  discount: optional decimal
  vip: boolean
  consent: optional boolean
  tags: list of string
  extras: optional list of string
  scores: list of integer
  orders: list of Order
  outcomes: list of (Resolved or Escalate)
  address: Address
  billing: optional Address
  stock: map of integer
  since: date
  seen: datetime
  key: uuid
  data: json
  code: string or integer
  first-name: string
  pool: {python: "db:Pool"}
input: Resolved or Escalate
prompt: "{{ input }}"
"""
_TOOL = """
tools:
  get_order:
    description: Fetches an order.
    params: {amount: number}
    returns: Order
    python: shop:get_order
"""
# How the spec ends, so that a text can follow.
_ENDINGS = {
    "template": "instructions: {file: text.md}\n",
    "condition": _TOOL + "    approval: |-\n      ",
    "assertion": _TOOL + "    checks:\n      - assert: |-\n          ",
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
    "long.md": "a" * 400_000,
}


@cache
def _analysis():
    """Of a project that has only unsaved files."""
    analysis = Analysis(Path(__file__).with_name("no-project"))
    for name, text in FILES.items():
        analysis.edit(f"specs/{name}", text)
    return analysis


def start_of(form):
    """The offset of the text in its file."""
    return 0 if form == "template" else len(SPEC + _ENDINGS[form])


def diagnose(text, form="template", message="No.", spec=SPEC):
    if form == "template":
        _analysis().edit("specs/text.md", text)
    rest = {"template": "", "condition": text, "assertion": f"{text}\n        message: |-\n          {message}"}
    _analysis().edit(PATH, spec + _ENDINGS[form] + rest[form])
    return _analysis().diagnostics(PATH)


def agent():
    """The intermediate form of the spec that was diagnosed last, if it has no errors."""
    module = _analysis().compiled(PATH)
    return module and module.source


def build(text, form="template", message="No."):
    """The compiled text or None, and the diagnostics."""
    found = diagnose(text, form, message)
    if not (built := agent()):
        return None, found
    if form == "template":
        return built.instructions[0], found
    [tool] = built.all_tools
    return tool.approval if form == "condition" else tool.checks[0].code, found


def _in_python(name):
    return "input_" if name == "input" else name


def function(compiled, name="render", returns="str"):
    classes = {"deps": "Deps", "input": "Resolved | Escalate", "args": "Args", "calls": "Calls"}
    parameters = ", ".join(f"{_in_python(each)}: {class_}" for each, class_ in classes.items() if each in compiled.uses)
    return f"def {name}({parameters}) -> {returns}:\n{indent(compiled.body, '    ')}\n"


def values(orders_fetched=(), amount=10, input=None, **deps):
    calls = [{"args": {"amount": 1}, "result": order} for order in orders_fetched]
    return {
        "deps": PYTHON["Deps"].model_validate(DEPS | deps),
        "input": input or PYTHON["Resolved"](amount=20, reply="Done"),
        "args": PYTHON["Args"](amount=amount),
        "calls": PYTHON["Calls"](get_order=calls),
    }


def run(compiled, given):
    namespace = {name: value for name, value in PYTHON.items() if name != "filters" or name in compiled.uses}
    exec(function(compiled), namespace)
    return namespace["render"](**{_in_python(name): given[name] for name in compiled.uses - {"filters"}})
