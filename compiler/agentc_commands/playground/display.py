"""Values as the page shows them. They are made text here, since JavaScript would round large numbers."""

import json
import re

from agentc_compiler.diagnostics.escapes import with_escapes

# These hide or reorder text, so that a person could approve something other than what they read.
_DECEPTIVE = re.compile("[\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_LINE_LENGTH = 64


def compact(value: object) -> str:
    return _plain(json.dumps(value, ensure_ascii=False))


def pretty(value: object) -> str:
    line = compact(value)
    return line if len(line) <= _LINE_LENGTH else _plain(json.dumps(value, ensure_ascii=False, indent=2))


def readable(value: object) -> str:
    return value if isinstance(value, str) else pretty(value)


def _plain(json_text: str) -> str:
    return with_escapes(_DECEPTIVE, json_text)
