"""Deps that the environment supplies."""

import json
import os
from typing import TypeVar

from agentc_runtime._values.codec import Codec, InvalidValue, Problem

T = TypeVar("T")


def from_environment(variable: str, name: str, codec: Codec[T], *, default: str | None = None) -> T:
    """The dep `name`. An empty variable counts as unset, and `default` is JSON."""
    if text := os.environ.get(variable, "").strip():
        reasons = []
        for reading in (json.dumps(text), text):
            try:
                return codec.parse(reading)
            except InvalidValue as error:
                reasons.append(str(error))
        as_text, as_json = reasons
        reason = as_text if as_json.startswith("Invalid JSON") else as_json
        message = f"The environment variable {variable} does not fit: {reason}"
    elif default is not None:
        return codec.parse(default)
    else:
        message = f"Set the environment variable {variable}, or pass this dep"
    raise InvalidValue([Problem((name,), message)])
