"""What a file of rows may not show by itself."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """Each that is `None` is taken from the file."""

    sheet: str | None = None
    encoding: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    decimal: Literal["comma", "point"] | None = None
    timezone: str | None = None
