"""A pause, from any depth."""

from collections.abc import Iterable, Mapping
from typing import Any


class Suspended(BaseException):
    """Raised by a step that has to wait, and caught by the node that turns it into the stop of its walk.

    It is no `Exception`, so that the handlers of errors in between take it neither for a failure nor for a result.
    """

    def __init__(self, waiting: Mapping[str, Any]) -> None:
        super().__init__()
        self.waiting = waiting
        """What each step waits for, by its path."""

    @classmethod
    def together(cls, pauses: Iterable["Suspended"]) -> "Suspended":
        return cls({path: reason for pause in pauses for path, reason in pause.waiting.items()})
