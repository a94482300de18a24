"""How long to wait before sending a request again."""

import math
import os
import random
import time
from email.utils import mktime_tz, parsedate_tz

import httpx

from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.errors import ModelError

BACKOFF_ENV = "AGENTC_HTTP_BACKOFF"
LONGEST_REQUESTED_WAIT = 120.0
_JITTER = 0.25


@dataclass(frozen=True, slots=True)
class Backoff:
    """Waits, in seconds, that double from `first` up to `longest`."""

    first: float = 0.5
    longest: float = 8.0

    @classmethod
    def from_environment(cls) -> "Backoff":
        setting = os.environ.get(BACKOFF_ENV, "").strip()
        if not setting:
            return cls()
        match [_seconds(part) for part in setting.split(",")]:
            case [float(first), float(longest)] if first <= longest:
                return cls(first, longest)
        raise ModelError(f"Set {BACKOFF_ENV} to the first and the longest wait in seconds, such as 0.5,8.")

    def wait(self, failures: int) -> float:
        doubled = math.ldexp(self.first, min(failures - 1, 64))
        return min(doubled, self.longest) * (1 - _JITTER * random.random())


def requested_wait(headers: httpx.Headers) -> float | None:
    """The seconds that the host asks for, if it does so intelligibly."""
    if (milliseconds := _seconds(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    retry_after = headers.get("retry-after", "")
    if (seconds := _seconds(retry_after)) is not None:
        return seconds
    date = parsedate_tz(retry_after)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def _seconds(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
