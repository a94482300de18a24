"""What a run spends, and how much it may spend."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """What one response or a whole run cost. Input includes cached tokens, and output includes reasoning."""

    requests: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return self._plus(other, 0)

    def _plus(self, other: "Usage", requests: int) -> "Usage":
        return Usage(
            requests=self.requests + other.requests + requests,
            tool_calls=self.tool_calls + other.tool_calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
        )


NO_USAGE = Usage()


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """The most that one run may spend. None is no limit, and `duration` is in seconds."""

    requests: int | None = 50
    tool_calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    duration: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Retries:
    """How many failures of each kind a run survives."""

    tools: int = 1
    output: int = 1
    http: int = 2
