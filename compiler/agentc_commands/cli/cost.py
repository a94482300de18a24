"""Money on the command line."""

import re
from decimal import Decimal

import click


def read_dollars(context: click.Context, parameter: click.Parameter, text: str | None) -> Decimal | None:
    if text is None:
        return None
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or not Decimal(text):
        raise click.BadParameter("write US dollars above zero, in digits with a point, such as 2.50")
    return Decimal(text)
