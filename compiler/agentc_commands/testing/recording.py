"""The file that keeps a real model's side of a test. Each request holds only what differs from the one before."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import takewhile
from unicodedata import normalize

from pydantic import JsonValue, TypeAdapter

from agentc_compiler.build.staging import replace_file
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.project.layout import Project
from agentc_runtime import (
    ModelResponse,
)
from agentc_runtime.for_commands import read_stored

_VERSION = 1
_FOLDER = "_recordings"
_LONGEST_NAME = 60
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@dataclass(frozen=True)
class Exchange:
    request: JsonObject
    response: ModelResponse | None = None
    error: str | None = None
    """In place of a response, where the run went on to another model."""


@dataclass(frozen=True, kw_only=True)
class Recording:
    version: int = _VERSION
    today: date
    model_override: str | None = None
    """The model that was asked in place of the spec's."""
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def models(self) -> list[str]:
        """Those that replied."""
        return list(dict.fromkeys(str(each.request["model"]) for each in self.exchanges if each.response))

    def to_json(self) -> str:
        data = _adapter().dump_python(self, mode="json")
        before: JsonObject = {}
        for stored, exchange in zip(data["exchanges"], self.exchanges, strict=True):
            stored["request"], before = _difference(before, exchange.request), exchange.request
            del stored["error" if exchange.response else "response"]
            for each in [stored["response"], *stored["response"]["parts"]] if exchange.response else ():
                for name in [name for name, value in each.items() if value is None]:
                    del each[name]
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: bytes) -> "Recording":
        """Raises `ValueError`."""
        recording = read_stored(text, _adapter(), what="recording", key="exchanges", version=_VERSION)
        before: JsonObject = {}
        for exchange in recording.exchanges:
            kept = exchange.request.pop("messages_kept", 0)
            if not isinstance(kept, int) or "model" not in before | exchange.request:
                raise ValueError("The stored recording is damaged: a request is incomplete.")
            messages = [*_messages(before)[:kept], *_messages(exchange.request)]
            exchange.request.update({**before, **exchange.request, "messages": messages})
            before = exchange.request
        return recording


def recording_path(project: Project, module: str, test: str) -> str:
    """From the project's root. Two names never share a file, even where capitals are not told apart."""
    words = "-".join(re.findall(r"[a-z0-9]+", normalize("NFKD", test).lower()))[:_LONGEST_NAME]
    if words.replace("-", " ") != test or not words or _RESERVED_ON_WINDOWS.fullmatch(words):
        words = f"{words}_{hashlib.sha256(test.encode()).hexdigest()[:8]}".lstrip("_")
    return f"{recordings_folder(project, module)}/{words}.json"


def recordings_folder(project: Project, module: str) -> str:
    return f"{project.specs}/{_FOLDER}/{module}"


def store(project: Project, path: str, recording: Recording) -> None:
    """Raises `OSError`."""
    file = project.root / path
    if not file.parent.resolve().is_relative_to(project.root.resolve()):
        raise OSError(0, "a link leads out of the project")
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, recording.to_json().encode())


def _difference(before: JsonObject, request: JsonObject) -> JsonObject:
    changed = {name: value for name, value in request.items() if name not in before or before[name] != value}
    pairs: Iterator[tuple[JsonValue, JsonValue]] = zip(_messages(before), _messages(request), strict=False)
    kept = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    changed.pop("messages", None)
    return {**changed, **({"messages_kept": kept} if kept else {}), "messages": _messages(request)[kept:]}


def _messages(request: JsonObject) -> list[JsonValue]:
    return messages if isinstance(messages := request.get("messages"), list) else []


@cache
def _adapter() -> TypeAdapter[Recording]:
    return TypeAdapter(Recording)
