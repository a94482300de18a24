"""The codes of diagnostics, as `agentc explain` tells of them."""

import re
from functools import cache

from click.testing import CliRunner

from support.project import main


def _explained(*names):
    return CliRunner().invoke(main, ["explain", *names], catch_exceptions=False).stdout


@cache
def code_names():
    return [line.split()[0] for line in _explained().splitlines()]


@cache
def entry(name):
    """The explanation, and each example by its title."""
    text = _explained(name).removeprefix(f"{name}\n\n")
    explanation, *rest = re.split(r"\n\n(Wrong|Right|With `.*`):\n\n", text.removesuffix("\n"))
    return explanation, {
        title: re.sub(r"(?m)^    ", "", body) for title, body in zip(rest[::2], rest[1::2], strict=True)
    }
