"""Options that hold JSON, or name a file that does."""

import os.path
import re
from typing import Any

import click

_OTHER_JSON = re.compile(r'\s*([\["]|(-?[0-9][0-9.eE+-]*|true|false|null)\s*$)')


def json_argument(option: str, given: str | None) -> str:
    """The JSON text that an option holds, or that of the file which it names."""
    if not given:
        return "{}"
    is_file = os.path.exists(given)  # noqa: PTH110 - Path.exists raises for a long text.
    is_json = given.lstrip().startswith("{") or (_OTHER_JSON.match(given) and not is_file)
    return given if is_json else text_of(option, given)


def object_argument(option: str, given: str | None) -> dict[str, Any]:
    from agentc_runtime._values import json_text  # It brings pydantic, which help does without.

    try:
        data = json_text.load(json_argument(option, given))
    except ValueError as error:
        raise click.UsageError(f"{option} cannot be read. {error}") from None
    if not isinstance(data, dict):
        raise click.UsageError(f"{option} takes a JSON object, or a file that holds one.")
    return data


def text_of(what: str, path: str) -> str:
    try:
        with click.open_file(path, encoding="utf-8-sig") as file:
            return str(file.read())
    except OSError as error:
        raise click.UsageError(f"{what} takes JSON or a file, but '{path}': {error.strerror}.") from None
    except UnicodeDecodeError:
        raise click.UsageError(f"{what} is not UTF-8 text: save it again as UTF-8.") from None
