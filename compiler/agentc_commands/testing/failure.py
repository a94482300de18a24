"""Why a test fails."""

from dataclasses import dataclass

from agentc_compiler.diagnostics.source import Span
from agentc_runtime.for_commands import Halt


@dataclass(frozen=True)
class Failure:
    message: str
    details: tuple[str, ...] = ()
    span: Span | None = None
    """None is the test's own line."""


class IncompleteTest(Halt):
    """The test lacks something that its run needs. Not an `Exception`, from which a capability might recover."""

    def __init__(self, message: str, *details: str) -> None:
        self.failure = Failure(message, details)
