"""Dates as people write them: `31.12.2026`, `12/31/2026 2:30 PM`, `31 Dec 2026`, `11. März 2026`."""

import re
import unicodedata
from contextlib import suppress
from datetime import date

from agentc_commands.batch.formats.months import month_named

_NAME = r"(?P<month>(?u:[^\W\d_]{3,15}))"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d(?:\.\d+)?)?"
    r" ?(?P<half>[AP]M)? ?(?P<zone>Z|[+-]\d\d:\d\d)?)?"
)
_SPELLINGS = [
    re.compile(day + _TIME, re.ASCII | re.IGNORECASE)
    for day in (
        r"(?P<year>\d{4})[./-] ?(?P<month>\d\d?)[./-] ?(?P<day>\d\d?)\.?",
        r"(?P<first>\d\d?)(?P<gap>[./-]) ?(?P<next>\d\d?)(?P=gap) ?(?P<year>\d{4})\.?",
        rf"(?P<day>\d\d?)(?:\.|(?:\.|er|st|nd|rd|th)?[ -])(?:de )?{_NAME}\.?,?[ -](?:de )?(?P<year>\d{{4}})",
        rf"{_NAME}\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})\.? {_NAME}\.? (?P<day>\d\d?)\.?",
    )
]
_SHORT_YEAR = re.compile(r"\d\d?([./-])\d\d?\1\d\d(?!\d)")
_DOTTED = re.compile(r"\s*\d\d?\.")


def parse_date(cell: str) -> dict[str, str]:
    """In ISO 8601, by the order (`dmy`, `mdy`) under which it is a date."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if not found:
        return {}
    parts = found.groupdict("")
    if "first" in parts:
        orders = {"dmy": (parts["next"], parts["first"]), "mdy": (parts["first"], parts["next"])}
    else:
        orders = dict.fromkeys(("dmy", "mdy"), (parts["month"], parts["day"]))
    readings = {}
    for order, (month, day) in orders.items():
        with suppress(ValueError):
            number = int(month) if month.isdecimal() else month_named(month) or 0
            readings[order] = f"{date(int(parts['year']), number, int(day))}"
    return {order: day + _time(parts) for order, day in readings.items()}


def has_short_year(cell: str) -> bool:
    return bool(_SHORT_YEAR.match(cell))


def is_dotted(cell: str) -> bool:
    return bool(_DOTTED.match(cell))


def _time(parts: dict[str, str]) -> str:
    if not parts["hour"]:
        return ""
    hour = int(parts["hour"])
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"].upper() == "PM" else 0)
    return f"T{hour:02}:{parts['minute']}{parts['second'] or ':00'}{parts['zone']}"
