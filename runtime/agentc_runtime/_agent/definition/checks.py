"""Checks on an output, or on a tool's arguments."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, Generic, TypeVar

from pydantic_core import to_json

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.functions import Loader, UserFunction
from agentc_runtime._messages.errors import ModelRetry

T = TypeVar("T")
DepsT_contra = TypeVar("DepsT_contra", contravariant=True)
ValueT_contra = TypeVar("ValueT_contra", contravariant=True)


class Check(ABC, Generic[DepsT_contra, ValueT_contra]):
    def load(self) -> None:
        """Imports whatever the check needs."""

    @abstractmethod
    async def run(self, ctx: RunContext[DepsT_contra], value: ValueT_contra) -> None:
        """Raises `ModelRetry` to refuse the value."""


class Assertion(Check[DepsT_contra, ValueT_contra]):
    """A compiled `assert`, whose function returns the message of a failure or None."""

    def __init__(self, failure: Callable[[RunContext[DepsT_contra], ValueT_contra], str | None]) -> None:
        self.failure = failure

    async def run(self, ctx: RunContext[DepsT_contra], value: ValueT_contra) -> None:
        if (message := self.failure(ctx, value)) is not None:
            raise ModelRetry(message)


class PythonCheck(Check[object, object]):
    """The user's function, which returns None or raises `ModelRetry`."""

    def __init__(self, load: Loader, context: bool = False) -> None:
        self._function = UserFunction(load)
        self._context = context

    def load(self) -> None:
        self._function.load()

    async def run(self, ctx: RunContext[object], value: object) -> None:
        returned = await (self._function(ctx, value) if self._context else self._function(value))
        # A check that returned False or a message would otherwise let everything through.
        if returned is not None:
            raise TypeError(f"a check returns None or raises ModelRetry, but it returned {type(returned).__name__}")


async def run_checks(
    checks: Sequence[Check[Any, T]], ctx: RunContext[Any], value: T, validate: Callable[[T], T] | None
) -> T:
    """The value, or what Python checks made of it. They work on copies, and without `validate` changes are dropped."""
    settled = 0
    for index, check in enumerate(checks):
        given = value if isinstance(check, Assertion) else deepcopy(value)
        await check.run(ctx, given)
        if validate and given is not value and not is_same(given, value):
            try:
                value, settled = validate(given), index
            except (ValueError, TypeError) as error:
                raise ValueError(f"it made a change that the type does not allow: {error}") from None
    for check in checks[:settled]:  # They passed another value.
        if isinstance(check, Assertion):
            await check.run(ctx, value)
    return value


def is_same(one: object, other: object) -> bool:
    """Stricter than `==`, to which True and 1.0 are 1."""
    return one is other or (one == other and to_json(one, fallback=repr) == to_json(other, fallback=repr))
