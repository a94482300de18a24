"""Text with escapes in place of what a reader would not see."""

import json
import re


def visible(text: str) -> str:
    """So that it cannot steer a terminal, start a line of its own or hide something from a reviewer."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def visible_json(text: str) -> str:
    """The same JSON, in the same lines."""
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)


def with_escapes(characters: re.Pattern[str], text: str) -> str:
    """Only these characters are escaped, as JSON would."""
    return characters.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
