"""How a column writes its numbers and dates, which the cells that can be read in only one way show."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agentc_commands.batch.formats.dates import is_dotted, parse_date
from agentc_commands.batch.formats.numbers import parse_number
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.rows import BatchError

_MARKS = {"comma": ",", "point": ".", None: None}


class Ambiguous(ValueError):
    """A cell can be read in two ways, and a flag would settle it."""


@dataclass
class Evidence:
    marks: set[str] = field(default_factory=set)
    orders: set[str] = field(default_factory=set)
    currencies: set[str] = field(default_factory=set)

    def add_number(self, cell: str) -> None:
        if number := parse_number(cell):
            self.marks.update(number.readings if len(number.readings) == 1 else ())
            self.currencies.update(number.currency)

    def add_date(self, cell: str) -> None:
        if len(readings := parse_date(cell)) == 1:
            self.orders.update(readings)


class Spelling:
    def __init__(self, column: Evidence, file: Evidence, options: ReadOptions, delimiter: str) -> None:
        """A flag counts first, then the column, then the file's other columns."""
        marks, orders = column.marks or file.marks, column.orders or file.orders
        self._named_mark, self._named_order = _MARKS[options.decimal], options.dates
        self.mark = self._named_mark or _only(marks)
        self._points_are_usual = not marks and delimiter == ","
        self._order = options.dates or _only(orders)
        self._dots_are_usual = "mdy" not in column.orders and not options.dates
        self._currencies = sorted(column.currencies)
        self.zone = _zone(options.timezone) if options.timezone else None

    def number(self, text: str, *, is_whole: bool) -> str | None:
        """As JSON."""
        if not (number := parse_number(text)):
            return None
        if number.currency and len(self._currencies) > 1:
            raise ValueError(f"the column mixes {' and '.join(self._currencies)}: give the currency its own column")
        if self._named_mark and self._named_mark not in number.readings:
            raise ValueError(f"'{text[:40]}' does not have the decimal mark that --decimal names")
        if not number.is_ambiguous:
            return next(iter(number.readings.values()))
        mark = self.mark or ("." if self._points_are_usual and "." in text and not is_whole else None)
        if mark is None:
            raise Ambiguous(
                f"'{text}' could be thousands or a fraction. "
                "Say which mark starts a fraction, with --decimal comma or --decimal point"
            )
        if is_whole and mark in text:
            raise ValueError(f"'{text}' could be thousands, but this file starts a fraction with '{mark}'")
        return number.readings[mark]

    def date(self, text: str) -> str | None:
        """In ISO 8601."""
        if not (readings := parse_date(text)):
            return None
        if self._named_order and self._named_order not in readings:
            raise ValueError(f"'{text}' is no date in the order that --dates names")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if order := "dmy" if self._dots_are_usual and is_dotted(text) else self._order:
            return readings[order]
        raise Ambiguous(
            f"'{text}' could have the day or the month first. Say which, with --dates dmy (the day) or --dates mdy"
        )


def in_zone(time: datetime, zone: ZoneInfo) -> str:
    """In ISO 8601."""
    local = time.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ValueError(f"the clocks in {zone} skip or repeat {time}: write it with its offset, such as +01:00")
    return local.isoformat()


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BatchError(f"There is no time zone '{name}'. Name one as in --timezone Europe/Berlin.") from None


def _only(found: set[str]) -> str | None:
    return next(iter(found)) if len(found) == 1 else None
