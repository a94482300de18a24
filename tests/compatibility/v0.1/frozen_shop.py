from dataclasses import replace
from datetime import date
from decimal import Decimal
from importlib import import_module

from agentc_runtime import Capability, ModelRetry


class Shop:
    total = Decimal("19.90")


class Greeting(Capability):
    def __init__(self, word):
        self.word = word

    async def instructions(self, ctx):
        return f"Say {self.word}."


def get_order(ctx, id):
    return import_module("generated.everything").Order(id=id, total=ctx.deps.shop.total, placed=date(2026, 1, 2))


def prepare(ctx, tool):
    return replace(tool, description=f"Of {ctx.deps.customer}.")


def is_sound(output):
    if getattr(output, "reason", None) == "":
        raise ModelRetry("Give a reason.")
