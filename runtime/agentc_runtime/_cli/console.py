"""Printing to a console of any encoding."""

import io
import json
import re
import sys

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def tolerate_any_text() -> None:
    """A character that the console lacks is written as an escape, as it already is on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def printable(text: str) -> str:
    """With the characters that steer a terminal written as escapes, which are JSON's too."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def echo_json(data: object) -> None:
    # Python's escapes are not JSON's, so JSON does its own.
    is_utf8 = getattr(sys.stdout, "encoding", "").lower() == "utf-8"
    click.echo(printable(json.dumps(data, indent=2, ensure_ascii=not is_utf8)))
