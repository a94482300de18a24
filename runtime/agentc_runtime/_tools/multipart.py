"""The parts of a `multipart/form-data` body."""

import mimetypes
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

from agentc_runtime._tools.request import Parts, as_text
from agentc_runtime._values import json_text

_JSON = "application/json"


@dataclass(frozen=True, kw_only=True)
class Multipart:
    """`files` has the media type of each field that is a file. Its content is the text given, never a path's."""

    files: Mapping[str, str] = field(default_factory=dict)
    json_fields: Collection[str] = ()

    def parts(self, body: JsonValue) -> Parts:
        fields = body.items() if isinstance(body, dict) else ()
        return [
            (name, self._part(name, item))
            for name, value in fields
            for item in (value if isinstance(value, list) and name not in self.json_fields else [value])
            if item is not None
        ]

    def _part(self, name: str, value: JsonValue) -> tuple[str | None, bytes, str | None]:
        if media_type := self.files.get(name):
            return name + (mimetypes.guess_extension(media_type) or ""), as_text(value).encode(), media_type
        if name in self.json_fields or isinstance(value, dict | list):
            return None, json_text.write(value).encode(), _JSON
        return None, as_text(value).encode(), None
