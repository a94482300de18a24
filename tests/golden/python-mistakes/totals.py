from collections.abc import Iterator

from agentc_runtime import RunContext


def with_context(ctx: RunContext[object], id: str) -> int:
    return 1


def generator(id: str) -> Iterator[int]:
    yield 1


def untyped(id):
    return 1


def needs_more(id: str, currency: str) -> int:
    return 1


def other_type(id: int) -> int:
    return 1
