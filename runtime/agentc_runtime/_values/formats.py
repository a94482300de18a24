"""Rounding, and numbers and dates as text. No result depends on the platform, the locale or the decimal context."""

import re
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import MAX_PREC, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal

_EXACT = Context(prec=MAX_PREC)
_FLOAT_DIGITS = 15
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

PATTERN_PIECE = re.compile(r"\[(?P<text>[^\[\]]*)\]|(?<=D)T(?=H)|(?P<part>([A-Za-z])\3*)")
DATE_PARTS: dict[str, Callable[[datetime], str]] = {
    "YYYY": lambda at: f"{at.year:04}",
    "YY": lambda at: f"{at.year % 100:02}",
    "MMMM": lambda at: _MONTHS[at.month - 1],
    "MMM": lambda at: _MONTHS[at.month - 1][:3],
    "MM": lambda at: f"{at.month:02}",
    "M": lambda at: str(at.month),
    "DD": lambda at: f"{at.day:02}",
    "D": lambda at: str(at.day),
    "dddd": lambda at: _DAYS[at.weekday()],
    "ddd": lambda at: _DAYS[at.weekday()][:3],
}
TIME_PARTS: dict[str, Callable[[datetime], str]] = {
    "HH": lambda at: f"{at.hour:02}",
    "H": lambda at: str(at.hour),
    "hh": lambda at: f"{at.hour % 12 or 12:02}",
    "h": lambda at: str(at.hour % 12 or 12),
    "mm": lambda at: f"{at.minute:02}",
    "ss": lambda at: f"{at.second:02}",
    "A": lambda at: "AM" if at.hour < 12 else "PM",
    "Z": lambda at: at.isoformat(timespec="seconds")[len("2026-01-31T10:00:00") :] or "+00:00",
}
_PARTS = DATE_PARTS | TIME_PARTS


def decimal(value: float | Decimal) -> Decimal:
    """The number as it is written, so 0.1 is a tenth."""
    return Decimal(str(value))


def round_up(value: float | Decimal, places: int) -> Decimal:
    return _rounded(decimal(value), places, ROUND_CEILING)


def round_down(value: float | Decimal, places: int) -> Decimal:
    return _rounded(decimal(value), places, ROUND_FLOOR)


def round_half_up(value: float | Decimal, places: int) -> Decimal:
    """A half goes away from zero."""
    number = decimal(value)
    if isinstance(value, float) and number.adjusted() + 1 + places < _FLOAT_DIGITS:
        # Further digits are noise: 1.15 * 3 is 3.4499999999999997.
        number = Decimal(f"{value:.{_FLOAT_DIGITS}g}")
    return _rounded(number, places, ROUND_HALF_UP)


def _rounded(number: Decimal, places: int, rounding: str) -> Decimal:
    result = number.quantize(Decimal(f"1e{-places}"), rounding, _EXACT)
    # Neither 1.2E+3 nor -0.00 is fit to print.
    return Decimal(f"{result:zf}")


def format_number(
    value: float | Decimal, decimals: int | None = None, thousands: str = ",", decimal_mark: str = "."
) -> str:
    number = decimal(value) if decimals is None else round_half_up(value, decimals)
    return f"{number:z,f}".translate({ord(","): thousands, ord("."): decimal_mark})


def format_date(value: date, pattern: str) -> str:
    """The compiler has checked the pattern."""
    at = value if isinstance(value, datetime) else datetime.combine(value, time())

    def written(piece: re.Match[str]) -> str:
        if piece["part"]:
            return _PARTS[piece["part"]](at)
        return piece[0] if piece["text"] is None else piece["text"]

    return PATTERN_PIECE.sub(written, pattern)
