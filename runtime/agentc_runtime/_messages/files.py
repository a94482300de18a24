"""Images and PDFs that go with a prompt."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import field
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from pydantic import BaseModel
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.parts import FilePart

_MAX_BYTES = 20 * 2**20
_KINDS = "a PNG, JPEG, GIF or WebP image, or a PDF"
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "application/pdf": rb".{0,1024}%PDF-",
}
_BY_SUFFIX = {f".{media_type.partition('/')[2]}": media_type for media_type in _SIGNATURES} | {".jpg": "image/jpeg"}
_DATA_URL = re.compile(r"data:[^;,]*(?:;name=(?P<name>[^;,]*))?;base64,")
# Off unless asked for, so that JSON from a stranger cannot make this process read a file.
_TEXT_MAY_BE_A_PATH = ContextVar("text_may_be_a_path", default=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class File:
    """An image or a PDF. Make one with a `from_` method, each of which raises `ValueError` for anything else."""

    media_type: str
    name: str | None = None
    data: bytes | None = field(default=None, repr=False)
    url: str | None = None

    @classmethod
    def from_bytes(cls, data: bytes, name: str | None = None) -> Self:
        if len(data) > _MAX_BYTES:
            raise ValueError(f"{name or 'The file'} is larger than {_MAX_BYTES // 2**20} MiB")
        for media_type, signature in _SIGNATURES.items():
            if re.match(signature, data, re.DOTALL):
                return cls(media_type=media_type, name=name, data=data)
        raise ValueError(f"{name or 'The file'} is not {_KINDS}")

    @classmethod
    def from_path(cls, path: str | PathLike[str]) -> Self:
        """Reads the file now."""
        try:
            with Path(path).open("rb") as file:
                return cls.from_bytes(file.read(_MAX_BYTES + 1), Path(path).name)
        except OSError as error:
            raise ValueError(f"{path} cannot be read: {error.strerror}") from None

    @classmethod
    def from_url(cls, url: str, media_type: str | None = None) -> Self:
        """A `data:` URL, or an http(s) one that the provider fetches. `media_type` is for one without a suffix."""
        if inline := _DATA_URL.match(url):
            return cls.from_bytes(b64decode(url[inline.end() :], validate=True), unquote(inline["name"] or "") or None)
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("A file's URL starts with https://, http:// or data:")
        path = PurePosixPath(unquote(parts.path))
        media_type = media_type or _BY_SUFFIX.get(path.suffix.lower())
        if media_type not in _SIGNATURES:
            raise ValueError(f"The URL does not show that it is {_KINDS}: give its media_type, such as image/png")
        return cls(media_type=media_type, name=path.name or None, url=url)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> CoreSchema:
        serialization = core_schema.plain_serializer_function_ser_schema(_as_json, when_used="json")
        return core_schema.no_info_after_validator_function(
            _validate, core_schema.any_schema(), serialization=serialization
        )


def from_location(location: str) -> File:
    """For text that this machine's own user typed: a URL or a path."""
    return File.from_url(location) if re.match("https?://|data:", location) else File.from_path(location)


@contextmanager
def allowing_file_paths(allowed: bool) -> Iterator[None]:
    token = _TEXT_MAY_BE_A_PATH.set(allowed)
    try:
        yield
    finally:
        _TEXT_MAY_BE_A_PATH.reset(token)


def _validate(value: object) -> File:
    try:
        match value:
            case File():
                return value
            case bytes():
                return File.from_bytes(value)
            case PathLike():
                return File.from_path(value)
            case str():
                return from_location(value) if _TEXT_MAY_BE_A_PATH.get() else File.from_url(value)
            case {"url": str(url), "media_type": str(media_type), **others} if not others:
                return File.from_url(url, media_type)
    except ValueError as error:
        raise PydanticCustomError("file", "{reason}", {"reason": str(error)}) from None
    raise PydanticCustomError("file", "Input should be a file or its URL")


def _as_json(file: File) -> str | dict[str, str]:
    if file.url is not None:
        return {"url": file.url, "media_type": file.media_type}
    name = f";name={quote(file.name, safe='')}" if file.name else ""
    return f"data:{file.media_type}{name};base64,{_encoded(file)}"


def file_parts(value: object) -> Iterator[FilePart]:
    """The files anywhere in an input, in the order of its fields."""
    if isinstance(value, File):
        yield FilePart(media_type=value.media_type, data=_encoded(value), url=value.url, name=value.name)
    elif isinstance(value, BaseModel):
        yield from file_parts(vars(value))
    elif isinstance(value, list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from file_parts(item)


def _encoded(file: File) -> str | None:
    return None if file.data is None else b64encode(file.data).decode()
