"""Printing to a console of any encoding."""

import io
import json
import sys

import click


def tolerate_any_text() -> None:
    """A character that the console lacks is written as an escape, as it already is on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def echo_json(data: object) -> None:
    # Python's escapes are not JSON's, so JSON does its own.
    is_utf8 = getattr(sys.stdout, "encoding", "").lower() == "utf-8"
    click.echo(json.dumps(data, indent=2, ensure_ascii=not is_utf8))
