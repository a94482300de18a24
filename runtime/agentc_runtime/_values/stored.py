"""Versioned JSON, for what users keep."""

from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

T = TypeVar("T")


def read_stored(text: str | bytes, adapter: TypeAdapter[T], *, what: str, key: str, version: int) -> T:
    """Reads `{"version": ..., key: ...}`, or raises a `ValueError` that calls it `what`."""
    try:
        data = from_json((text if isinstance(text, str) else text.decode()).removeprefix("\ufeff"))
    except ValueError as error:
        raise ValueError(f"The stored {what} is not JSON: {error}") from None
    found = data.get("version") if isinstance(data, dict) else None
    if isinstance(found, int) and found > version:
        raise ValueError(f"The {what} came from format version {found}, but this agentc reads {version}. Upgrade it.")
    if not isinstance(found, int) or found < 1 or key not in data:
        raise ValueError(f'This is not a stored {what}: expected {{"version": ..., "{key}": ...}}.')
    try:
        return adapter.validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ValueError(f"The stored {what} is damaged at {place}: {first['msg']}") from None
