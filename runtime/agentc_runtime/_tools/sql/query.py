"""A query as generated code writes it: text from the spec, and values that are only ever bound."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

Dialect: TypeAlias = Literal["sqlite", "postgres"]


@dataclass(frozen=True)
class Database:
    """`url` is a PostgreSQL URL, or the path of a SQLite file from the current folder.

    `allowed_hosts` are the patterns of the project's policy, if it has any.
    """

    dialect: Dialect
    url: str | SecretStr = field(repr=False)
    allowed_hosts: Sequence[str] | None = None

    @property
    def address(self) -> str:
        """For SQLite, an absolute path, whether it was written plainly, as `sqlite:///PATH` or as a `file:` URL."""
        url = (self.url.get_secret_value() if isinstance(self.url, SecretStr) else self.url).strip()
        if self.dialect != "sqlite":
            return url
        path = unquote(urlsplit(url).path) if url.startswith("file:") else re.sub("^sqlite:(///?)?", "", url)
        return str(Path(path).absolute())


@dataclass(frozen=True)
class Value:
    """One bound value, of any type that a spec has. An object is bound as JSON, and a list as JSON or an array.

    `kind` is for a value that meets a column of JSON, where even a text or a number is bound as JSON, or a column of
    bytes, which a spec holds as base64 text.
    """

    value: object = field(repr=False)
    kind: Literal["json", "bytes"] | None = None


@dataclass(frozen=True)
class Values:
    """The list after `IN` or `NOT IN`, with its brackets. It may be empty, and None counts as empty."""

    values: Iterable[object] | None = field(repr=False)
    kind: Literal["json", "bytes"] | None = None


@dataclass(frozen=True)
class Query:
    """One statement, such as `Query(shop, ["SELECT * FROM t WHERE a = ", Value(1), " AND b IN ", Values([2, 3])])`.

    The text is sent as it is, so nothing in it needs escaping.
    """

    database: Database
    pieces: Sequence[str | Value | Values]
