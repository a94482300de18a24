"""Projects of many specs, each about as large as the examples, and the JSON Schemas of their types."""

import json
import random

SCALARS = {
    "string": {"type": "string"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "list of string": {"type": "array", "items": {"type": "string"}},
    "optional string": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "[low, normal, high]": {"enum": ["low", "normal", "high"]},
}
SPEC = """\
description: Handles requests of kind {number}.
model: openai-chat:bench
types:
  Item:
    fields:
{Item}
  Order:
    fields:
{Order}
deps:
{Deps}
instructions: |
  You help {{{{ deps.customer }}}} with requests of kind {number}.
  {{% if deps.language %}}
  Reply in {{{{ deps.language }}}}.
  {{% endif %}}
tools:
  get_order:
    description: Look an order up.
    params:
{GetOrderArgs}
    returns: Order
    http:
      method: GET
      url: "https://shop.example.com/orders/{{{{ args.id }}}}"
  refund:
    description: Pay money back.
    params:
{RefundArgs}
    external: true
    approval: args.amount > {number}
output:
{Output}
"""
FIXED = {
    "Item": {},
    "Order": {"items": "list of Item"},
    "Deps": {"customer": "string", "language": "optional string"},
    "GetOrderArgs": {"id": "string"},
    "RefundArgs": {"amount": "number"},
    "Output": {"order": "Order"},
}


def write_project(folder, count):
    for name in ("specs", "schemas"):
        (folder / name).mkdir(parents=True)
    for number in range(count):
        chance = random.Random(number)
        objects = {
            name: fixed | {f"field_{number}_{at}": chance.choice([*SCALARS]) for at in range(chance.randint(2, 6))}
            for name, fixed in FIXED.items()
        }
        blocks = {name: _block(fields, 2 if name in ("Deps", "Output") else 6) for name, fields in objects.items()}
        (folder / f"specs/agent_{number}.yaml").write_text(SPEC.format(number=number, **blocks))
        definitions = {name: _schema(fields) for name, fields in objects.items()}
        schema = {"title": "Output", **definitions.pop("Output"), "$defs": definitions}
        (folder / f"schemas/agent_{number}.json").write_text(json.dumps(schema))


def _block(fields, indent):
    return "\n".join(f"{' ' * indent}{name}: {words}" for name, words in fields.items())


def _schema(fields):
    named = {"Order": {"$ref": "#/$defs/Order"}, "list of Item": {"type": "array", "items": {"$ref": "#/$defs/Item"}}}
    properties = {name: (SCALARS | named)[words] for name, words in fields.items()}
    required = [name for name, words in fields.items() if not words.startswith("optional")]
    return {"type": "object", "properties": properties, "required": required}
