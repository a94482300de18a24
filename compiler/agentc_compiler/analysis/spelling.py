"""How a text has to be written for YAML to read that very text."""

import json
import re

from agentc_compiler.syntax.nodes import Style

_SPECIAL_START = re.compile(r"""[\s&*!|>%@`'"#,\[\]{}]|[-?](\s|$)""")
_END_OF_PLAIN = re.compile(r":\s|\s#|\n")
_END_IN_FLOW = re.compile(r"[,\[\]{}]")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def within(style: Style, text: str) -> str:
    """As a part of a scalar of that style."""
    return quoted(text)[1:-1] if style == "double" else text.replace("'", "''") if style == "single" else text


def ends_plain(text: str, *, in_flow: bool) -> bool:
    """Whether a scalar without quotes cannot hold it."""
    return bool(_END_OF_PLAIN.search(text) or (in_flow and _END_IN_FLOW.search(text)))


def whole(text: str) -> str:
    """As a scalar of its own, anywhere. A word such as `true` stays bare, and so keeps its meaning in YAML."""
    needs_quotes = _SPECIAL_START.match(text) or ends_plain(f"{text} ", in_flow=True) or text[-1:].strip() == ""
    return quoted(text) if needs_quotes else text
