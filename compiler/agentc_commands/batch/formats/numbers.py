"""Numbers as people write them: `1980.5`, `1.980,50`, `1 980,50 €`."""

import re
import unicodedata
from dataclasses import dataclass

_PLAIN = re.compile(r"(?=[.,]?\d)(?P<whole>\d*)(?:(?P<mark>[.,])(?P<fraction>\d+))?(?P<power>[eE][+-]?\d{1,3})?", re.A)
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<gap>[., '])(?:\d{3}(?P=gap))*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})"
    r"(?:(?P<mark>[.,])(?P<fraction>\d+))?",
    re.ASCII,
)
_SAME = str.maketrans("\N{MINUS SIGN}\xa0\u202f\u2009\u2019０１２３４５６７８９．，－", "-   '0123456789.,-")
_MARKS = ".,"


@dataclass(frozen=True)
class Number:
    readings: dict[str, str]
    """As JSON, by the decimal mark under which it is a number."""
    currency: str

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def parse_number(cell: str) -> Number | None:
    text, currency = cell.strip().translate(_SAME), ""
    sign, text = _signed(text)
    if text and unicodedata.category(text[0]) == "Sc":
        currency, text = text[0], text[1:].lstrip()
        if not sign:
            sign, text = _signed(text)
    elif text and unicodedata.category(text[-1]) == "Sc":
        currency, text = text[-1], text[:-1].rstrip()
    readings: dict[str, str] = {}
    for number in filter(None, (_PLAIN.fullmatch(text), _GROUPED.fullmatch(text))):
        whole, mark = number["whole"], number["mark"]
        digits = re.sub(r"\D", "", whole).lstrip("0") or "0"
        fraction = f".{number['fraction']}" if mark else ""
        json = f"{sign.strip('+')}{digits}{fraction}{number.groupdict().get('power') or ''}"
        readings |= {each: json for each in mark or _MARKS if each not in whole}
    return Number(readings, currency) if readings else None


def _signed(text: str) -> tuple[str, str]:
    """Accounts write a negative number as `(5)` or `5-`."""
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1]
    if text.endswith("-"):
        return "-", text[:-1]
    return (text[0], text[1:]) if text.startswith(("+", "-")) else ("", text)
